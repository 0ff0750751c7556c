/* The tables of a stored answer. */

#include "report/analyze/names.h"
#include "report/format/json/value.h"
#include "report/render/why.h"
#include "util/text.h"

static void add_saving_cell(struct table *table, const json_t *why, const json_t *row, bool shown) {
	double frame_ms = number_at(why, "frameMs");
	int digits = digits_for(frame_ms) + (frame_ms < 100);
	double ms = number_or_nan(json_object_get(row, "savedMs"));
	double margin = number_or_nan(json_object_get(row, "highMs")) - ms;
	if (isnan(margin)) {
		table_cell(table, "too few frames");
	} else if (shown || json_is_true(json_object_get(row, "significant"))) {
		table_cell(table, "%.*f " PLUS_MINUS "%.*f", digits, ms, digits, margin);
	} else {
		table_cell(table, "under %.*f", digits, fmax(ms, 0) + margin);
	}
}

static void add_count_cell(struct table *table, double count, int digits) {
	if (count > 0) {
		table_cell(table, "%.*f", digits, count);
	} else {
		table_cell(table, "-");
	}
}

/* These add up to the frame, unlike the experiments that they come from. */
static void print_parts(struct sheet sheet, const json_t *why) {
	const json_t *parts = json_object_get(why, "parts");
	struct table *table = table_create((const char *[]){"ms", "<part of the frame", NULL});
	for (size_t i = 0; i < json_array_size(parts); i++) {
		const json_t *part = json_array_get(parts, i);
		if (number_at(part, "highMs") > number_at(why, "frameMs") / 1000) {
			add_saving_cell(table, why, part, number_at(part, "lowMs") > 0);
			table_cell(table, "%s", text_at(part, "name"));
		}
	}
	sheet_table(sheet, table);
}

static void print_experiments(struct sheet sheet, const json_t *why) {
	const json_t *experiments = json_object_get(why, "experiments");
	struct table *table = table_create((const char *[]){"saves ms", "<experiment", NULL});
	for (size_t i = 0; i < json_array_size(experiments); i++) {
		const json_t *row = json_array_get(experiments, i);
		bool is_control = text_is_same(text_at(row, "name"), arm_names[ARM_CONTROL]);
		add_saving_cell(table, why, row, is_control);
		table_cell(table, "%s%s", text_at(row, "name"),
		           is_control ? ", which takes nothing away" : "");
	}
	sheet_table(sheet, table);
}

static void print_subjects(struct sheet sheet, const json_t *why, const json_t *list, size_t most,
                           const char *heading) {
	struct table *table = table_create((const char *[]){
	    "saves ms", "calls", "vertices", "fragments", "screens", "ns a fragment", heading, NULL});
	for (size_t i = 0; i < json_array_size(list) && i < most; i++) {
		const json_t *row = json_array_get(list, i);
		double ns = number_at(row, "nsPerFragment");
		add_saving_cell(table, why, row, false);
		add_count_cell(table, number_at(row, "callsPerFrame"), 1);
		add_count_cell(table, number_at(row, "verticesPerFrame"), 0);
		add_count_cell(table, number_at(row, "fragmentsPerFrame"), 0);
		add_count_cell(table, number_at(row, "screens"), 2);
		add_count_cell(table, ns, ns < 1 ? 3 : 1);
		table_cell(table, json_is_true(json_object_get(row, "showsName")) ? "%s [%s]" : "%s",
		           text_at(row, "title"), text_at(row, "name"));
	}
	sheet_table(sheet, table);
}

void why_print_items(struct sheet sheet, const json_t *why, size_t most) {
	const json_t *items = json_object_get(why, "items");
	print_subjects(sheet, why, items, most, "<item");
	bool has_bound = false;
	for (size_t i = 0; i < json_array_size(items) && i < most; i++) {
		has_bound |= !json_is_true(json_object_get(json_array_get(items, i), "significant"));
	}
	if (json_array_size(items) > 0) {
		sheet_line(sheet, STYLE_FAINT, "Each row is what leaving that out saves in one frame.%s",
		           has_bound ? " \"under\" is within the noise, or too small to matter." : "");
	}
}

void why_print_tables(struct sheet sheet, const json_t *why, size_t most) {
	const json_t *passes = json_object_get(why, "passes");
	print_parts(sheet, why);
	print_experiments(sheet, why);
	print_subjects(sheet, why, passes, json_array_size(passes) > 1 ? most : 0, "<pass");
	why_print_items(sheet, why, most);
}
