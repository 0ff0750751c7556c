set(libraries libglprof.so libglprof-replay.so)
install(TARGETS glprof preload replay_preload)
install(FILES preload/glprof.h TYPE INCLUDE)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

install(DIRECTORY examples TYPE DOC PATTERN CMakeLists.txt EXCLUDE)
install(FILES cli/completion.bash RENAME glprof
	DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
install(FILES docs/third-party.md TYPE DOC)

file(RELATIVE_PATH prefix_from_pc "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
configure_file(preload/glprof.pc.in glprof.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/glprof.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

find_program(SCDOC scdoc)
if(SCDOC)
	add_custom_command(OUTPUT glprof.1
		COMMAND "${PROJECT_SOURCE_DIR}/cli/manual-page" $<TARGET_FILE:glprof> glprof.1
		DEPENDS glprof cli/manual-page cli/glprof.1.scd
		VERBATIM)
	add_custom_target(manual ALL DEPENDS glprof.1)
	install(FILES "${PROJECT_BINARY_DIR}/glprof.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
else()
	message(STATUS "Not building the manual page, which needs scdoc")
endif()

function(install_platforms libdir processor)
	install(CODE "
		get_filename_component(from \"${libdir}\" ABSOLUTE BASE_DIR \"\${CMAKE_INSTALL_PREFIX}\")
		get_filename_component(to \"${CMAKE_INSTALL_LIBDIR}\" ABSOLUTE BASE_DIR \"\${CMAKE_INSTALL_PREFIX}\")
		set(FOLDER \"\$ENV{DESTDIR}\${to}/glprof\")
		set(PROCESSOR ${processor})
		foreach(library ${libraries})
			set(LIBRARY \"\$ENV{DESTDIR}\${from}/\${library}\")
			include(\"${PROJECT_SOURCE_DIR}/preload/Platforms.cmake\")
		endforeach()")
endfunction()

install_platforms("${CMAKE_INSTALL_LIBDIR}" ${GLPROF_PLATFORM})
if(TARGET preload32)
	set(GLPROF_INSTALL_LIBDIR32 lib32 CACHE STRING "Where the 32-bit library goes, under the prefix")
	list(TRANSFORM libraries PREPEND "${PROJECT_BINARY_DIR}/lib32/" OUTPUT_VARIABLE libraries32)
	install(FILES ${libraries32} DESTINATION "${GLPROF_INSTALL_LIBDIR32}")
	install_platforms("${GLPROF_INSTALL_LIBDIR32}" i686)
	# Debian's multiarch loader looks here for a bare name.
	set(multiarch "${PROJECT_BINARY_DIR}/staged/i386-linux-gnu")
	file(MAKE_DIRECTORY "${multiarch}")
	file(CREATE_LINK "../../${GLPROF_INSTALL_LIBDIR32}/libglprof.so" "${multiarch}/libglprof.so" SYMBOLIC)
	install(DIRECTORY "${multiarch}" DESTINATION lib)
endif()

execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE libc OUTPUT_STRIP_TRAILING_WHITESPACE)
string(REGEX MATCH "[0-9.]+" libc "${libc}")
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The glprof authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# Listed by hand, since dpkg-shlibdeps would make every user install a 32-bit libc.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${libc}), zlib1g, libinih1, libjansson4, libpng16-16, libsmartcols1, \
libdw1 | libdw1t64, libelf1 | libelf1t64, libncursesw6, libtinfo6, libepoxy0, libprotobuf-c1, libxcb1, \
libxau6, libxkbcommon0")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS xvfb)
include(CPack)
