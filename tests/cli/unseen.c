/* Programs that are built or started in ways that could keep glprof from seeing them. */

#include "tests/support/test.h"

#define WITH_DRIVER \
	"-D_GNU_SOURCE -I\"$SOURCE\" -L\"$BUILD/tests/fake\" -Wl,-rpath,\"$BUILD/tests/fake\" " \
	"-lfake_a"

static void write_source(const char *path, const char *code) {
	write_file(path, code, strlen(code));
	output_of("sed -i '1i #include \"tests/fake/driver/fake.h\"' %s", path);
}

TEST(a_program_with_a_sanitizer_starts) {
	write_source("game.c", "int main(void) { fake_context(); fake_frames(20, 1, 1); }\n");
	output_of("cc -fsanitize=address -o game game.c " WITH_DRIVER);
	ASSERT_HAS(output_of("glprof run -o r.gz -- ./game"), "20 frames");
	output_of("LD_PRELOAD=$PRELOAD GLPROF_OUTPUT=bare.gz ./game");
	ck_assert_int_eq(read_recording("bare.gz").count, 20);
}

TEST_EACH(a_file_capability_is_named, 2) {
	test_needs("cp /bin/true game && unshare -r /sbin/setcap cap_sys_nice+ep game",
	           "libcap2-bin, and the right to make namespaces");
	const char *said =
	    shell("bwrap --dev-bind / / --unshare-user --uid 1000 glprof run -- %s ./game",
	          _i ? "env" : "")
	        .err;
	ASSERT_HAS(said, "game");
	ASSERT_HAS(said, "has a file capability");
	ASSERT_LACKS(said, "Vulkan");
}

/* The same path holds two builds in turn, and at the end none. */
TEST(each_frame_names_the_code_that_ran_though_its_file_is_gone) {
	write_source("scene.c", "void NAME(void) {\n"
	                        "  for (volatile int i = 0; i < 4000000; i++) {}\n"
	                        "  fake_frames(1, 1, 1); }\n");
	write_source("game.c",
	             "#include <dlfcn.h>\n#include <stdio.h>\n"
	             "static void play(const char *file, const char *name) {\n"
	             "  rename(file, \"scene.so\");\n"
	             "  void *scene = dlopen(\"./scene.so\", RTLD_NOW);\n"
	             "  for (int i = 0; i < 100; i++) ((void (*)(void))dlsym(scene, name))();\n"
	             "  dlclose(scene); remove(\"scene.so\"); }\n"
	             "int main(void) { fake_context();\n"
	             "  play(\"old.so\", \"old_scene\"); play(\"new.so\", \"new_scene\"); }\n");
	output_of(
	    "for v in old new; do cc -O1 -shared -fPIC -DNAME=${v}_scene -o $v.so scene.c " WITH_DRIVER
	    " || exit; done; cc -o game game.c " WITH_DRIVER " && glprof run --cpu -o r.gz -- ./game");
	for (int half = 0; half < 4; half++) {
		const char *text = output_of("glprof summary --frames %s --by %s r.gz",
		                             half % 2 ? "101-199" : "0-99", half < 2 ? "site" : "function");
		ASSERT_PART(text, "old_scene", half % 2 == 0);
		ASSERT_PART(text, "new_scene", half % 2 == 1);
	}
}

/* The software renderer reads the faked clock too. */
TEST_EACH(a_faked_clock_does_not_reach_the_report, 3) {
	test_needs("ls /usr/lib/*/faketime/libfaketime.so.1", "libfaketime");
	output_of("began=$(date +%%s%%N); glprof run -o r.gz -- bash -c 'LD_PRELOAD=$LD_PRELOAD:$(echo "
	          "/usr/lib/*/faketime/libfaketime.so.1) FAKETIME=\"%s\" exec \"$BUILD/bench/scene\" "
	          "shaders 4 100' && glprof summary --json --frames all r.gz | jq -e --argjson ms "
	          "$((($(date +%%s%%N) - began) / 1000000)) '.frames == 100 and .complete and "
	          "([.frameTime, .categories.render] | all(100 * .meanMs | . < $ms and . > $ms / 20))'",
	          (const char *[]){"-15d", "+0 x40", "+0 x0.025"}[_i]);
}

#ifdef __x86_64__
/* As Mono does: each call goes through a stub that lies in no file. */
TEST(calls_from_generated_code_get_the_caveat) {
	write_source(
	    "game.c",
	    "#include <string.h>\n#include <sys/mman.h>\n"
	    "int main(void) { fake_context();\n"
	    "  void (*stub)(int, int, int, void *) = memcpy(mmap(0, 4096, 7, MAP_PRIVATE |\n"
	    "    MAP_ANONYMOUS, -1, 0), \"\\x50\\xff\\xd1\\x58\\xc3\", 5);\n"
	    "  for (int i = 0; i < 20; i++) { stub(4, 0, 3, glDrawArrays); fake_swap(); } }\n");
	ASSERT_HAS(output_of("cc -o game game.c " WITH_DRIVER " && glprof run -- ./game"),
	           "All calls come through one bridge");
}
#endif
