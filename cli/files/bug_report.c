#include "cli/files/bug_report.h"

#include "cli/base/shell.h"
#include "protocol/settings.h"
#include "report/compare/circumstances.h"
#include "report/format/json/value.h"
#include "report/format/read/compat.h"
#include "report/format/secrets.h"

#define HIDDEN "..."

static void print_facts(struct sheet sheet, const struct view *view, const json_t *run_key) {
	SCOPED_BY(run_finish) struct run run = {0};
	SCOPED struct buffer machine = {0};
	run_init(&run, view);
	machine_add_text(&machine, &run);
	const char *facts[][2] = {
	    {"GPU", run.gpu},
	    {"Driver", run.driver},
	    {"Driver's file", run.driver_file},
	    {"Its build ID", run.driver_build_id},
	    {"Processor", text_at(json_object_get(run_key, "machine"), PROCESSOR_KEY)},
	    {"Kernel", run.kernel},
	    {"CPU governor", run.governor},
	    {"During the run", buffer_text(&machine)},
	    {"Window", run.window},
	    {"Fixed step", run.fixed_step},
	    {"Recorded", run.started},
	    {"glprof", text_at(run_key, "version")},
	};
	struct table *table = table_create((const char *[]){"<Setup", "<", NULL});
	for (size_t i = 0; i < LENGTH(facts); i++) {
		if (or_empty(facts[i][1])[0] != '\0') {
			table_cell(table, "%s", facts[i][0]);
			table_cell(table, "%s", facts[i][1]);
		}
	}
	sheet_table(sheet, table);
}

/* A report may come from anyone, and its reader may paste this into a shell. */
static void add_variables(struct buffer *out, json_t *environment) {
	const char *name;
	json_t *value;
	json_object_foreach (environment, name, value) {
		SCOPED struct buffer quoted = {0};
		if (is_driver_variable(name, strlen(name))) {
			shell_add_word(&quoted, or_empty(json_string_value(value)));
			buffer_printf(out, "%s=%s ", name, buffer_text(&quoted));
		}
	}
}

/* Those that change what is measured. */
static void add_settings(struct buffer *out, const struct view *view) {
	static const enum setting_id ids[] = {SETTING_BOUNDARY, SETTING_DETAIL, SETTING_BUDGET,
	                                      SETTING_TIMING,   SETTING_FRAMES, SETTING_FRAGMENTS};
	for (size_t i = 0; i < LENGTH(ids); i++) {
		const struct setting *setting = &setting_table[ids[i]];
		const char *value = reader_setting(view->reader, setting->option);
		if (value[0] != '\0' && strcmp(value, setting->fallback) != 0) {
			buffer_printf(out, " --%s", setting->option);
			shell_add_word(out, value);
		}
	}
}

/* Returns false if the report does not have them. */
static bool add_options(struct buffer *out, const struct view *view, const json_t *run) {
	const json_t *words = json_object_get(run, "options");
	if (view->why == NULL) {
		add_settings(out, view);
	}
	for (size_t i = 0; i < json_array_size(words); i++) {
		shell_add_word(out, or_empty(json_string_value(json_array_get(words, i))));
	}
	return words != NULL;
}

/* Returns whether some value is hidden. */
static bool add_program(struct buffer *out, const json_t *run) {
	const json_t *words = json_object_get(run, "command");
	bool is_whole = text_is_same(text_at(run, "argumentsKey"), ARGUMENTS_IN_FULL);
	bool hides = false;
	for (size_t i = 0; i < json_array_size(words); i++) {
		const char *word = or_empty(json_string_value(json_array_get(words, i)));
		int length = (int)strcspn(word, is_whole || i == 0 ? "" : ARGUMENT_MARK);
		SCOPED struct buffer shown = {0};
		buffer_printf(&shown, "%.*s%s", length, word, word[length] != '\0' ? HIDDEN : "");
		shell_add_word(out, buffer_text(&shown));
		hides |= word[length] != '\0';
	}
	return hides;
}

void bug_report_print_setup(struct sheet sheet, const struct view *view) {
	json_auto_t *run = run_shareable(reader_run(view->reader));
	bool is_attached = json_is_true(json_object_get(run, "attached"));
	SCOPED struct buffer command = {0};
	print_facts(sheet, view, run);
	if (json_array_size(json_object_get(run, "command")) == 0) {
		return;
	}
	add_variables(&command, json_object_get(run, "environment"));
	buffer_add_text(&command, view->why != NULL && !is_attached ? "glprof why" : "glprof run");
	bool has_options = is_attached || add_options(&command, view, run);
	buffer_add_text(&command, " --");
	bool hides = add_program(&command, run);
	if (is_attached) {
		buffer_add_text(&command, "\n# and at the slow spot, in another terminal:\nglprof why PID");
		add_options(&command, view, run);
	}
	sheet_code(sheet, "To repeat this:", buffer_text(&command));
	if (hides) {
		sheet_line(sheet, NULL,
		           "Each " HIDDEN " stands for a value that the report does not hold. To keep the "
		           "program's arguments, record with GLPROF_ARGUMENTS=all.");
	}
	if (!has_options) {
		sheet_line(sheet, NULL, "The report does not say which other options glprof had, if any.");
	}
}
