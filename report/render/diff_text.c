#include <math.h>

#include "report/analyze/names.h"
#include "report/format/json/value.h"
#include "report/render/comparison.h"
#include "report/render/png.h"
#include "report/render/summary.h"
#include "util/text.h"

#define COLUMNS 6
#define UNSURE_CULPRITS 3   /* listed although they are within noise, if something is slower */
#define TERMINAL_COLUMNS 38 /* of each picture */

static void add_row(struct table *table, const char *const cells[COLUMNS]) {
	for (int i = 0; i < COLUMNS; i++) {
		table_cell(table, "%s", cells[i]);
	}
}

static struct table *begin_table(const char *heading, bool of_times) {
	const char *const *titles = of_times ? (const char *[]){"base ms", "new ms", "interval"}
	                                     : (const char *[]){"base", "new", "spread"};
	char first[32];
	snprintf(first, sizeof(first), "<%s", heading);
	return table_create(
	    (const char *[]){first, titles[0], titles[1], "change", titles[2], "<", NULL});
}

static void add_change(struct table *table, const char *name, struct difference d,
                       const char *remark) {
	char figures[4][48] = {""};
	snprintf(figures[0], sizeof(figures[0]), "%.3f", d.base);
	snprintf(figures[1], sizeof(figures[1]), "%.3f", d.new);
	if (d.base > 0) {
		snprintf(figures[2], sizeof(figures[2]), "%+.1f%%", 100 * (d.new - d.base) / d.base);
	}
	if (interval_is_shown(d)) {
		snprintf(figures[3], sizeof(figures[3]), "%+.1f to %+.1f%%", 100 * d.low / d.base,
		         100 * d.high / d.base);
	}
	add_row(table, (const char *[]){name, figures[0], figures[1], figures[2], figures[3], remark});
}

static void print_metrics(struct sheet sheet, const struct diff *diff) {
	if (diff->metric_count == 0) {
		return;
	}
	struct table *table = begin_table("a frame", true);
	for (size_t i = 0; i < diff->metric_count; i++) {
		const struct metric_change *change = &diff->metrics[i];
		add_change(table, metric_titles[change->metric], change->difference,
		           diff->options.gate == GATE_TIME &&
		                   (!metric_is_cpu_time(change->metric) || diff->cpu_evidence == change)
		               ? verdict_table[change->verdict].name
		               : "");
	}
	sheet_table(sheet, table);
}

static void print_counts(struct sheet sheet, const struct diff *diff) {
	if (diff->count_count == 0) {
		return;
	}
	struct table *table = begin_table("work a frame", false);
	for (size_t i = 0; i < diff->count_count; i++) {
		const struct count_change *change = &diff->counts[i];
		char figures[4][48] = {""};
		snprintf(figures[0], sizeof(figures[0]), "%.1f", change->means.base);
		snprintf(figures[1], sizeof(figures[1]), "%.1f", change->means.new);
		if (change->means.base > 0) {
			snprintf(figures[2], sizeof(figures[2]), "%+.2f%%",
			         100 * (change->means.new / change->means.base - 1));
		}
		if (!diff->method.paired && diff->base->count + diff->new->count > 2) {
			snprintf(figures[3], sizeof(figures[3]), "%.2f%%", 100 * change->spread);
		}
		add_row(table,
		        (const char *[]){
		            work_titles[change->work], figures[0], figures[1], figures[2], figures[3],
		            diff->options.gate == GATE_WORK ? verdict_table[change->verdict].name : ""});
	}
	sheet_table(sheet, table);
}

static bool matters(const struct diff *diff, const struct culprit_list *culprits, size_t index) {
	const struct culprit *culprit = &culprits->items[index];
	double change = culprit->difference.new - culprit->difference.base;
	double largest = fabs(culprits->items[0].difference.new - culprits->items[0].difference.base);
	if (fabs(change) < largest / 20) {
		return false;
	}
	return culprit->significant || (diff->verdict == VERDICT_REGRESSION && change > 0 &&
	                                index < UNSURE_CULPRITS && diff_culprit(diff, NULL) == NULL);
}

static void print_culprits(struct sheet sheet, const struct diff *diff, enum key key) {
	const struct culprit_list *culprits = &diff->culprits[key];
	struct table *table = begin_table(ranking_name(key), true);
	for (size_t i = 0; i < culprits->count; i++) {
		const struct culprit *culprit = &culprits->items[i];
		if (!matters(diff, culprits, i)) {
			continue;
		}
		SCOPED struct buffer remark = {0};
		diff_add_remark(&remark, culprit);
		SCOPED struct buffer name = {0};
		culprit_add_name(&name, culprit);
		add_change(table, buffer_text(&name), culprit->difference, buffer_text(&remark));
	}
	sheet_table(sheet, table);
}

static bool shown_picture(struct picture *picture, const struct diff *diff, int side) {
	const struct step_row *step = diff->options.no_content ? NULL : diff->likeness.steps[side];
	*picture = (struct picture){0};
	return step != NULL && picture_init(picture, &step->facts);
}

void diff_add_picture(struct buffer *out, const struct diff *diff, int side, bool as_url) {
	SCOPED_BY(picture_finish) struct picture picture;
	if (shown_picture(&picture, diff, side)) {
		(as_url ? png_add_url : png_add_file)(out, picture.bytes.items, picture.width,
		                                      (int32_t)picture.height);
	}
}

/* A character is two pixels, one above the other. */
static void paint_row(FILE *out, const struct picture *picture, size_t row, size_t rows) {
	for (size_t column = 0; column < TERMINAL_COLUMNS; column++) {
		for (size_t half = 0; half < 2; half++) {
			const uint8_t *pixel =
			    (uint8_t *)picture->bytes.items +
			    3 * ((2 * row + half) * picture->height / (2 * rows) * picture->width +
			         column * picture->width / TERMINAL_COLUMNS);
			fprintf(out, "\033[%d;2;%d;%d;%dm", half == 0 ? 38 : 48, pixel[0], pixel[1], pixel[2]);
		}
		fputs("▀", out);
	}
	fputs("\033[0m  ", out);
}

static void print_pictures(struct sheet sheet, const struct diff *diff, bool has_picture_files) {
	static const char *const files[] = PICTURE_FILES;
	SCOPED_BY(picture_finish) struct picture base = {0};
	SCOPED_BY(picture_finish) struct picture new = {0};
	if (!shown_picture(&base, diff, 0) || !shown_picture(&new, diff, 1)) {
		return;
	}
	for (int side = 0; sheet.is_markdown && side < 2; side++) {
		SCOPED struct buffer url = {0};
		diff_add_picture(&url, diff, side, true);
		fprintf(sheet.out, "\n![%s](%s)\n", side == 0 ? "Base" : "New",
		        has_picture_files ? files[side] : buffer_text(&url));
	}
	if (!sheet.is_markdown && wants_colour(sheet.out)) {
		size_t rows =
		    (size_t)min64(TERMINAL_COLUMNS * base.height / base.width / 2 + 1, TERMINAL_COLUMNS);
		fprintf(sheet.out, "\n%-*s  new\n", TERMINAL_COLUMNS, "base");
		for (size_t row = 0; row < rows; row++) {
			paint_row(sheet.out, &base, row, rows);
			paint_row(sheet.out, &new, row, rows);
			fputc('\n', sheet.out);
		}
	}
}

/* What a bug report needs beside the figures. */
static void print_appendix(struct sheet sheet, const struct diff *diff) {
	for (int side = 0; side < 2; side++) {
		const struct run *run = (side == 0 ? diff->base : diff->new)->items;
		const char *facts[][2] = {{"", run->source},
		                          {"", run->gpu},
		                          {"", run->driver},
		                          {"", run->driver_file},
		                          {"build ID ", run->driver_build_id},
		                          {"kernel ", run->kernel},
		                          {"window ", run->window},
		                          {"fixed step of ", run->fixed_step}};
		SCOPED struct buffer text = {0};
		buffer_add_text(&text, side == 0 ? "Base: " : "New: ");
		const char *comma = "";
		for (size_t i = 0; i < LENGTH(facts); i++) {
			if (or_empty(facts[i][1])[0] != '\0') {
				buffer_printf(&text, "%s%s%s", comma, facts[i][0], facts[i][1]);
				comma = "; ";
			}
		}
		sheet_line(sheet, NULL, "%s", buffer_text(&text));
	}
	if (diff->options.repeat != NULL) {
		sheet_code(sheet, "To repeat this:", diff->options.repeat);
	}
	if (diff_shown_source(diff) != NULL) {
		sheet_code(sheet, "The culprit's shader:", diff_shown_source(diff));
	}
}

static void print_sheet(struct sheet sheet, const struct diff *diff, bool has_picture_files) {
	SCOPED struct buffer sentences = {0};
	SCOPED struct buffer culprit = {0};
	diff_add_sentences(&sentences, diff);
	diff_add_culprit(&culprit, diff);
	sheet_title(sheet, diff_fails(diff, false) ? STYLE_BOLD_RED : STYLE_BOLD, sentences.items);
	if (culprit.count > 0) {
		sheet_line(sheet, NULL, "%s", buffer_text(&culprit));
	}
	BUFFER_EACH_STRING (sentence, &sentences) {
		if (sentence != sentences.items) {
			sheet_line(sheet, NULL, "%s", sentence);
		}
	}
	if (diff->options.finding != NULL) {
		sheet_gap(sheet);
		sheet_line(sheet, STYLE_BOLD, "The new side by itself:");
		finding_print(sheet, diff->options.finding, false);
	}
	print_pictures(sheet, diff, has_picture_files);
	print_metrics(sheet, diff);
	print_counts(sheet, diff);
	for (int key = 0; key <= KEY_FUNCTION; key++) {
		print_culprits(sheet, diff, key);
	}
	if (sheet.is_markdown) {
		print_appendix(sheet, diff);
	}
}

void diff_print_beside_pictures(FILE *out, const struct diff *diff) {
	print_sheet((struct sheet){out, true}, diff, true);
}

void diff_print(FILE *out, const struct diff *diff, int format, bool strict) {
	if (format == DIFF_JSON) {
		json_print(out, diff_to_json(diff));
	} else if (format == DIFF_JUNIT) {
		diff_print_junit(out, diff, strict);
	} else {
		print_sheet((struct sheet){out, format == DIFF_MARKDOWN}, diff, false);
	}
}
