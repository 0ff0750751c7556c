/* The first byte picks a setting, and the rest is its value. What is accepted must be in range. */

#include "protocol/settings.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
	struct settings settings;
	if (size == 0 || !settings_init(&settings)) {
		return 0;
	}
	struct buffer entry = {0};
	struct buffer warnings = {0};
	buffer_printf(&entry, "%s=", setting_table[bytes[0] % SETTING_COUNT].variable);
	buffer_add(&entry, bytes + 1, size - 1);
	settings_read_environment(&settings, (char *[]){(char *)buffer_text(&entry), NULL}, &warnings);
	const struct recorder_options *options = &settings.recorder;
	const struct range *range = &settings.frames;
	if (options->latency > MAX_LATENCY || options->budget <= 0 || options->budget > 100 ||
	    (range->from.kind == range->to.kind && range->to.value > 0 &&
	     range->from.value >= range->to.value)) {
		abort();
	}
	array_finish(&entry);
	array_finish(&warnings);
	settings_finish(&settings);
	return 0;
}
