/* Whatever the reader accepts must go through analysis and every renderer unharmed. */

#include <sys/mman.h>
#include <unistd.h>

#include "report/format/json/value.h"
#include "report/render/csv.h"
#include "report/render/json/frame.h"
#include "report/render/summary.h"

static void require(bool condition) {
	if (!condition) {
		abort();
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
	static FILE *nowhere;
	nowhere = nowhere != NULL ? nowhere : fopen("/dev/null", "w");
	int fd = memfd_create("report", 0);
	require(write(fd, bytes, size) == (ssize_t)size && lseek(fd, 0, SEEK_SET) == 0);
	struct reader *reader = reader_create(fd, NULL, NULL);
	struct summary summary;
	struct buffer rows = {0};
	summary_init(&summary, (struct skip){0}, ~0U);
	for (const struct frame *frame; (frame = reader_next(reader)) != NULL;) {
		csv_add_frame(&rows, frame);
		require(summary_add(&summary, frame) && json_print(nowhere, frame_to_json(frame, NULL)));
	}
	if (summary.rows.count > 0 && summary_analyse(&summary)) {
		struct symbols symbols = {0};
		struct view view = {"file", reader, &summary, &symbols, KEY_LABEL, .top = 10};
		summary_print(nowhere, &view, false);
		require(json_print(nowhere, summary_to_json(&view)));
		symbols_finish(&symbols);
	}
	array_finish(&rows);
	summary_finish(&summary);
	reader_destroy(reader);
	close(fd);
	return 0;
}
