#include "preload/base/surroundings.h"

#include <fcntl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "util/text.h"

static bool steers_a_driver(const char *entry) {
	static const char *const prefixes[] = {
	    "MESA_",
	    "mesa_",
	    "GALLIUM_",
	    "LIBGL_",
	    "LP_",
	    "DRI_PRIME=",
	    "force_gl",
	    "vblank_mode=",
	    "AMD_DEBUG=",
	    "R600_DEBUG=",
	    "radeonsi_",
	    "INTEL_DEBUG=",
	    "ZINK_",
	    "PAN_MESA_",
	    "V3D_DEBUG=",
	    "FD_MESA_",
	    "__GL_",
	    "__GLX_",
	    "__EGL_",
	    "__NV_PRIME_",
	    "EGL_PLATFORM=",
	    "VK_ICD_FILENAMES=",
	    "VK_DRIVER_FILES=",
	};
	for (size_t i = 0; i < LENGTH(prefixes); i++) {
		if (strncmp(entry, prefixes[i], strlen(prefixes[i])) == 0) {
			return true;
		}
	}
	return false;
}

void surroundings_add_environment(struct buffer *out, char **environment) {
	struct buffer name = {0};
	const char *separator = "";
	buffer_add_text(out, ",\"environment\":{");
	for (; environment != NULL && *environment != NULL; environment++) {
		const char *value = strchr(*environment, '=');
		if (value != NULL && steers_a_driver(*environment)) {
			buffer_clear(&name);
			buffer_add(&name, *environment, (size_t)(value - *environment));
			buffer_add_text(out, separator);
			text_add_json(out, buffer_text(&name));
			buffer_add_text(out, ":");
			text_add_json(out, value + 1);
			separator = ",";
		}
	}
	buffer_add_text(out, "}");
	array_finish(&name);
}

void surroundings_add_machine(struct buffer *out) {
	struct utsname system;
	uname(&system);
	buffer_add_text(out, ",\"kernel\":");
	text_add_json(out, system.release);
	char governor[32] = "";
	int fd = open("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", O_RDONLY | O_CLOEXEC);
	if (fd >= 0 && read(fd, governor, sizeof(governor) - 1) > 0) {
		governor[strcspn(governor, "\n")] = '\0';
		buffer_add_text(out, ",\"governor\":");
		text_add_json(out, governor);
	}
	if (fd >= 0) {
		close(fd);
	}
}
