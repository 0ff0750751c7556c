#include "cli/files/nights.h"

#include "cli/files/output.h"
#include "report/compare/diff.h"
#include "report/format/json/value.h"
#include "util/message.h"
#include "util/path.h"

json_t *night_read(const char *folder) {
	SCOPED char *path = path_join(folder, NIGHT_FILE);
	json_error_t error;
	json_auto_t *night = json_load_file(path, 0, &error);
	double format = number_at(night, "format");
	if (format != STORE_FORMAT || text_at(night, "verdict")[0] == '\0' ||
	    started_ns(text_at(night, "started")) == 0 ||
	    (json_object_get(night, "changes") != NULL &&
	     !json_is_array(json_object_get(night, "changes")))) {
		say("%s: %s; that night is left out", path,
		    night == NULL           ? error.text
		    : format > STORE_FORMAT ? "is of a later version of glprof"
		                            : "is no record of a night");
		return NULL;
	}
	json_object_set_new(night, "folder", json_string_nocheck(folder));
	return json_incref(night);
}

bool night_write(const char *folder, const json_t *night) {
	SCOPED char *path = path_join(folder, NIGHT_FILE);
	json_auto_t *stored = json_copy((json_t *)night);
	json_object_del(stored, "folder");
	SCOPED char *text = json_dumps(stored, JSON_INDENT(1) | JSON_REAL_PRECISION(9));
	return output_write(path, text, strlen(text));
}

json_t *nights_read(const struct path_list *folders) {
	json_t *nights = json_array();
	ARRAY_EACH (folder, folders) {
		json_array_append_new(nights, night_read(*folder));
	}
	return nights;
}

/* What follows `folder` in `path`. */
static const char *inside(const char *folder, const char *path) {
	const char *rest = path + strnlen(path, strlen(folder));
	return rest + strspn(rest, "/");
}

void night_set_runs(json_t *night, const char *folder, const struct run_list *runs) {
	json_t *list = json_array();
	ARRAY_EACH (run, runs) {
		json_t *json = run_to_json(run);
		json_object_set_new(json, "file", json_text(inside(folder, run->file)));
		json_array_append_new(list, json);
	}
	json_object_set_new(night, "runs", list);
}

void night_add_runs(struct run_list *runs, const json_t *night) {
	size_t i;
	json_t *json;
	if (text_is_same(text_at(night, "verdict"), verdict_table[VERDICT_DIFFERENT].name) &&
	    !json_is_true(json_object_get(night, "becameBaseline"))) {
		return;
	}
	json_array_foreach (json_object_get(night, "runs"), i, json) {
		struct run run;
		SCOPED char *file = path_join(text_at(night, "folder"), text_at(json, "file"));
		if (run_from_json(&run, json) && run.started != NULL) {
			run.file = run_keep(&run, file);
			run.night = run_keep(&run, text_at(night, "started"));
			array_add(runs, run);
		} else {
			run_finish(&run);
		}
	}
}

json_t *night_to_show(const json_t *night, const char *from) {
	static const char *const files[][2] = {{"page", NIGHT_PAGE}, {"markdown", NIGHT_MARKDOWN}};
	json_t *shown = json_copy((json_t *)night);
	json_object_del(shown, "runs");
	json_object_del(shown, "folder");
	const json_t *finding = json_object_get(night, "finding");
	if (!json_is_array(json_object_get(finding, "advice")) ||
	    !json_is_array(json_object_get(finding, "warnings"))) {
		json_object_del(shown, "finding");
	}
	for (size_t i = 0; i < LENGTH(files); i++) {
		SCOPED char *path = path_join(text_at(night, "folder"), files[i][1]);
		json_object_set_new(shown, files[i][0],
		                    json_text(path_is_file(path) ? inside(from, path) : NULL));
	}
	return shown;
}
