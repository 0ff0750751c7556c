# Puts LIBRARY into FOLDER under each value that the loader's $PLATFORM can have on PROCESSOR, so
# that one LD_PRELOAD value finds the right library for each process. These are hard links: a
# sandbox such as Steam's shares only the folder of a preload, and a symbolic link would lead out.

get_filename_component(file "${LIBRARY}" NAME)
set(names_x86_64 haswell xeon_phi)
set(names_i686 i386 i486 i586)
foreach(name ${PROCESSOR} ${names_${PROCESSOR}})
	file(MAKE_DIRECTORY "${FOLDER}/${name}")
	file(CREATE_LINK "${LIBRARY}" "${FOLDER}/${name}/${file}" COPY_ON_ERROR)
endforeach()
