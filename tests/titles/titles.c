/* Real programs and real loaders, in an X server of their own. */

#include <GL/glx.h>

#include "tests/support/test.h"
#include "util/clock.h"

#define ON_SCREEN "env -u EGL_PLATFORM xvfb-run -a -s '-screen 0 640x480x24 -noreset' "
#define PROFILED "env LD_PRELOAD=$PRELOAD GLPROF_OUTPUT=r.gz GLPROF_DETAIL=call "

static void assert_fits_the_schema(void) {
	test_needs("/usr/bin/python3 -c 'import jsonschema'", "python3-jsonschema");
	output_of("zcat r.gz | sed -n '1,20p;$p' | /usr/bin/python3 -c 'import json, jsonschema, "
	          "sys\nschema = json.load(open(sys.argv[1]))\n"
	          "for line in sys.stdin: jsonschema.validate(json.loads(line), schema)' "
	          "\"$SOURCE/docs/report.schema.json\"");
	/* The schema allows keys that it does not know, for later versions; today it must know all. */
	ck_assert_str_eq(output_of("comm -23 <(zcat r.gz | jq -r 'del(.run.settings, .run.tags, "
	                           ".run.environment, .run.symbols) | "
	                           "paths[-1] | strings' | sort -u) "
	                           "<(jq -r '.. | .properties? // empty | keys[]' "
	                           "\"$SOURCE/docs/report.schema.json\" | sort -u)"),
	                 "");
}

TEST_EACH(gears_ended_by_sigterm_have_their_calls, 2) {
	test_needs("command -v xvfb-run glxgears es2gears_x11", "xvfb, xauth and mesa-utils");
	ck_assert_int_eq(
	    shell(ON_SCREEN "timeout 3 " PROFILED "%s", _i ? "es2gears_x11" : "glxgears").status, 124);
	struct recording run = read_recording("r.gz");
	ck_assert(run.count > 10 && run.unclean && !run.torn &&
	          run.dropped + run.lost + run.untimed == 0);
	ck_assert_str_eq(output_of("zcat r.gz | jq -r '[.events[].name] | join(\"\")' | sort -u"),
	                 _i ? "glClear()glDrawArrays()glDrawArrays()glDrawArrays()"
	                    : "glClear()glCallList()glCallList()glCallList()");
	assert_fits_the_schema();
}

TEST(gears_repeat_with_a_fixed_step) {
	test_needs("command -v xvfb-run glxgears", "xvfb, xauth and mesa-utils");
	ASSERT_HAS(output_of("printf 'fps 60\\n9 key Left\\n40 end\\n' > demo && " ON_SCREEN
	                     "glprof run --demo demo --pictures 1 --repeat 3 -o runs -- glxgears"),
	           "The 3 runs repeat: the same calls in all 40 frames");
	ck_assert_str_eq(
	    output_of("cp $(ls runs/* | head -1) r.gz; zcat r.gz | jq .pixels | sort -u | wc -l"),
	    "40");
	assert_fits_the_schema();
}

TEST(the_glfw_example_has_compute_and_render) {
	test_needs("command -v xvfb-run", "xvfb and xauth");
	ASSERT_HAS(output_of(ON_SCREEN "glprof run --output r.gz -- \"$BUILD/examples/particles\" 50"),
	           "\"move particles\"");
	struct recording run = read_recording("r.gz");
	ck_assert(run.calls[CATEGORY_COMPUTE] == 50 && run.calls[CATEGORY_BARRIER] == 50 &&
	          run.calls[CATEGORY_RENDER] == 100 && run.untimed == 0);
	assert_fits_the_schema();
}

TEST(sdl_and_glew_are_seen) {
	test_needs("command -v xvfb-run && pkg-config sdl2 glew", "xvfb, libsdl2-dev and libglew-dev");
	output_of("cc \"$SOURCE/tests/titles/programs/sdl_glew.c\" -o game $(pkg-config --cflags "
	          "--libs sdl2 glew) && " ON_SCREEN PROFILED "./game");
	struct recording run = read_recording("r.gz");
	ck_assert(run.count == 20 && run.calls[CATEGORY_RENDER] == 40 && run.untimed == 0);
}

enum {
	CLOSES_DISPLAY,
	DESTROYS_RELEASED,
	DESTROYS_WINDOW,
	SINGLE_BUFFERED,
	ENDINGS,
	HIDES,
	HIDES_FOR_GOOD,
	SPLASHES
};

static void play(Display *display, Window window, int frames, int64_t pause_ms) {
	XSync(display, False);
	for (int i = 0; i < frames; i++) {
		glRectf(0, 0, 1, 1);
		glXSwapBuffers(display, window);
		clock_sleep(pause_ms * NS_PER_MS);
	}
}

/* While it is minimised it draws five frames a second, or none. */
static void hide_for_a_while(Display *display, Window window, bool for_good) {
	XMapWindow(display, window);
	play(display, window, 50, 10);
	XUnmapWindow(display, window);
	play(display, window, for_good ? 0 : 10, 200);
	clock_sleep(for_good ? 60 * NS_PER_S : 0);
	XMapWindow(display, window);
	play(display, window, 50, 10);
}

static void go_off_screen(Display *display, Window window, GLXContext context) {
	int count;
	GLXFBConfig *configs = glXChooseFBConfig(
	    display, 0, (int[]){GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, GLX_DOUBLEBUFFER, True, None},
	    &count);
	EXPECT(count > 0);
	GLXPbuffer pbuffer = glXCreatePbuffer(
	    display, configs[0], (int[]){GLX_PBUFFER_WIDTH, 64, GLX_PBUFFER_HEIGHT, 64, None});
	XMapWindow(display, window);
	play(display, window, 20, 10);
	EXPECT(glXMakeCurrent(display, pbuffer, context));
	XDestroyWindow(display, window);
	play(display, pbuffer, 80, 10);
}

SCENARIO(glx) {
	Display *display = XOpenDisplay(NULL);
	XVisualInfo *visual =
	    display == NULL
	        ? NULL
	        : glXChooseVisual(
	              display, 0,
	              (int[]){GLX_RGBA, variant == SINGLE_BUFFERED ? None : GLX_DOUBLEBUFFER, None});
	EXPECT(visual != NULL);
	XSetWindowAttributes attributes = {
	    .colormap =
	        XCreateColormap(display, DefaultRootWindow(display), visual->visual, AllocNone)};
	Window window =
	    XCreateWindow(display, DefaultRootWindow(display), 0, 0, 64, 64, 0, visual->depth,
	                  InputOutput, visual->visual, CWColormap | CWBorderPixel, &attributes);
	GLXContext context = glXCreateContext(display, visual, NULL, True);
	EXPECT(glXMakeCurrent(display, window, context));
	if (variant == SPLASHES) {
		go_off_screen(display, window, context);
		return;
	}
	if (variant > ENDINGS) {
		hide_for_a_while(display, window, variant == HIDES_FOR_GOOD);
		return;
	}
	for (int i = 0; i < 50; i++) {
		glRectf(0, 0, 1, 1);
		variant == SINGLE_BUFFERED ? glFlush() : glXSwapBuffers(display, window);
	}
	if (variant == DESTROYS_RELEASED) {
		glXMakeCurrent(display, None, NULL);
		glXDestroyContext(display, context);
	} else if (variant == DESTROYS_WINDOW) {
		XDestroyWindow(display, window);
	}
	variant == CLOSES_DISPLAY ? XCloseDisplay(display) : XSync(display, False);
}

TEST_EACH(a_glx_program_keeps_its_last_frames, 2 * ENDINGS) {
	test_needs("command -v xvfb-run", "xvfb and xauth");
	output_of(ON_SCREEN PROFILED "GLPROF_TIMING=%s GLPROF_BOUNDARY=%s $SELF glx %d",
	          _i < ENDINGS ? "sync" : "async", _i % ENDINGS == SINGLE_BUFFERED ? "flush" : "auto",
	          _i % ENDINGS);
	struct recording run = read_recording("r.gz");
	ck_assert_int_eq(run.count, 50);
	ck_assert_int_eq(run.untimed, 0);
}

TEST(the_frames_of_a_hidden_window_are_left_out_and_its_silence_is_no_hang) {
	test_needs("command -v xvfb-run", "xvfb and xauth");
	ASSERT_HAS(output_of(ON_SCREEN "glprof run -o r.gz -- $SELF glx %d", HIDES),
	           "hidden window in frames 5");
	output_of("glprof summary --json --skip 5 r.gz | jq -e '.frameTime.maxMs < 200 and .playFrames "
	          "> 70'");
	assert_fits_the_schema();
	ASSERT_HAS(
	    output_of(ON_SCREEN "glprof run --duration 4 -o r.gz -- $SELF glx %d", HIDES_FOR_GOOD),
	    "The program was hidden");
	ck_assert_str_eq(output_of("glprof summary --json r.gz | jq -r .ending"), "duration");
}

TEST(drawing_off_screen_after_a_splash_window_is_play) {
	test_needs("command -v xvfb-run", "xvfb and xauth");
	output_of(ON_SCREEN "glprof run -o r.gz -- $SELF glx %d", SPLASHES);
	output_of("glprof summary --json --skip 5 r.gz | jq -e '.playFrames > 85'");
}

TEST_EACH(apitrace_and_mangohud_work_before_and_after, 4) {
	const char *other = _i < 2 ? "/usr/lib/$(uname -m)-linux-gnu/apitrace/wrappers/glxtrace.so"
	                           : "/usr/lib/$(uname -m)-linux-gnu/mangohud/libMangoHud.so";
	test_needs("command -v xvfb-run apitrace mangohud", "xvfb, apitrace and mangohud");
	const char *said =
	    output_of("other=%s; " ON_SCREEN PROFILED
	              "LD_PRELOAD=%s TRACE_FILE=t.trace HOME=$PWD MANGOHUD_CONFIG=output_folder=$PWD "
	              "LD_DEBUG=files $SELF glx 1 2>&1",
	              other, _i % 2 ? "$PRELOAD:$other" : "$other:$PRELOAD");
	struct recording run = read_recording("r.gz");
	ck_assert_msg(run.count == 50 && run.events == 50 && run.untimed == 0, "%zu frames, %d events",
	              run.count, (int)run.events);
	if (_i < 2) {
		ck_assert_str_eq(
		    output_of("apitrace dump t.trace | grep -Ec ' (glRectf|glXSwapBuffers)\\('"), "100");
	} else {
		ASSERT_HAS(said, "dynamically loaded by /usr/lib/");
		ASSERT_HAS(said, "MANGOHUD");
	}
}
