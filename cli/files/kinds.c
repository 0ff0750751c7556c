#include "cli/files/kinds.h"

#include <fnmatch.h>
#include <jansson.h>

#include "report/write/claim.h"

#define HEAD_SIZE (64 << 10) /* the longest line of folded stacks fits */

const char *const file_kind_names[KIND_COUNT] = {"a report", "a page of glprof's", "an export",
                                                 "a cache"};

/* A report that jq has indented begins alike, but has many documents. */
static bool is_one_document(const char *path) {
	json_t *json = json_load_file(path, 0, NULL);
	bool is_one = json_object_get(json, "events") != NULL;
	json_decref(json);
	return is_one;
}

static bool fits(const char *pattern, const char *head) {
	return fnmatch(pattern, head, 0) == 0;
}

static bool is_export(const char *path, char *head) {
	/* The last is the first packet of a Perfetto trace: a track with the id 1, in sequence 1. */
	if (fits("frame,context,timing,frameMs,*", head) || fits("{*\"traceEvents\":[[]*", head) ||
	    (head[0] == '\n' && strstr(head, "\x50\x01\x68\x01\xe2\x03") != NULL)) {
		return true;
	}
	if (fits("{\n  \"source\": *", head)) {
		return is_one_document(path);
	}
	head[strcspn(head, "\n")] = '\0';
	const char *count = strrchr(head, ' ');
	return fits("[!#]*[! ];[! ]* [0-9]*", head) &&
	       count[1 + strspn(count + 1, "0123456789")] == '\0';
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
		return file_is_report(path);
	case KIND_PAGE:
		return fits("<!doctype html>*<title>glprof</title>*", head);
	case KIND_EXPORT:
		return is_export(path, head);
	default:
		return true; /* its name is glprof's own choice */
	}
}
