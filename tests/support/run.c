#include <fcntl.h>
#include <stdarg.h>
#include <sys/wait.h>
#include <unistd.h>

#include "report/format/pack.h"
#include "report/format/read/reader.h"
#include "tests/support/test.h"
#include "util/buffer.h"

/* What the helpers return lives as long as the test's process. */
static ARRAY(void *) kept;

static void *keep(void *block) {
	ck_assert(array_push(&kept) != NULL);
	return kept.items[kept.count - 1] = block;
}

static char *take_text(FILE *file) {
	struct buffer text = {0};
	char block[4096];
	rewind(file);
	for (size_t got; (got = fread(block, 1, sizeof(block), file)) > 0;) {
		buffer_add(&text, block, got);
	}
	fclose(file);
	buffer_text(&text);
	return keep(text.items);
}

static struct outcome run_command(const char *format, va_list args, char **command) {
	FILE *out = tmpfile();
	FILE *err = tmpfile();
	ck_assert(out != NULL && err != NULL && vasprintf(command, format, args) >= 0);
	keep(*command);
	pid_t child = fork();
	if (child == 0) {
		dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
		dup2(fileno(out), STDOUT_FILENO);
		dup2(fileno(err), STDERR_FILENO);
		execlp("bash", "bash", "-o", "pipefail", "-c", *command, NULL);
		_exit(127);
	}
	int status;
	ck_assert(waitpid(child, &status, 0) == child);
	return (struct outcome){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
	                        take_text(out), take_text(err)};
}

struct outcome shell(const char *format, ...) {
	char *command;
	va_list args;
	va_start(args, format);
	struct outcome outcome = run_command(format, args, &command);
	va_end(args);
	return outcome;
}

const char *output_of(const char *format, ...) {
	char *command;
	va_list args;
	va_start(args, format);
	struct outcome outcome = run_command(format, args, &command);
	va_end(args);
	ck_assert_msg(outcome.status == 0, "%.600s gave %d: %.1200s%.600s", command, outcome.status,
	              outcome.err, outcome.out);
	EXPECT(outcome.out != NULL);
	size_t length = strlen(outcome.out);
	return keep(strndup(outcome.out, length - (length > 0 && outcome.out[length - 1] == '\n')));
}

struct recording read_recording(const char *path) {
	struct recording recording = {0};
	int fd = open(path, O_RDONLY);
	if (fd < 0) {
		return recording;
	}
	struct reader *reader = keep(reader_create(fd, NULL, NULL));
	ARRAY(struct frame *) frames = {0};
	for (const struct frame *frame; (frame = reader_next(reader)) != NULL;) {
		EXPECT(array_push(&frames) != NULL);
		frames.items[frames.count - 1] = frame_clone(frame);
		struct frame_totals totals = frame_totals(frame);
		for (int category = 0; category < CATEGORY_COUNT; category++) {
			recording.calls[category] += totals.category_calls[category];
		}
		recording.events += frame->event_count;
		recording.dropped += frame->dropped;
		recording.lost += frame->lost_frames;
		recording.untimed += frame->timing == TIMING_NONE;
	}
	close(fd);
	struct reader_status status = reader_status(reader);
	ck_assert_msg(status.error == NULL, "%s: %s", path, status.error);
	recording.frames = keep(frames.items);
	recording.count = frames.count;
	recording.unclean = status.unclean;
	recording.torn = status.torn;
	return recording;
}

struct recording record_any(const char *scenario, int variant, const char *settings) {
	struct outcome outcome = shell("rm -f report.jsonl.gz; exec env LD_PRELOAD=\"$PRELOAD\" "
	                               "GLPROF_OUTPUT=report.jsonl.gz %s \"$SELF\" %s %d",
	                               settings, scenario, variant);
	struct recording recording = read_recording("report.jsonl.gz");
	recording.outcome = outcome;
	return recording;
}

struct recording record(const char *scenario, int variant, const char *settings) {
	struct recording recording = record_any(scenario, variant, settings);
	ck_assert_msg(recording.outcome.status == 0, "%s %d gave %d: %.2000s", scenario, variant,
	              recording.outcome.status, recording.outcome.err);
	return recording;
}

int occurrences(const char *text, const char *part) {
	int count = 0;
	for (; (text = strstr(text, part)) != NULL; text += strlen(part)) {
		count++;
	}
	return count;
}

void write_file(const char *path, const void *bytes, size_t size) {
	FILE *file = fopen(path, "w");
	EXPECT(file != NULL && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

void drive_page(const char *script) {
	test_needs("command -v chromium node && test -d \"$SOURCE/tests/node_modules/playwright-core\"",
	           "Chromium and Playwright, which scripts/setup test installs");
	output_of("node \"$SOURCE/tests/viewers/page.js\" %s page.html", script);
}
