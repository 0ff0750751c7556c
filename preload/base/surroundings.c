#include "preload/base/surroundings.h"

#include <fcntl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "report/format/driver_variables.h"
#include "util/text.h"

void surroundings_add_environment(struct buffer *out, char **environment) {
	SCOPED struct buffer name = {0};
	const char *separator = "";
	buffer_add_text(out, ",\"environment\":{");
	for (; environment != NULL && *environment != NULL; environment++) {
		const char *value = strchr(*environment, '=');
		if (value != NULL && is_driver_variable(*environment, (size_t)(value - *environment))) {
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
