# A sanitizer's runtime has to be preloaded ahead of the library.
set(preload_first "")
if(GLPROF_SANITIZE MATCHES "^(a|t)")
	execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=lib${CMAKE_MATCH_1}san.so
		OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
	set(preload_first "${runtime}:")
endif()

add_library(support OBJECT support/finding.c support/main.c support/run.c support/sample.c support/scenario.c)
target_compile_definitions(support PRIVATE BUILD_DIR="${PROJECT_BINARY_DIR}"
	SOURCE_DIR="${PROJECT_SOURCE_DIR}" PRELOAD_FIRST="${preload_first}")
target_link_libraries(support PUBLIC reports PkgConfig::CHECK)

# scripts/test gives CTest two places for each core.
function(add_check name)
	add_test(NAME ${name} COMMAND ${ARGN})
	set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 PROCESSORS 2)
endfunction()

# Each file is a check of its own, so that those that sleep overlap.
function(add_file_checks suite folder)
	file(GLOB files RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/${folder}" ${folder}/*.c)
	list(REMOVE_ITEM files family.c)
	foreach(file ${files})
		add_check(${suite}/${file} ${CMAKE_COMMAND} -E env CK_INCLUDE_TAGS=${file} ${ARGN}
			$<TARGET_FILE:test_${folder}>)
		if(folder MATCHES "unit|fake|cli|nightly" AND NOT file MATCHES "stacks|sampling|doctor")
			set_tests_properties(${suite}/${file} PROPERTIES PROCESSORS 1)
		endif()
	endforeach()
endfunction()

# A suite is a folder of Check tests.
function(add_suite name)
	file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
	add_executable(test_${name} ${sources})
	target_link_libraries(test_${name} PRIVATE support ${ARGN})
	add_file_checks(${name} ${name})
endfunction()

add_suite(unit hook_table)
target_sources(test_unit PRIVATE "${PROJECT_SOURCE_DIR}/preload/output/keep.c"
	"${PROJECT_SOURCE_DIR}/preload/output/tally.c")
add_suite(cli)
add_suite(mesa scenes)
add_suite(titles PkgConfig::GL PkgConfig::X11)
add_suite(fake)
add_suite(viewers)
add_suite(nightly)
add_library(tracy_stand_in MODULE viewers/tracy/stand_in.c)
add_library(tracy_stand_in_14 MODULE viewers/tracy/stand_in.c)
target_compile_definitions(tracy_stand_in_14 PRIVATE TRACY_0_14)
set_target_properties(tracy_stand_in tracy_stand_in_14 PROPERTIES C_VISIBILITY_PRESET default)

set(suffix "")
set(flags "")
include(fake/driver/Targets.cmake)
fake_target(test_fake test_fake fake_a)
add_dependencies(test_fake plugin_host plugin_a plugin_b loader overlay)

# The same tests drive a 32-bit program under the 32-bit library.
if(TARGET preload32)
	set(library32 "${PROJECT_BINARY_DIR}/lib32/libglprof.so")
	set(replay32 "${PROJECT_BINARY_DIR}/lib32/libglprof-replay.so")
	set(suffix 32)
	set(flags -m32)
	include(fake/driver/Targets.cmake)
	file(GLOB sources CONFIGURE_DEPENDS fake/*.c)
	add_executable(test_fake32 ${sources} support/scenario.c)
	target_compile_definitions(test_fake32 PRIVATE SCENARIOS_ONLY)
	target_compile_options(test_fake32 PRIVATE -Wno-unused-function -Wno-unused-const-variable)
	fake_target(test_fake32 test_fake fake_a32)
	add_file_checks(fake32 fake SELF=$<TARGET_FILE:test_fake32> "PRELOAD=${library32}")
endif()

add_check(hooks ${Python3_EXECUTABLE} -B "${CMAKE_CURRENT_SOURCE_DIR}/hooks.py" "${GL_XML}"
	$<TARGET_FILE:preload> $<BOOL:${HAVE_STATIC_PIC_ZLIB}> $<TARGET_FILE:replay_preload> ${library32} ${replay32})

# These become programs only in the build that tests/fuzz/run makes.
foreach(name reader settings)
	if(GLPROF_SANITIZE MATCHES fuzzer)
		add_executable(fuzz_${name} fuzz/${name}.c)
		target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
	else()
		add_library(fuzz_${name} OBJECT fuzz/${name}.c)
	endif()
	target_link_libraries(fuzz_${name} PRIVATE reports)
endforeach()

# These compare times on llvmpipe, whose threads need the processors to themselves.
set_tests_properties(mesa/times.c mesa/why.c mesa/why_answers.c mesa/identity.c
	PROPERTIES RUN_SERIAL ON)

# The longest begin first, even in a build that has not timed them yet.
set_tests_properties(titles/manual.c viewers/page.c fake/endings.c PROPERTIES COST 100)
