set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
set(outputs hook_ids.h hook_table.c hook_bodies.c hook_thunks.inc exports.map)
list(TRANSFORM outputs PREPEND "${generated}/")
add_custom_command(OUTPUT ${outputs}
	COMMAND Python3::Interpreter generate_hooks.py hooks.list "${GL_XML}" "${generated}"
	DEPENDS generate_hooks.py hooks.list "${GL_XML}"
	WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
	VERBATIM)

add_library(hook_table STATIC "${generated}/hook_table.c" "${generated}/hook_ids.h")
target_include_directories(hook_table PUBLIC "${generated}")

include(OldGlibc.cmake)

function(set_up_preload target)
	set_target_properties(${target} PROPERTIES
		LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}" SKIP_BUILD_RPATH ON)
	target_link_options(${target} PRIVATE LINKER:-z,now LINKER:-z,nodelete)
	target_link_libraries(${target} PRIVATE old_dl old_pthread)
	add_custom_command(TARGET ${target} POST_BUILD VERBATIM
		COMMAND ${CMAKE_COMMAND} -DLIBRARY=$<TARGET_FILE:${target}> -DPROCESSOR=${GLPROF_PLATFORM}
			"-DFOLDER=${GLPROF_PLATFORMS_DIR}" -P "${PROJECT_SOURCE_DIR}/preload/Platforms.cmake")
endfunction()

add_subdirectory(replay)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.S)
list(FILTER sources EXCLUDE REGEX "/replay/[^/]*$")
add_library(preload SHARED ${sources} "${generated}/hook_bodies.c")
target_compile_definitions(preload PRIVATE GL_GLEXT_PROTOTYPES) # for their types
set_source_files_properties(link/thunks.S PROPERTIES OBJECT_DEPENDS "${generated}/hook_thunks.inc")
set_source_files_properties("${generated}/hook_bodies.c" PROPERTIES COMPILE_OPTIONS -g1)
set_target_properties(preload PROPERTIES OUTPUT_NAME glprof LINK_DEPENDS "${generated}/exports.map")
target_link_options(preload PRIVATE "LINKER:--version-script=${generated}/exports.map")

# The library should need libc alone. That takes a static zlib that is fit for a shared object.
include(CheckCSourceCompiles)
set(CMAKE_REQUIRED_FLAGS "-fPIC")
set(CMAKE_REQUIRED_LINK_OPTIONS -shared -Wl,-z,text -Wl,--exclude-libs,ALL)
set(CMAKE_REQUIRED_LIBRARIES -l:libz.a)
check_c_source_compiles("#include <zlib.h>
	int main(void) { z_stream s = {0}; return deflateInit(&s, 1) + deflate(&s, 0); }"
	HAVE_STATIC_PIC_ZLIB)
if(GLPROF_ZLIB)
	set(zlib ${GLPROF_ZLIB})
elseif(HAVE_STATIC_PIC_ZLIB)
	set(zlib -l:libz.a)
else()
	message(STATUS "No static zlib with position-independent code: libglprof.so needs libz.so")
	set(zlib z)
endif()
target_link_libraries(preload PRIVATE hook_table core ${zlib})
set_up_preload(preload)
