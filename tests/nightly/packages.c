/* The packages hold what they should. */

#include "tests/support/test.h"

TEST(the_packages_hold_everything_and_the_tarball_moves) {
	test_needs("command -v dpkg-deb scdoc file && test -e \"$BUILD/lib32/libglprof.so\"",
	           "dpkg, scdoc, file and gcc-multilib");
	const char *listing = output_of(
	    "cpack --config \"$BUILD/CPackConfig.cmake\" -B \"$PWD\" > log && dpkg-deb -c *.deb");
	static const char *const paths[] = {"/usr/bin/glprof",         "/usr/lib/libglprof.so",
	                                    "/usr/lib32/libglprof.so", "/usr/include/glprof.h",
	                                    "man1/glprof.1",           "completions/glprof",
	                                    "pkgconfig/glprof.pc"};
	for (size_t i = 0; i < LENGTH(paths); i++) {
		ASSERT_HAS(listing, paths[i]);
	}
	ASSERT_HAS(output_of("mkdir moved && tar -xzf *.tar.gz -C moved --strip-components 1 && "
	                     "moved/bin/glprof run \"$BUILD/tests/fake32/test_fake\" plain"),
	           "50 frames");
	output_of("test -f $(PKG_CONFIG_PATH=$PWD/moved/lib/pkgconfig pkg-config --variable includedir "
	          "glprof)/glprof.h && grep -q GLPROF_LATENCY moved/share/man/man1/glprof.1");
	ck_assert_str_eq(
	    output_of(". moved/share/bash-completion/completions/glprof; COMP_WORDS=(glprof run "
	              "--detail p); COMP_CWORD=3; _glprof glprof; echo ${COMPREPLY[*]}"),
	    "pass");
}
