# Builds lib32/libglprof.so with -m32.

if(NOT GLPROF_32BIT OR GLPROF_SANITIZE OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64"
		OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
	return()
endif()

include(CheckCSourceCompiles)
set(CMAKE_REQUIRED_FLAGS -m32)
set(CMAKE_REQUIRED_LIBRARIES z)
check_c_source_compiles("#include <errno.h>
	#include <zlib.h>
	int main(void) { return zlibVersion() == 0; }" HAVE_32BIT_TOOLCHAIN)
unset(CMAKE_REQUIRED_FLAGS)
unset(CMAKE_REQUIRED_LIBRARIES)
if(NOT HAVE_32BIT_TOOLCHAIN)
	unset(HAVE_32BIT_TOOLCHAIN CACHE)
	set(advice "needs a 32-bit libc and zlib (Debian: gcc-multilib lib32z1-dev)")
	if(NOT GLPROF_32BIT STREQUAL AUTO)
		message(FATAL_ERROR "The 32-bit library ${advice}")
	endif()
	message(STATUS "Not building the 32-bit library, which ${advice}")
	return()
endif()

include(ExternalProject)
ExternalProject_Add(preload32
	SOURCE_DIR "${PROJECT_SOURCE_DIR}"
	BINARY_DIR "${PROJECT_BINARY_DIR}/lib32"
	CMAKE_ARGS -DGLPROF_PRELOAD_ONLY=ON -DGLPROF_WERROR=${GLPROF_WERROR} "-DGL_XML=${GL_XML}"
		-DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE} "-DCMAKE_C_COMPILER=${CMAKE_C_COMPILER}"
		-DCMAKE_C_FLAGS=-m32 -DCMAKE_ASM_FLAGS=-m32
		-DGLPROF_PLATFORM=i686 "-DGLPROF_PLATFORMS_DIR=${GLPROF_PLATFORMS_DIR}"
	BUILD_ALWAYS ON
	INSTALL_COMMAND "")
