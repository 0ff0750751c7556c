/* The answer in a terminal. */

#include <inttypes.h>

#include "report/render/table.h"
#include "report/render/why.h"

#define ROWS 10

static void add_saving_cell(struct table *table, const struct answer *answer, struct saving saving,
                            bool shown) {
	int digits = why_digits(answer) + (answer->diagnosis.frame_ms < 100);
	if (!isfinite(saving.margin)) {
		table_cell(table, "too few frames");
	} else if (shown) {
		table_cell(table, "%.*f " PLUS_MINUS "%.*f", digits, saving.ms, digits, saving.margin);
	} else {
		table_cell(table, "under %.*f", digits, fmax(saving.ms, 0) + saving.margin);
	}
}

static void add_count_cell(struct table *table, double count, int digits) {
	if (count > 0) {
		table_cell(table, "%.*f", digits, count);
	} else {
		table_cell(table, "-");
	}
}

static void print_experiments(FILE *out, const struct answer *answer) {
	struct table *table = table_create((const char *[]){"saves ms", "<experiment", NULL});
	for (int arm = 0; arm < ARM_COUNT; arm++) {
		if (answer->diagnosis.tried[arm]) {
			add_saving_cell(table, answer, answer->diagnosis.arms[arm],
			                arm == ARM_CONTROL || diagnosis_shows(&answer->diagnosis, arm));
			table_cell(table, "%s%s", arm_names[arm],
			           arm == ARM_CONTROL ? ", which takes nothing away" : "");
		}
	}
	ARRAY_EACH (change, &answer->changes) {
		if (change->rounds > 0) {
			add_saving_cell(table, answer, change->saving, change->significant);
			table_cell(table, "%s", change->name);
		}
	}
	table_print(table, out);
}

static void print_subjects(FILE *out, const struct answer *answer, const struct subject_list *list,
                           const char *heading) {
	if (list->count == 0) {
		return;
	}
	struct table *table = table_create((const char *[]){
	    "saves ms", "calls", "vertices", "fragments", "screens", "ns a fragment", heading, NULL});
	for (const struct subject *each = list->items;
	     each < list->items + list->count && each < list->items + ROWS; each++) {
		double ns = subject_ns_a_fragment(each);
		add_saving_cell(table, answer, each->saving, each->significant);
		add_count_cell(table, each->calls, 1);
		add_count_cell(table, each->vertices, 0);
		add_count_cell(table, each->fragments, 0);
		add_count_cell(table, each->screens, 2);
		add_count_cell(table, ns, ns < 1 ? 3 : 1);
		table_cell(table, each->shows_name ? "%s [%s]" : "%s", each->title, each->name);
	}
	table_print(table, out);
}

void why_print(FILE *out, const struct answer *answer) {
	SCOPED struct buffer text = {0};
	print_line(out, STYLE_BOLD, "%s on %s", answer->view->summary->source,
	           answer->view->summary->gpu);
	why_add_sentences(&text, answer);
	BUFFER_EACH_STRING (sentence, &text) {
		print_line(out, sentence == text.items ? STYLE_BOLD_CYAN : NULL, "%s", sentence);
	}
	if (answer->trials > 0) {
		print_experiments(out, answer);
		print_subjects(out, answer, &answer->passes, "<pass");
		print_subjects(out, answer, &answer->items, "<item");
		fputc('\n', out);
		print_line(
		    out, STYLE_FAINT,
		    "All figures are for one frame, with 95%% intervals, from %zu trials in frames %" PRIu64
		    " to %" PRIu64 ". \"under\" is within the noise, or too small to matter.",
		    answer->trials, answer->frames.first, answer->frames.last);
	}
	buffer_clear(&text);
	why_add_notes(&text, answer);
	BUFFER_EACH_STRING (note, &text) {
		print_line(out, STYLE_YELLOW, "%s", note);
	}
}
