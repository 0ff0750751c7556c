/* What glprof why takes for one item, and what it calls it. */

#include "tests/mesa/why.h"

#define TITLES " | jq -c '[.items[].title | sub(\" at .*\"; \"\")] | sort'"

static void make_textures(GLuint count) {
	for (GLuint texture = 1; texture <= count; texture++) {
		glBindTexture(GL_TEXTURE_2D, texture);
		glTexStorage2D(GL_TEXTURE_2D, 2, GL_RGBA8, 8, 8);
		glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
	}
}

static __attribute__((noinline)) void draw_sprites(GLuint count) {
	for (volatile GLuint texture = 1; texture <= count; texture++) {
		glBindTexture(GL_TEXTURE_2D, texture);
		KEEPS_STATE(glDrawArrays(GL_TRIANGLES, TRIANGLE_FULL, 3));
	}
}

/* One shader draws three sprites, into a texture and again into the window. */
SCENARIO(sprites) {
	struct load sprite;
	open_gl(SIDE);
	EXPECT(load_init_draw(&sprite, 0));
	glObjectLabel(GL_PROGRAM, sprite.program, -1, "sprite");
	make_textures(3);
	int steps = load_steps_for(&sprite, NS_PER_MS / 2);
	GLuint copy = make_target(SIDE, SIDE, 0);
	load_use(&sprite, steps);
	for (;;) {
		for (int pass = 0; pass < 2; pass++) {
			glBindFramebuffer(GL_FRAMEBUFFER, pass == 0 ? copy : 0);
			glClear(GL_COLOR_BUFFER_BIT);
			draw_sprites(3);
		}
		swap();
		EXPECT(debug_errors == 0);
	}
}

TEST(a_shader_that_draws_everything_is_split_by_texture_unless_by_says_otherwise) {
	ck_assert_str_eq(output_of(WHY "--json -- $SELF sprites | tee answer" TITLES),
	                 "[\"texture 1 (8×8)\",\"texture 2 (8×8)\",\"texture 3 (8×8)\"]");
	ASSERT_HAS(output_of("jq -r '.answer[]' answer"), "Work is done twice");
	ASSERT_HAS(output_of("jq -r '.experiments[].name' answer"), "bilinear filtering");
	ASSERT_LACKS(output_of("jq -r '.changes[].name' answer"), "window");
	output_of("glprof html -o page.html r.gz");
	drive_page("whyByTexture");
	ck_assert_str_eq(output_of(WHY "--by program --json -- $SELF sprites" TITLES), "[\"sprite\"]");
}

/* Fixed function: a sky of six textures, and a floor. */
SCENARIO(sky) {
	struct load unused;
	open_gl(SIDE);
	EXPECT(load_init_draw(&unused, 0));
	make_textures(7);
	glEnable(GL_TEXTURE_2D);
	for (;;) {
		draw_sprites(6);
		glBindTexture(GL_TEXTURE_2D, 7);
		for (volatile int tile = 0; tile < 4; tile++) {
			glDrawArrays(GL_TRIANGLES, TRIANGLE_MEDIUM, 3);
		}
		swap();
	}
}

TEST(the_few_textures_of_one_site_are_one_item) {
	ck_assert_str_eq(output_of(WHY "--json -- $SELF sky" TITLES),
	                 "[\"6 textures drawn\",\"texture 7 (8×8)\"]");
	ck_assert_str_eq(output_of(WHY "--by texture --json -- $SELF sky | jq '.items | length'"), "7");
}

/* Variants of one source, as Minetest makes them. */
SCENARIO(namesakes) {
	struct load corners;
	GLuint programs[3];
	open_gl(SIDE);
	EXPECT(load_init_draw(&corners, 0));
	for (int i = 0; i < 3; i++) {
		char fragment[256];
		snprintf(fragment, sizeof(fragment),
		         "#version 110\n#define lowp\n#define highp\n#define MATERIAL %d\nvoid main() { "
		         "gl_FragColor = vec4(MATERIAL); }",
		         i);
		programs[i] = load_program(GL_FRAGMENT_SHADER, fragment, 0, NULL);
	}
	for (int frame = 0; frame < 30; frame++) {
		for (int i = 0; i < 3; i++) {
			glUseProgram(programs[i]);
			glDrawArrays(GL_TRIANGLES, TRIANGLE_FULL, 3);
		}
		swap();
	}
}

TEST(shaders_with_the_same_words_are_told_apart_by_their_values) {
	output_of("glprof run --detail call -o r.gz -- $SELF namesakes");
	ck_assert_str_eq(
	    output_of("glprof summary --by program --json r.gz" TITLES),
	    "[\"shader with MATERIAL=0\",\"shader with MATERIAL=1\",\"shader with MATERIAL=2\"]");
}
