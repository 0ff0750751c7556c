/* GLX's part of system.h. */

#include "preload/link/loader.h"
#include "preload/window/thread.h"

enum {
	GLX_SCREEN = 0x800C,
	GLX_DRAWABLE_TYPE = 0x8010,
	GLX_FBCONFIG_ID = 0x8013,
	GLX_PBUFFER_HEIGHT = 0x8040,
	GLX_PBUFFER_WIDTH = 0x8041,
	GLX_PBUFFER_BIT = 4,
};

struct glx {
	int (*QueryContext)(void *display, void *context, int name, int *value);
	void **(*ChooseFBConfig)(void *display, int screen, const int *wishes, int *count);
	int (*GetFBConfigAttrib)(void *display, void *config, int name, int *value);
	unsigned long (*CreatePbuffer)(void *display, void *config, const int *size);
	void (*DestroyPbuffer)(void *display, unsigned long pbuffer);
	int (*MakeContextCurrent)(void *display, unsigned long draw, unsigned long read, void *context);
	int (*Free)(void *memory);
};

#define LOAD(name) CONTEXT_FUNCTION(context, glx.name, "glX" #name)

/* An X error ends most programs, so the context gets a drawable that is sure to fit it. */
static unsigned long create_pbuffer(const struct glx *glx, const struct context *context) {
	int id = 0;
	int screen = 0;
	int count = 0;
	int kinds = 0;
	if (glx->QueryContext(context->id.display, context->id.handle, GLX_FBCONFIG_ID, &id) != 0 ||
	    id <= 0 ||
	    glx->QueryContext(context->id.display, context->id.handle, GLX_SCREEN, &screen) != 0) {
		return 0;
	}
	void **configs =
	    glx->ChooseFBConfig(context->id.display, screen, (int[]){GLX_FBCONFIG_ID, id, 0}, &count);
	if (configs == NULL) {
		return 0;
	}
	unsigned long pbuffer = 0;
	if (count > 0 &&
	    glx->GetFBConfigAttrib(context->id.display, configs[0], GLX_DRAWABLE_TYPE, &kinds) == 0 &&
	    kinds & GLX_PBUFFER_BIT) {
		pbuffer = glx->CreatePbuffer(context->id.display, configs[0],
		                             (int[]){GLX_PBUFFER_WIDTH, 1, GLX_PBUFFER_HEIGHT, 1, 0});
	}
	glx->Free(configs);
	return pbuffer;
}

/* Not while the thread has a context: restoring it fails if its window is gone, and a helper
 * thread would wait forever for a program that holds the display's lock. */
static bool borrow(struct context *context, void (*job)(struct context *)) {
	struct glx glx = {.Free = (int (*)(void *))loader_symbol_near(context->provider, "XFree")};
	if (thread.context != NULL || glx.Free == NULL ||
	    !(LOAD(QueryContext) && LOAD(ChooseFBConfig) && LOAD(GetFBConfigAttrib) &&
	      LOAD(CreatePbuffer) && LOAD(DestroyPbuffer) && LOAD(MakeContextCurrent))) {
		return false;
	}
	unsigned long pbuffer = create_pbuffer(&glx, context);
	if (pbuffer == 0) {
		return false;
	}
	bool current =
	    glx.MakeContextCurrent(context->id.display, pbuffer, pbuffer, context->id.handle);
	if (current) {
		job(context);
		glx.MakeContextCurrent(context->id.display, 0, 0, NULL);
	}
	glx.DestroyPbuffer(context->id.display, pbuffer);
	return current;
}

const struct window_system glx_system = {"glXGetProcAddressARB", "glXGetCurrentContext",
                                         "glXGetCurrentDisplay", true, borrow};
