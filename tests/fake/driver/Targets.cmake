# Included once for each word size, with `suffix` and `flags` set.
set(folder "${CMAKE_CURRENT_BINARY_DIR}/fake${suffix}")
set(here "${CMAKE_CURRENT_LIST_DIR}")

function(fake_target target name)
	set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} C_VISIBILITY_PRESET default
		RUNTIME_OUTPUT_DIRECTORY "${folder}" LIBRARY_OUTPUT_DIRECTORY "${folder}"
		BUILD_RPATH "${folder}")
	target_compile_definitions(${target} PRIVATE DRIVER_PATH="${folder}/libfake_a.so"
		LIBRARY_DIR="${folder}")
	target_compile_options(${target} PRIVATE ${flags})
	target_link_options(${target} PRIVATE ${flags} LINKER:--enable-new-dtags)
	target_link_libraries(${target} PRIVATE ${ARGN} Threads::Threads ${CMAKE_DL_LIBS})
endfunction()

foreach(copy a b)
	add_library(fake_${copy}${suffix} SHARED "${here}/driver.c")
	fake_target(fake_${copy}${suffix} fake_${copy} -Wl,-Bsymbolic-functions)
	add_library(plugin_${copy}${suffix} MODULE "${here}/plugin.c")
	fake_target(plugin_${copy}${suffix} plugin_${copy} fake_${copy}${suffix})
endforeach()
foreach(name loader overlay)
	add_library(${name}${suffix} MODULE "${here}/${name}.c")
	fake_target(${name}${suffix} ${name})
endforeach()

add_executable(plugin_host${suffix} "${here}/host.c" support/scenario.c)
target_compile_definitions(plugin_host${suffix} PRIVATE SCENARIOS_ONLY)
fake_target(plugin_host${suffix} plugin_host)
