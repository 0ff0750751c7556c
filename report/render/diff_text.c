#include <math.h>

#include "report/analyze/finding.h"
#include "report/format/json/value.h"
#include "report/render/comparison.h"
#include "report/render/png.h"
#include "report/render/table.h"
#include "util/text.h"

#define COLUMNS 6
#define UNSURE_CULPRITS 3   /* listed although they are within noise, if something is slower */
#define TERMINAL_COLUMNS 38 /* of each picture */

/* Text and Markdown say the same, and differ only in how a line and a table look. */
struct sheet {
	FILE *out;
	bool markdown;
	bool has_picture_files;
	struct table *table;
};

void markdown_print(FILE *out, const char *text) {
	SCOPED struct buffer inert = {0};
	text_add_markup(&inert, text, "<>&\\`*_[]|~!#@$");
	fputs(buffer_text(&inert), out);
}

static void print_sentence(const struct sheet *sheet, const char *style, const char *text) {
	if (sheet->markdown) {
		fputs(style != NULL ? "### " : "\n", sheet->out);
		markdown_print(sheet->out, text);
		fputc('\n', sheet->out);
	} else {
		print_line(sheet->out, style, "%s", text);
	}
}

void markdown_print_row(FILE *out, const char *const *cells, size_t count) {
	for (size_t i = 0; i < count; i++) {
		fputs("| ", out);
		markdown_print(out, cells[i]);
		fputs(i + 1 < count ? " " : " |\n", out);
	}
}

static void add_row(struct sheet *sheet, const char *const cells[COLUMNS]) {
	if (sheet->markdown) {
		markdown_print_row(sheet->out, cells, COLUMNS);
	}
	for (int i = 0; !sheet->markdown && i < COLUMNS; i++) {
		table_cell(sheet->table, "%s", cells[i]);
	}
}

static void begin_table(struct sheet *sheet, const char *heading, bool of_times) {
	const char *const *titles = of_times ? (const char *[]){"base ms", "new ms", "interval"}
	                                     : (const char *[]){"base", "new", "spread"};
	if (sheet->markdown) {
		fprintf(sheet->out, "\n| %s | %s | %s | change | %s | |\n|---|--:|--:|--:|--:|---|\n",
		        heading, titles[0], titles[1], titles[2]);
		return;
	}
	char first[32];
	snprintf(first, sizeof(first), "<%s", heading);
	sheet->table =
	    table_create((const char *[]){first, titles[0], titles[1], "change", titles[2], "<", NULL});
}

static void end_table(struct sheet *sheet) {
	if (!sheet->markdown) {
		table_print(sheet->table, sheet->out);
	}
}

static void add_change(struct sheet *sheet, const char *name, struct difference d,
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
	add_row(sheet, (const char *[]){name, figures[0], figures[1], figures[2], figures[3], remark});
}

static void print_metrics(struct sheet *sheet, const struct diff *diff) {
	if (diff->metric_count == 0) {
		return;
	}
	begin_table(sheet, "a frame", true);
	for (size_t i = 0; i < diff->metric_count; i++) {
		const struct metric_change *change = &diff->metrics[i];
		add_change(sheet, metric_titles[change->metric], change->difference,
		           diff->options.gate == GATE_TIME &&
		                   (!metric_is_cpu_time(change->metric) || diff->cpu_evidence == change)
		               ? verdict_table[change->verdict].name
		               : "");
	}
	end_table(sheet);
}

static void print_counts(struct sheet *sheet, const struct diff *diff) {
	if (diff->count_count == 0) {
		return;
	}
	begin_table(sheet, "work a frame", false);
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
		add_row(sheet,
		        (const char *[]){
		            work_titles[change->work], figures[0], figures[1], figures[2], figures[3],
		            diff->options.gate == GATE_WORK ? verdict_table[change->verdict].name : ""});
	}
	end_table(sheet);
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

static void print_culprits(struct sheet *sheet, const struct diff *diff, enum key key) {
	const struct culprit_list *culprits = &diff->culprits[key];
	bool begun = false;
	for (size_t i = 0; i < culprits->count; i++) {
		const struct culprit *culprit = &culprits->items[i];
		if (!matters(diff, culprits, i)) {
			continue;
		}
		if (!begun) {
			begin_table(sheet, ranking_name(key), true);
			begun = true;
		}
		SCOPED struct buffer remark = {0};
		diff_add_remark(&remark, culprit);
		SCOPED struct buffer name = {0};
		culprit_add_name(&name, culprit);
		add_change(sheet, buffer_text(&name), culprit->difference, buffer_text(&remark));
	}
	if (begun) {
		end_table(sheet);
	}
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

static void print_pictures(const struct sheet *sheet, const struct diff *diff) {
	static const char *const files[] = PICTURE_FILES;
	SCOPED_BY(picture_finish) struct picture base = {0};
	SCOPED_BY(picture_finish) struct picture new = {0};
	if (!shown_picture(&base, diff, 0) || !shown_picture(&new, diff, 1)) {
		return;
	}
	for (int side = 0; sheet->markdown && side < 2; side++) {
		SCOPED struct buffer url = {0};
		diff_add_picture(&url, diff, side, true);
		fprintf(sheet->out, "\n![%s](%s)\n", side == 0 ? "Base" : "New",
		        sheet->has_picture_files ? files[side] : buffer_text(&url));
	}
	if (!sheet->markdown && wants_colour(sheet->out)) {
		size_t rows =
		    (size_t)min64(TERMINAL_COLUMNS * base.height / base.width / 2 + 1, TERMINAL_COLUMNS);
		fprintf(sheet->out, "\n%-*s  new\n", TERMINAL_COLUMNS, "base");
		for (size_t row = 0; row < rows; row++) {
			paint_row(sheet->out, &base, row, rows);
			paint_row(sheet->out, &new, row, rows);
			fputc('\n', sheet->out);
		}
	}
}

/* Nothing can break out of an indented block. */
static void print_code(FILE *out, const char *heading, const char *text) {
	SCOPED char *copy = xstrdup(text);
	fprintf(out, "\n%s\n\n", heading);
	for (char *rest = copy, *line; (line = strsep(&rest, "\n")) != NULL;) {
		for (char *blank = line; (blank = strpbrk(blank, "\t\r")) != NULL;) {
			*blank = ' ';
		}
		print_line(out, NULL, "    %s", line);
	}
}

/* What a bug report needs beside the figures. */
static void print_appendix(const struct sheet *sheet, const struct diff *diff) {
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
		print_sentence(sheet, NULL, buffer_text(&text));
	}
	if (diff->options.repeat != NULL) {
		print_code(sheet->out, "To repeat this:", diff->options.repeat);
	}
	if (diff_shown_source(diff) != NULL) {
		print_code(sheet->out, "The culprit's shader:", diff_shown_source(diff));
	}
}

static void print_sheet(struct sheet *sheet, const struct diff *diff) {
	SCOPED struct buffer sentences = {0};
	SCOPED struct buffer culprit = {0};
	diff_add_sentences(&sentences, diff);
	diff_add_culprit(&culprit, diff);
	BUFFER_EACH_STRING (sentence, &sentences) {
		bool is_headline = sentence == sentences.items;
		print_sentence(sheet,
		               !is_headline              ? NULL
		               : diff_fails(diff, false) ? STYLE_BOLD_RED
		                                         : STYLE_BOLD,
		               sentence);
		if (is_headline && culprit.count > 0) {
			print_sentence(sheet, NULL, buffer_text(&culprit));
		}
	}
	print_pictures(sheet, diff);
	print_metrics(sheet, diff);
	print_counts(sheet, diff);
	for (int key = 0; key < RANKING_COUNT; key++) {
		print_culprits(sheet, diff, key);
	}
	if (sheet->markdown) {
		print_appendix(sheet, diff);
	}
}

void diff_print_beside_pictures(FILE *out, const struct diff *diff) {
	print_sheet(&(struct sheet){out, true, .has_picture_files = true}, diff);
}

void diff_print(FILE *out, const struct diff *diff, int format, bool strict) {
	if (format == DIFF_JSON) {
		json_print(out, diff_to_json(diff));
	} else if (format == DIFF_JUNIT) {
		diff_print_junit(out, diff, strict);
	} else {
		print_sheet(&(struct sheet){out, .markdown = format == DIFF_MARKDOWN}, diff);
	}
}
