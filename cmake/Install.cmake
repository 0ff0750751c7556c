install(TARGETS glprof preload)
install(FILES preload/glprof.h TYPE INCLUDE)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

if(TARGET preload32)
	set(GLPROF_INSTALL_LIBDIR32 lib32 CACHE STRING "Where the 32-bit library goes, under the prefix")
	install(FILES "${PROJECT_BINARY_DIR}/lib32/libglprof.so" DESTINATION "${GLPROF_INSTALL_LIBDIR32}")
	file(RELATIVE_PATH to_32 "${CMAKE_INSTALL_FULL_LIBDIR}/glprof/platform"
		"${CMAKE_INSTALL_PREFIX}/${GLPROF_INSTALL_LIBDIR32}/libglprof.so")
	link_platforms("${PROJECT_BINARY_DIR}/staged/glprof" ../../libglprof.so "${to_32}")
	install(DIRECTORY "${PROJECT_BINARY_DIR}/staged/glprof" TYPE LIB)
endif()
