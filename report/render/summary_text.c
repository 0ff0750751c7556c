/* What a summary shows, and in which order. */

#include "report/finding/advice.h"
#include "report/finding/finding.h"
#include "report/format/json/value.h"
#include "report/render/screen.h"
#include "report/render/summary.h"
#include "report/render/why.h"
#include "util/text.h"

static void print_unless_empty(struct sheet sheet, const char *style, const char *text) {
	if (text[0] != '\0') {
		sheet_line(sheet, style, "%s", text);
	}
}

void finding_print(struct sheet sheet, const json_t *finding, bool has_failed) {
	SCOPED struct buffer sentences = {0};
	SCOPED struct buffer warnings = {0};
	int place = 0;
	finding_add_sentences(&sentences, finding);
	BUFFER_EACH_STRING (sentence, &sentences) {
		print_unless_empty(sheet, place++ == LIMIT_SENTENCE ? STYLE_BOLD_CYAN : NULL, sentence);
	}
	if (!text_is_same(text_at(finding, "evidence"), EVIDENCE_EXPERIMENTS)) {
		print_unless_empty(sheet, NULL, text_at(finding, "frames"));
	}
	finding_add_warnings(&warnings, finding);
	print_sentences(sheet, has_failed ? STYLE_BOLD_RED : STYLE_YELLOW, &warnings);
}

static void print_gpu_time(const struct screen *screen) {
	const struct summary *summary = screen->summary;
	SCOPED struct buffer text = {0};
	for (int category = 0; category < CATEGORY_COUNT; category++) {
		buffer_printf(&text, "%s%s ", category > 0 ? ", " : "", category_names[category]);
		if (category == CATEGORY_COMPUTE && summary->caveats & CAVEAT_COMPUTE_UNTIMED) {
			buffer_add_text(&text, "not timed");
		} else {
			buffer_printf(&text, "%.3f", summary->categories[category].mean);
		}
	}
	if (summary->gpu_time.count > 0) {
		sheet_line(screen->sheet, NULL, "GPU ms a frame%s: %s.",
		           summary->busy.at_most ? ", at most" : "", buffer_text(&text));
	}
}

/* The costliest item of the table, unless the finding has named it. */
static void print_lead(const struct screen *screen, const json_t *finding) {
	const struct view *view = screen->view;
	SCOPED struct buffer lead = {0};
	SCOPED struct buffer said = {0};
	if (!finding_rests_on_experiments(view)) {
		advice_add_lead(&lead, view);
	}
	finding_add_sentences(&said, finding);
	if (lead.count > 0 && memmem(said.items, said.count, lead.items, lead.count) == NULL) {
		print_sentences(screen->sheet, NULL, &lead);
	}
}

static void print_timings(const struct screen *screen, const json_t *finding,
                          struct summary_layout layout) {
	const struct summary *summary = screen->summary;
	bool has_categories = layout.is_full || screen->sheet.is_markdown;
	if (finding_rests_on_experiments(screen->view)) {
		sheet_gap(screen->sheet);
		sheet_line(screen->sheet, STYLE_BOLD, "%s", WATCHED_FRAMES_NOTE);
		sheet_line(screen->sheet, NULL, "%s", text_at(finding, "frames"));
	}
	if (has_categories) {
		print_categories(screen);
	}
	if (!layout.is_full && !layout.has_own_key && summary->cpu_shares.samples > 0 &&
	    bound_of_run(summary->pacing.bound_frames).bound == BOUND_CPU) {
		print_cpu_shares(screen);
	} else {
		((int)screen->view->by == KEY_FUNCTION ? print_functions : print_ranking)(screen);
	}
	if (layout.is_full || layout.has_own_key) {
		print_lead(screen, finding);
	}
	if (!has_categories) {
		print_gpu_time(screen);
	}
	if (layout.is_full) {
		print_all_figures(screen);
	}
}

void summary_print(struct sheet sheet, const struct view *view, struct summary_layout layout) {
	const struct summary *summary = view->summary;
	bool has_experiments = finding_rests_on_experiments(view);
	bool wants_timings = layout.has_own_key || summary->request.is_exact ||
	                     summary->request.skip.from.kind != RANGE_OPEN;
	json_auto_t *finding = finding_of(view);
	SCOPED struct buffer title = {0};
	buffer_printf(&title, "%s on %s", summary->source,
	              summary->gpu[0] != '\0' ? summary->gpu : "an unknown GPU");
	sheet_title(sheet, STYLE_BOLD, buffer_text(&title));
	finding_print(sheet, finding, ending_is_failure(&view->ending));
	if (layout.is_full || sheet.is_markdown) {
		why_print_tables(sheet, view->why, view->top);
	} else if (has_experiments && !wants_timings) {
		why_print_items(sheet, view->why, view->top);
	}
	if (!has_experiments || layout.is_full || wants_timings) {
		print_timings(&(struct screen){sheet, view, summary}, finding, layout);
	}
	/* Markdown has none of that, and `glprof why` says it itself. */
	if (reader_has_content(view->reader) && !sheet.is_markdown &&
	    (view->why == NULL || layout.is_full)) {
		sheet_line(sheet, NULL,
		           "The report holds the program's shader sources or pictures; glprof export "
		           "--format shareable makes a copy without them.");
	}
	if (layout.spread != NULL) {
		spread_print(sheet, layout.spread, view, layout.is_full || layout.has_own_key);
	}
}
