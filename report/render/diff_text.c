#include <inttypes.h>
#include <math.h>

#include "report/analyze/finding.h"
#include "report/format/json/value.h"
#include "report/render/comparison.h"
#include "report/render/table.h"
#include "util/text.h"

#define COLUMNS 6
#define MOST_RANGES 5
#define UNSURE_CULPRITS 3 /* listed although they are within noise, if something is slower */
#define LARGEST_SHOWN 100 /* times */

/* Text and Markdown say the same, and differ only in how a line and a table look. */
struct sheet {
	FILE *out;
	bool markdown;
	struct table *table;
};

static void print_markdown(FILE *out, const char *text) {
	SCOPED struct buffer inert = {0};
	text_add_markup(&inert, text, "<>&\\`*_[]|~!#@$");
	fputs(buffer_text(&inert), out);
}

static void print_sentence(const struct sheet *sheet, const char *style, const char *text) {
	if (sheet->markdown) {
		fputs(style != NULL ? "### " : "\n", sheet->out);
		print_markdown(sheet->out, text);
		fputc('\n', sheet->out);
	} else {
		print_line(sheet->out, style, "%s", text);
	}
}

static void add_row(struct sheet *sheet, const char *const cells[COLUMNS]) {
	for (int i = 0; i < COLUMNS; i++) {
		if (sheet->markdown) {
			fputs("| ", sheet->out);
			print_markdown(sheet->out, cells[i]);
			fputs(i + 1 < COLUMNS ? " " : " |\n", sheet->out);
		} else {
			table_cell(sheet->table, "%s", cells[i]);
		}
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
	if (d.base > 0 && d.high < LARGEST_SHOWN * d.base) {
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
		           diff->options.gate == GATE_TIME ? verdict_table[change->verdict].name : "");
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
		if (!diff->options.paired && diff->base->count + diff->new->count > 2) {
			snprintf(figures[3], sizeof(figures[3]), "%.2f%%", 100 * change->spread);
		}
		add_row(sheet,
		        (const char *[]){
		            work_titles[change->work], figures[0], figures[1], figures[2], figures[3],
		            diff->options.gate == GATE_WORK ? verdict_table[change->verdict].name : ""});
	}
	end_table(sheet);
}

void diff_add_reason(struct buffer *out, const struct culprit *culprit) {
	bool slower = culprit->difference.new > culprit->difference.base;
	struct work_change vertices = culprit->work[WORK_VERTICES];
	struct work_change fragments = culprit->work[WORK_FRAGMENTS];
	if (!culprit_is_on_both_sides(culprit)) {
		return;
	}
	if (culprit->reason != WORK_COUNT) {
		struct work_change work = culprit->work[culprit->reason];
		buffer_printf(out, "%s %s", slower ? "more" : "fewer", work_titles[culprit->reason]);
		if (work.base > 0) {
			buffer_printf(out, ", %+.0f%%", 100 * (work.new / work.base - 1));
		}
	} else if (!isnan(vertices.base + vertices.new)) {
		buffer_printf(out, "the same %s, %s",
		              isnan(fragments.base + fragments.new) ? "calls and vertices" : "work",
		              slower ? "more slowly" : "faster");
	}
}

void diff_add_remark(struct buffer *out, const struct culprit *culprit) {
	SCOPED struct buffer reason = {0};
	diff_add_reason(&reason, culprit);
	const char *parts[] = {culprit->status != ITEM_KEPT ? item_status_names[culprit->status] : "",
	                       culprit->significant ? "" : "within noise", buffer_text(&reason)};
	for (size_t i = 0; i < LENGTH(parts); i++) {
		buffer_printf(out, "%s%s", out->count > 0 && parts[i][0] != '\0' ? "; " : "", parts[i]);
	}
}

static bool matters(const struct diff *diff, const struct culprit_list *culprits, size_t index) {
	const struct culprit *culprit = &culprits->items[index];
	double change = culprit->difference.new - culprit->difference.base;
	double largest = fabs(culprits->items[0].difference.new - culprits->items[0].difference.base);
	if (fabs(change) < largest / 20) {
		return false;
	}
	return culprit->significant ||
	       (diff->verdict == VERDICT_REGRESSION && change > 0 && index < UNSURE_CULPRITS);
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
		const struct run_item *item = culprit->item;
		item_add_name(
		    &name,
		    (struct item_name){item->name, item->label, item->aside, {.function = item->function}});
		add_change(sheet, buffer_text(&name), culprit->difference, buffer_text(&remark));
	}
	if (begun) {
		end_table(sheet);
	}
}

void diff_add_limit(struct buffer *out, const struct limit_check *limit) {
	buffer_printf(out, "%s at most %g ms: %s", metric_titles[limit->metric], limit->limit_ms,
	              limit->kept ? "kept" : "BROKEN");
	if (isnan(limit->new_ms)) {
		buffer_add_text(out, ", since the new runs have no such figure");
	} else {
		buffer_printf(out, ", at %.3f ms", limit->new_ms);
	}
}

static void add_size_of_work(struct buffer *out, const struct diff *diff) {
	const struct count_change *most = NULL;
	for (const struct count_change *each = diff->counts; each < diff->counts + diff->count_count;
	     each++) {
		bool decides = each->verdict == diff->verdict && each->means.base > 0;
		if (decides && (most == NULL || fabs(log(each->means.new / each->means.base)) >
		                                    fabs(log(most->means.new / most->means.base)))) {
			most = each;
		}
	}
	if (most != NULL) {
		buffer_printf(out, "%s %+.2f%%", work_titles[most->work],
		              100 * (most->means.new / most->means.base - 1));
	}
}

void diff_add_size(struct buffer *out, const struct diff *diff, bool with_interval) {
	static const enum metric order[] = {METRIC_GPU,
	                                    METRIC_MEDIAN,
	                                    METRIC_TYPICAL,
	                                    METRIC_P99,
	                                    (enum metric)CATEGORY_RENDER,
	                                    (enum metric)CATEGORY_COMPUTE,
	                                    (enum metric)CATEGORY_OTHER,
	                                    (enum metric)CATEGORY_BARRIER};
	if (diff->options.gate == GATE_WORK) {
		add_size_of_work(out, diff);
		return;
	}
	for (size_t i = 0; i < LENGTH(order); i++) {
		for (const struct metric_change *each = diff->metrics;
		     each < diff->metrics + diff->metric_count; each++) {
			struct difference d = each->difference;
			if (each->metric != order[i] || each->verdict != diff->verdict || !(d.base > 0)) {
				continue;
			}
			buffer_printf(out, "%s %+.1f%%", metric_titles[each->metric],
			              100 * (d.new / d.base - 1));
			if (with_interval && d.high < LARGEST_SHOWN * d.base) {
				buffer_printf(out, " (%+.1f to %+.1f%%)", 100 * d.low / d.base,
				              100 * d.high / d.base);
			}
			return;
		}
	}
}

void runs_add_frames(struct buffer *out, const struct run_list *runs) {
	for (size_t i = 0; i < runs->count && i <= MOST_RANGES; i++) {
		const struct selection *own = &runs->items[i].selection;
		if (i == MOST_RANGES) {
			buffer_add_text(out, ", ...");
		} else if (i == 0 || own->first != runs->items[i - 1].selection.first ||
		           own->last != runs->items[i - 1].selection.last) {
			buffer_printf(out, "%s%" PRIu64 "-%" PRIu64, i > 0 ? ", " : "", own->first, own->last);
		}
	}
}

static void add_frames(struct buffer *out, const struct diff *diff) {
	bool shared = false;
	for (size_t i = 0; i < diff->base->count + diff->new->count; i++) {
		const struct run *run = i < diff->base->count ? &diff->base->items[i]
		                                              : &diff->new->items[i - diff->base->count];
		shared |= run->selection.basis == BASIS_SHARED;
	}
	buffer_add_text(out, "Frames: base ");
	runs_add_frames(out, diff->base);
	buffer_add_text(out, "; new ");
	runs_add_frames(out, diff->new);
	buffer_printf(
	    out, ".%s%c",
	    shared ? " The runs show the same frames, so only those that all of them have are compared."
	           : "",
	    '\0');
}

/* The headline ends with the verdict, for scripts. */
void diff_add_sentences(struct buffer *out, const struct diff *diff) {
	SCOPED struct buffer size = {0};
	diff_add_size(&size, diff, false);
	buffer_add_text(out, or_empty(diff->new->items[0].source));
	if (size.count > 0) {
		buffer_printf(out, out->count > 0 ? " (%s)" : "%s", buffer_text(&size));
	}
	buffer_printf(out, "%s%s%c", out->count > 0 ? ": " : "", verdict_table[diff->verdict].name,
	              '\0');
	if (diff->breakage.count > 0) {
		buffer_printf(out, "%s.%c", diff->breakage.items, '\0');
	}
	if (diff->runs_needed > 0) {
		buffer_printf(out, "%s %zu %s would settle it.%c",
		              diff->runs_needed < MOST_RUNS ? "About" : "No fewer than", diff->runs_needed,
		              diff->options.paired ? "pairs" : "runs a side", '\0');
	}
	ARRAY_EACH (change, &diff->changes) {
		buffer_add_text(out, "Changed: ");
		change_add_text(out, change);
		buffer_add(out, "", 1);
	}
	buffer_printf(out, "Runs: %zu base, %zu new. Threshold %g%%; %g%% confidence intervals.%c",
	              diff->base->count, diff->new->count, 100 * diff->options.threshold,
	              100 * diff->confidence, '\0');
	add_frames(out, diff);
	for (size_t i = 0; i < diff->limit_count; i++) {
		buffer_add_text(out, "Limit: ");
		diff_add_limit(out, &diff->limits[i]);
		buffer_add(out, "", 1);
	}
	BUFFER_EACH_STRING (note, &diff->notes) {
		buffer_printf(out, "Note: %s.%c", note, '\0');
	}
}

static void print_sheet(struct sheet *sheet, const struct diff *diff) {
	SCOPED struct buffer sentences = {0};
	diff_add_sentences(&sentences, diff);
	BUFFER_EACH_STRING (sentence, &sentences) {
		print_sentence(sheet,
		               sentence != sentences.items ? NULL
		               : diff_fails(diff, false)   ? STYLE_BOLD_RED
		                                           : STYLE_BOLD,
		               sentence);
	}
	print_metrics(sheet, diff);
	print_counts(sheet, diff);
	for (int key = 0; key < RANKING_COUNT; key++) {
		print_culprits(sheet, diff, key);
	}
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
