add_folder_library(scenes scenes)
target_link_libraries(scenes PUBLIC PkgConfig::EPOXY ${CMAKE_DL_LIBS})

file(GLOB sources CONFIGURE_DEPENDS *.c */*.c)
list(FILTER sources EXCLUDE REGEX "/scenes/[^/]*$")
add_executable(glprof ${sources})
set_target_properties(glprof PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
file(RELATIVE_PATH libdir "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
# A table of options leaves out the members that a row has no use for.
target_compile_options(glprof PRIVATE -Wno-missing-field-initializers)
target_compile_definitions(glprof PRIVATE LIBDIR_FROM_BINDIR="${libdir}")
target_link_libraries(glprof PRIVATE reports scenes PkgConfig::INIH PkgConfig::ELF PkgConfig::CURSES PkgConfig::XCB
	PkgConfig::XAU PkgConfig::XKBCOMMON)
