/* Parts of GL that llvmpipe lacks. */

#include "tests/fake/driver/fake.h"
#include "tests/support/test.h"

SCENARIO(specialises) {
	fake_context();
	for (GLuint i = 0; i < 4; i++) {
		GLuint shader = FAKE_GL(CREATESHADER, glCreateShader)(GL_FRAGMENT_SHADER);
		GLuint program = FAKE_GL(CREATEPROGRAM, glCreateProgram)();
		FAKE_GL(SHADERBINARY, glShaderBinary)
		(1, &shader, GL_SHADER_BINARY_FORMAT_SPIR_V, "module", 6);
		FAKE_GL(SPECIALIZESHADER, glSpecializeShader)
		(shader, i == 2 ? "other" : "main", 1, (GLuint[]){7}, (GLuint[]){i == 1});
		FAKE_GL(ATTACHSHADER, glAttachShader)(program, shader);
		FAKE_GL(LINKPROGRAM, glLinkProgram)(program);
		FAKE_GL(USEPROGRAM, glUseProgram)(program);
		fake_frames(1, 1, 1);
	}
}

TEST(each_specialisation_of_a_module_has_a_name_of_its_own) {
	struct recording run = record("specialises", 0, "");
	const char *names[4];
	for (int i = 0; i < 4; i++) {
		names[i] = run.frames[i]->events[1].keys[KEY_PROGRAM];
	}
	ck_assert(names[0] != names[1] && names[0] != names[2] && names[1] != names[2]);
	ck_assert_str_eq(names[0], names[3]);
}

SCENARIO(draws_meshes) {
	fake_context();
	((void (*)(GLuint, GLuint, GLuint))eglGetProcAddress("glDrawMeshTasksEXT"))(2, 3, 4);
	fake_swap();
}

TEST(entry_points_newer_than_the_builds_registry_are_hooked) {
	struct recording run = record("draws_meshes", 0, "");
	ck_assert_int_eq(run.calls[CATEGORY_RENDER], 1);
	ck_assert_int_eq(run.frames[0]->events[0].work.work_groups, 24);
}
