/* Whatever the reader accepts must go through analysis and every renderer unharmed. */

#include <sys/mman.h>
#include <unistd.h>

#include "report/analyze/load.h"
#include "report/format/json/value.h"
#include "report/render/export.h"
#include "report/render/summary.h"

static void require(bool condition) {
	if (!condition) {
		abort();
	}
}

static void export_frames(FILE *out, int fd) {
	struct reader *reader = reader_create(fd, NULL, NULL);
	struct buffer rows = {0};
	for (const struct frame *frame; (frame = reader_next(reader)) != NULL;) {
		csv_add_frame(&rows, frame);
		require(json_print(out, frame_to_json(frame, NULL)));
	}
	array_finish(&rows);
	reader_destroy(reader);
}

static void summarise(FILE *out, int fd) {
	char path[32];
	struct loaded_run run;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	if (load_report(&run, path,
	                &(struct load_request){.by = KEY_LABEL, .more_keys = ~0U, .top = 10})) {
		summary_print((struct sheet){.out = out}, &run.view,
		              (struct summary_layout){.is_full = true});
		require(json_print(out, summary_to_json(&run.view)));
	}
	loaded_run_finish(&run);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
	static FILE *nowhere;
	nowhere = nowhere != NULL ? nowhere : fopen("/dev/null", "w");
	int fd = memfd_create("report", 0);
	require(write(fd, bytes, size) == (ssize_t)size && lseek(fd, 0, SEEK_SET) == 0);
	export_frames(nowhere, fd);
	summarise(nowhere, fd);
	close(fd);
	return 0;
}
