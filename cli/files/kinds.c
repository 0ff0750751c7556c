#include <fcntl.h>
#include <fnmatch.h>
#include <jansson.h>

#include "cli/files/output.h"
#include "report/format/read/reader.h"
#include "report/format/write/claim.h"
#include "util/scope.h"

#define HEAD_SIZE (64 << 10) /* the longest line of folded stacks fits */

const char *const file_kind_names[KIND_COUNT] = {
    "a report", "a page of glprof's", "an export of glprof's", "a list of folded stacks",
    "a demo",   "a file of glprof's"};

/* A report that jq has indented begins alike, but has many documents. */
static bool is_one_document(const char *path) {
	json_auto_t *json = json_load_file(path, 0, NULL);
	return json_object_get(json, "events") != NULL;
}

static bool fits(const char *pattern, const char *head) {
	return fnmatch(pattern, head, 0) == 0;
}

static bool is_export(const char *path, const char *head) {
	/* The third is the first packet of a Perfetto trace: a track with the id 1, in sequence 1. */
	return fits("frame,context,timing,frameMs,*", head) ||
	       fits("{\"displayTimeUnit\":\"ms\",\"traceEvents\":[[]\n*", head) ||
	       (head[0] == '\n' && strstr(head, "\x50\x01\x68\x01\xe2\x03") != NULL) ||
	       (fits("{\n  \"source\": *", head) && is_one_document(path));
}

/* Every whole line is a stack and a count. */
static bool is_folded(char *head) {
	bool folded = strchr(head, '\n') != NULL;
	for (char *line; folded && (line = strsep(&head, "\n"), head != NULL);) {
		const char *count = strrchr(line, ' ');
		folded = fits("[!#]*[! ];[! ]* [0-9]*", line) &&
		         count[1 + strspn(count + 1, "0123456789")] == '\0';
	}
	return folded;
}

/* Also one that another tool has saved again. */
static bool reads_as_report(const char *path) {
	SCOPED_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct reader *reader = fd >= 0 ? reader_create(fd, NULL, NULL) : NULL;
	bool reads = reader != NULL && reader_next(reader) != NULL && reader_run(reader) != NULL;
	reader_destroy(reader);
	return reads;
}

bool file_has_kind(const char *path, enum file_kind kind) {
	static char head[HEAD_SIZE];
	FILE *file = fopen(path, "re");
	if (file == NULL) {
		return false;
	}
	head[fread(head, 1, sizeof(head) - 1, file)] = '\0';
	fclose(file);
	switch (kind) {
	case KIND_REPORT:
		return file_is_report(path) || reads_as_report(path);
	case KIND_PAGE:
		return fits("<!doctype html>*<title>glprof</title>*", head);
	case KIND_EXPORT:
		return is_export(path, head);
	case KIND_FOLDED:
		return is_folded(head);
	case KIND_DEMO:
		return fits("fps[ \t][0-9]*", head) || fits("*\nfps[ \t][0-9]*", head);
	default:
		return true;
	}
}
