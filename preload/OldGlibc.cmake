# Lets the libraries load under glibc 2.17, whichever glibc they are built on.
#
# These functions were in libdl and libpthread until glibc 2.34 moved them into libc, under new
# versions. Linking against stand-ins for the two leaves the references without a version, and has
# the loader look in all three. The stand-ins are never loaded.

function(add_stand_in name soversion)
	list(TRANSFORM ARGN REPLACE ".+" "void \\0(void) {}\n")
	string(JOIN "" source ${ARGN})
	set(folder "${CMAKE_CURRENT_BINARY_DIR}/stand-ins")
	file(CONFIGURE OUTPUT "${folder}/${name}.c" CONTENT "${source}")
	add_library(old_${name} SHARED "${folder}/${name}.c")
	set_target_properties(old_${name} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${soversion}
		LIBRARY_OUTPUT_DIRECTORY "${folder}" C_VISIBILITY_PRESET default)
endfunction()

add_stand_in(dl 2 dladdr dladdr1 dlerror dlopen dlvsym)
add_stand_in(pthread 0 pthread_condattr_setclock pthread_create pthread_join pthread_key_create
	pthread_mutex_timedlock pthread_once pthread_setname_np pthread_setspecific pthread_sigmask
	pthread_testcancel pthread_timedjoin_np
	__cxa_thread_atexit_impl) # in libc since 2.18, and a weak reference
