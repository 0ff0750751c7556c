/* Plants work in a title from outside: draws with the texture PLANT_TEXTURE are made again.
 * PLANT_SHARE is how often, on average; PLANT_FRAMES, as in "200-300",
 * confines it to a stretch. With PLANT_TINT, they lose their green. */

#include <GL/gl.h>
#include <GL/glx.h>
#include <dlfcn.h>
#include <stdlib.h>

#define EXPORT __attribute__((visibility("default")))
#define NEXT(name) \
	static __typeof__(name) *next; \
	next = next != NULL ? next : (__typeof__(name) *)dlsym(RTLD_NEXT, #name)

static struct {
	unsigned long texture, first, last;
	double share;
	int tints;
} plant = {.last = -1UL};

static unsigned long frame;
static double owed;

__attribute__((constructor)) static void read_plant(void) {
	char *frames = getenv("PLANT_FRAMES");
	plant.texture = strtoul(getenv("PLANT_TEXTURE") ?: "0", NULL, 10);
	plant.share = strtod(getenv("PLANT_SHARE") ?: "0", NULL);
	plant.tints = getenv("PLANT_TINT") != NULL;
	if (frames != NULL) {
		plant.first = strtoul(frames, &frames, 10);
		plant.last = strtoul(frames + (*frames == '-'), NULL, 10);
	}
}

static void set_mask(GLboolean red_and_blue, GLboolean green, GLboolean alpha) {
	NEXT(glColorMask);
	next(red_and_blue, green, red_and_blue, alpha);
}

/* How often to make this draw. */
static int begin_draw(void) {
	NEXT(glGetIntegerv);
	GLint bound = 0;
	next(GL_TEXTURE_BINDING_2D, &bound);
	if ((GLuint)bound != plant.texture || frame < plant.first || frame > plant.last) {
		return 1;
	}
	if (plant.tints) {
		set_mask(GL_TRUE, GL_FALSE, GL_TRUE);
	}
	owed += plant.share;
	int more = (int)owed;
	owed -= more;
	return 1 + more;
}

static void end_draw(void) {
	if (plant.tints) {
		set_mask(GL_TRUE, GL_TRUE, GL_TRUE);
	}
}

EXPORT void glDrawArrays(GLenum mode, GLint first, GLsizei count) {
	NEXT(glDrawArrays);
	for (int times = begin_draw(); times > 0; times--) {
		next(mode, first, count);
	}
	end_draw();
}

EXPORT void glDrawElements(GLenum mode, GLsizei count, GLenum type, const void *indices) {
	NEXT(glDrawElements);
	for (int times = begin_draw(); times > 0; times--) {
		next(mode, count, type, indices);
	}
	end_draw();
}

EXPORT void glXSwapBuffers(Display *display, GLXDrawable window) {
	NEXT(glXSwapBuffers);
	frame++;
	next(display, window);
}
