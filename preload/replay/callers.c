#include "preload/replay/callers.h"

#include <fnmatch.h>

#include "util/path.h"
#include "util/scope.h"

#define CACHED_SITES 1021

__thread struct replay_thread self;
const struct replay_host *_Atomic host;
atomic_uint influences;

/* Each list has a space after each name. These are the beginnings of libraries' names. */
static const char system_libraries[] =
    "libGL. libGLX libEGL libGLES libGLdispatch libOpenGL libglapi libgallium libLLVM libdrm "
    "libgbm "
    "libvulkan libVkLayer libnvidia libcuda libglprof libMangoHud gameoverlayrenderer "
    "libX11 libxcb libxshmfence libwayland libdecor libdbus libsystemd libudev libfontconfig "
    "libssl libcrypto. libgnutls libnss libfreebl libsoftokn libgcrypt libsodium libmbed libuuid "
    "libjemalloc libtcmalloc libmimalloc libasan libtsan libclang_rt ";
static const char sound_libraries[] = "libasound libpulse libpipewire libspa- libjack libopenal "
                                      "libportaudio libsndio libfmod ";

/* What launchers start beside a game. These wait for real things, or make secrets. */
static const char spared_programs[] =
    "sh dash bash zsh date sleep timeout mktemp flock xdotool mcookie xauth ssh gpg dbus-daemon "
    "X Xorg Xvfb Xwayland Xephyr Xvnc weston gamescope pulseaudio pipewire wineserver ";

static bool is_listed(const char *list, const char *name, bool may_go_on) {
	for (size_t length; (length = strcspn(list, " ")) > 0; list += length + 1) {
		if (strncmp(name, list, length) == 0 && (may_go_on || name[length] == '\0')) {
			return true;
		}
	}
	return false;
}

/* A process that is not profiled has no frames, so its clock would stand still. Under Wine, the
 * program's name is not known yet. */
static bool is_spared_process(void) {
	const char *name = program_invocation_short_name;
	const char *wanted = or_empty(getenv("GLPROF_PROCESS"));
	return is_listed(spared_programs, name + (name[0] == '-'), false) ||
	       (wanted[0] != '\0' && fnmatch(wanted, name, 0) != 0 && !is_listed("wine ", name, true));
}

/* The first call comes before any thread is started, but may come before our constructor. */
const struct replay_settings *replay_settings(void) {
	static struct replay_settings settings;
	static bool is_known;
	if (!LIKELY(is_known) && environ != NULL) {
		KEEP_ERRNO();
		is_known = true;
		settings = is_spared_process() ? settings : replay_settings_read();
	}
	return &settings;
}

/* The name lives in module. */
static const char *module_name_at(const void *code, struct loaded_module *module) {
	return loader_module_at(code, module) ? path_name(module->path) : "";
}

bool is_code_of(const char *libraries, const void *code) {
	struct loaded_module module;
	return is_listed(libraries, module_name_at(code, &module), true);
}

enum owner owner_of(const void *code) {
	struct loaded_module module;
	const char *name = module_name_at(code, &module);
	return is_listed(sound_libraries, name, true)                               ? OWNER_SOUND
	       : is_listed(system_libraries, name, true) || strstr(name, "_dri.so") ? OWNER_SYSTEM
	                                                                            : OWNER_PROGRAM;
}

bool is_programs_call(const void *caller) {
	static const void *_Atomic sites[2][CACHED_SITES];
	const struct replay_host *attached = host;
	if (self.is_in_gl == NULL && attached != NULL) {
		self.is_in_gl = attached->gl_flag();
	}
	size_t slot = (uintptr_t)caller % CACHED_SITES;
	self.call_site = caller;
	if (self.is_real || self.is_inside || is_in_gl_call(&self) || sites[false][slot] == caller) {
		return false;
	}
	if (sites[true][slot] == caller) {
		return true;
	}
	INSIDE_REPLAY();
	KEEP_ERRNO();
	bool is_programs = owner_of(caller) == OWNER_PROGRAM;
	sites[is_programs][slot] = caller;
	return is_programs;
}
