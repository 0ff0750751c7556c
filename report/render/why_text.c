#include <math.h>

#include "report/render/table.h"
#include "report/render/why.h"

#define ROWS 10
#define CPU_NAMES 3
#define PLUS_MINUS "\xc2\xb1"

const char *const arm_names[ARM_COUNT] = {
    "watch",    "unchanged",     "control",        "no pixels",       "no geometry",
    "no draws", "no dispatches", "items left out", "passes left out", "picture"};

static int digits_for(const struct answer *answer) {
	double ms = answer->diagnosis.frame_ms;
	return ms >= 10 ? 1 : ms >= 1 ? 2 : 3;
}

static void add_limit(struct buffer *out, const struct answer *answer) {
	static const struct {
		const char *subject, *experiment, *advice;
		enum arm arm;
	} texts[LIMIT_COUNT] = {
	    {"fill", "with no pixels", "A lower resolution will help.", ARM_NO_PIXELS},
	    {"geometry", "with no pixels and almost no vertices",
	     "Simpler models or a shorter view distance will help more than a lower resolution.",
	     ARM_NO_GEOMETRY},
	    {"compute", "with no dispatches",
	     "Fewer work groups or a lighter compute shader will help.", ARM_NO_DISPATCHES},
	    {"the driver's work on each call", "with no pixels and almost no vertices",
	     "Fewer calls, state changes and uploads will help, and so may a threaded driver "
	     "(mesa_glthread=true).",
	     ARM_NO_GEOMETRY},
	    {"the program's own code", "even with no draws",
	     "No graphics setting will help much; glprof run --cpu shows where that time goes.",
	     ARM_NO_DRAWS},
	    {"a frame limiter, or by waiting", "even with no draws",
	     "The program is idle for most of that; lift its limit, and ask again.", ARM_NO_DRAWS},
	};
	const struct diagnosis *diagnosis = &answer->diagnosis;
	enum limit limit = diagnosis->limit;
	if (diagnosis->withheld) {
		buffer_printf(out,
		              "Too much of the GPU's work could not be altered to say what limits the "
		              "program; glprof summary has its times.%c",
		              '\0');
		return;
	}
	if (limit == LIMIT_COUNT) {
		buffer_printf(out,
		              "Too few frames to say what limits the program; give it a longer --duration, "
		              "or a scene that lasts.%c",
		              '\0');
		return;
	}
	enum arm arm = texts[limit].arm;
	double left_ms = diagnosis->frame_ms -
	                 (diagnosis->tried[arm] ? diagnosis->arms[arm] : diagnosis->parts[limit]).ms;
	buffer_printf(out, "Limited by %s: %s a frame %s %.*f ms instead of %.*f. %s%c",
	              texts[limit].subject, texts[limit].experiment,
	              diagnosis->tried[arm] ? "takes" : "would take about", digits_for(answer), left_ms,
	              digits_for(answer), diagnosis->frame_ms, texts[limit].advice, '\0');
	if (!diagnosis->clear) {
		buffer_printf(out, "It may as well be %s; a longer --duration may tell them apart.%c",
		              texts[diagnosis->runner_up].subject, '\0');
	}
}

static void add_saving(struct buffer *out, const struct answer *answer, const char *kind,
                       const struct subject *subject) {
	if (subject->significant) {
		buffer_printf(out, "Leaving out the %s \"%s\" saves %.*f " PLUS_MINUS "%.*f ms.%c", kind,
		              subject->item->title, digits_for(answer), subject->saving.ms,
		              digits_for(answer), subject->saving.margin, '\0');
	}
}

static void add_cpu_time(struct buffer *out, const struct answer *answer) {
	const struct summary *watched = answer->watched;
	const struct share_list *entries = &watched->cpu_shares.entry_points;
	const struct ranking *functions = &watched->rankings[KEY_FUNCTION];
	bool of_driver = answer->diagnosis.limit == LIMIT_DRIVER;
	size_t count = of_driver ? entries->count : functions->items.count;
	for (size_t i = 0; i < count && i < CPU_NAMES; i++) {
		double ms = of_driver ? entries->items[i].ms
		                      : functions->items.items[i].ns / 1e6 / summary_ranked_frames(watched);
		buffer_printf(out, "%s%s, about %.0f%%", i == 0 ? "Most CPU time goes to " : "; ",
		              of_driver ? entries->items[i].name : functions->items.items[i].name,
		              100 * ms / watched->cpu_shares.ms);
	}
	buffer_add(out, ".", count > 0 ? 2 : 0);
}

/* No one can do without the pass that draws the scene itself. */
void why_add_sentences(struct buffer *out, const struct answer *answer) {
	add_limit(out, answer);
	for (size_t i = 0; i < answer->passes.count; i++) {
		const char *name = answer->passes.items[i].item->name;
		if (name != answer->window && name != answer->main_target) {
			add_saving(out, answer, "pass", &answer->passes.items[i]);
			break;
		}
	}
	if (answer->diagnosis.limit == LIMIT_PROGRAM || answer->diagnosis.limit == LIMIT_DRIVER) {
		add_cpu_time(out, answer);
	}
	if (answer->items.count > 0) {
		add_saving(out, answer, "item", &answer->items.items[0]);
	}
}

void why_add_notes(struct buffer *out, const struct answer *answer) {
	static const char *const texts[FACT_COUNT] = {
	    NULL,
	    "Draws inside the program's own queries, transform feedback or selection were left alone, "
	    "so their cost counts as the program's. Their results may still have changed what it drew.",
	    "The program reads pixels or buffers back, and may have taken another path in altered "
	    "frames.",
	    "Dispatches, and draws that can store to buffers or images, were never left out. They ran "
	    "alone, and their time was deducted.",
	    "Display lists and glBegin blocks cannot be left out, only hidden, so their savings lack "
	    "the cost of the calls themselves.",
	    "Some draws could not even be hidden, so their savings are too low.",
	    "Other threads draw too, and their work was not altered.",
	    "Draws that can store, and all calls that share their depth buffer, kept their pixels and "
	    "vertices, so that cost counts as the program's.",
	    "Draws into textures that are not redrawn in most frames were left alone, since the "
	    "program keeps them.",
	};
	for (int i = 0; i < FACT_COUNT; i++) {
		if (answer->facts & 1U << i && texts[i] != NULL) {
			buffer_add(out, texts[i], strlen(texts[i]) + 1);
		}
	}
}

static void add_saving_cell(struct table *table, const struct answer *answer, struct saving saving,
                            bool shown) {
	int digits = digits_for(answer) + (answer->diagnosis.frame_ms < 100);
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

static void print_subjects(FILE *out, const struct answer *answer, const struct subject_list *list,
                           const char *heading) {
	if (list->count == 0) {
		return;
	}
	struct table *table = table_create((const char *[]){
	    "saves ms", "calls", "vertices", "fragments", "screens", "ns a fragment", heading, NULL});
	for (const struct subject *each = list->items;
	     each < list->items + list->count && each < list->items + ROWS; each++) {
		add_saving_cell(table, answer, each->saving, each->significant);
		add_count_cell(table, each->calls, 1);
		add_count_cell(table, each->vertices, 0);
		add_count_cell(table, each->fragments, 0);
		add_count_cell(table, each->screens, 2);
		add_count_cell(table, each->ns_a_fragment, each->ns_a_fragment < 1 ? 3 : 1);
		bool named = each->item->aside != NULL;
		table_cell(table, "%s%s%s%s", each->item->title, named ? " [" : "",
		           named ? each->item->name : "", named ? "]" : "");
	}
	table_print(table, out);
}

void why_print(FILE *out, const struct answer *answer) {
	SCOPED struct buffer text = {0};
	print_line(out, STYLE_BOLD, "%s on %s", answer->watched->source, answer->watched->gpu);
	why_add_sentences(&text, answer);
	BUFFER_EACH_STRING (sentence, &text) {
		print_line(out, sentence == text.items ? STYLE_BOLD_CYAN : NULL, "%s", sentence);
	}
	struct table *table = table_create((const char *[]){"saves ms", "<experiment", NULL});
	for (int arm = 0; arm < ARM_COUNT; arm++) {
		struct saving saving = answer->diagnosis.arms[arm];
		if (answer->diagnosis.tried[arm]) {
			add_saving_cell(table, answer, saving,
			                arm == ARM_CONTROL || diagnosis_shows(&answer->diagnosis, arm));
			table_cell(table, "%s%s", arm_names[arm],
			           arm == ARM_CONTROL ? ", which changes nothing" : "");
		}
	}
	table_print(table, out);
	print_subjects(out, answer, &answer->passes, "<pass");
	print_subjects(out, answer, &answer->items, "<item");
	fputc('\n', out);
	print_line(out, STYLE_FAINT,
	           "All figures are for one frame, with 95%% intervals, from %zu trials. \"under\" is "
	           "within the noise.",
	           answer->trials);
	buffer_clear(&text);
	why_add_notes(&text, answer);
	BUFFER_EACH_STRING (note, &text) {
		print_line(out, STYLE_YELLOW, "%s", note);
	}
}
