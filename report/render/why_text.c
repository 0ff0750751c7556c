/* The sentences of the answer. */

#include "report/analyze/names.h"
#include "report/finding/advice.h"
#include "report/render/why.h"

#define CHANGES_SAID 4
#define BUSY_SHARE 0.25 /* of the program's CPU time; a quiet machine has a tenth at most */

const char *const arm_names[ARM_COUNT] = {
    "watch",      "picture",         "unchanged",        "control",
    "no pixels",  "no geometry",     "no draws",         "no dispatches",
    "no copies",  "delayed",         "items left out",   "passes left out",
    "no shadows", "half resolution", "no multisampling", "bilinear filtering",
    HEAP_CHANGE};

static int why_digits(const struct answer *answer) {
	return digits_for(answer->diagnosis.frame_ms);
}

static void add_sentence(struct buffer *out, const char *text) {
	buffer_add(out, text, strlen(text) + 1);
}

/* What a frame takes in the experiment that shows the limit. */
static double left_ms(const struct diagnosis *diagnosis, enum arm arm) {
	const struct saving *parts = diagnosis->parts;
	if (diagnosis->limit == LIMIT_PRESENT) {
		return parts[LIMIT_PRESENT].ms;
	}
	double saved_ms = arm == ARM_NO_PIXELS     ? parts[LIMIT_FILL].ms
	                  : arm == ARM_NO_GEOMETRY ? parts[LIMIT_FILL].ms + parts[LIMIT_GEOMETRY].ms
	                                           : diagnosis->arms[arm].ms;
	double bare_ms = parts[LIMIT_PRESENT].ms + parts[LIMIT_PROGRAM].ms + parts[LIMIT_CAPPED].ms;
	return arm == ARM_NO_DRAWS ? bare_ms : fmax(diagnosis->frame_ms - saved_ms, bare_ms);
}

static void add_limit(struct buffer *out, const struct answer *answer) {
	static const struct {
		const char *subject, *experiment;
		enum arm arm;
	} texts[LIMIT_COUNT] = {
	    {"fill", "with no pixels a frame", ARM_NO_PIXELS},
	    {"geometry", "with no pixels and almost no vertices a frame", ARM_NO_GEOMETRY},
	    {"compute", "with no dispatches a frame", ARM_NO_DISPATCHES},
	    {"copies", "with no blits, copies or mipmaps a frame", ARM_NO_COPIES},
	    {"the driver's work on each call", "with no pixels and almost no vertices a frame still",
	     ARM_NO_GEOMETRY},
	    {"showing the frame", "even with no draws the swap", ARM_NO_DRAWS},
	    {"the program's own code", "even with no draws a frame", ARM_NO_DRAWS},
	    {"a frame limiter, or by waiting", "even with no draws a frame", ARM_NO_DRAWS},
	};
	const struct diagnosis *diagnosis = &answer->diagnosis;
	enum limit limit = diagnosis->limit;
	if (limit == LIMIT_COUNT) {
		add_sentence(
		    out, diagnosis->withheld
		             ? "Too much of the GPU's work could not be altered for experiments to say "
		               "what limits the program."
		             : "Too few frames of play to say what limits the program; give it a longer "
		               "--duration, or a scene that lasts.");
		return;
	}
	buffer_printf(out, "Limited by %s: %s takes %.*f ms %s %.*f.%s%c", texts[limit].subject,
	              texts[limit].experiment, why_digits(answer), left_ms(diagnosis, texts[limit].arm),
	              limit == LIMIT_PRESENT ? "of the frame's" : "instead of", why_digits(answer),
	              diagnosis->frame_ms,
	              limit == LIMIT_CAPPED ? " Lift its limit or vsync, and ask again." : "", '\0');
	if (!diagnosis->clear) {
		buffer_printf(out, "It may as well be %s; a longer --duration may tell them apart.%c",
		              texts[diagnosis->runner_up].subject, '\0');
	}
}

static void add_ms(struct buffer *out, const struct answer *answer, struct saving saving) {
	buffer_printf(out, "%.*f " PLUS_MINUS "%.*f ms (%.0f%%)", why_digits(answer), saving.ms,
	              why_digits(answer), saving.margin, 100 * saving.ms / answer->diagnosis.frame_ms);
}

static void add_changes(struct buffer *out, const struct answer *answer) {
	const struct remedy *changes = answer->changes.items;
	size_t said = 0;
	for (; said < answer->changes.count && said < CHANGES_SAID && changes[said].significant;
	     said++) {
		buffer_printf(out, "%s: that saves ", changes[said].advice);
		add_ms(out, answer, changes[said].saving);
		add_sentence(out, ".");
	}
	if (said == 0 && answer->diagnosis.clear && answer->diagnosis.limit != LIMIT_CAPPED) {
		add_sentence(out, "None of the settings that were tried made a clear difference.");
	}
}

static void add_item(struct buffer *out, const struct answer *answer) {
	const struct subject *items = answer->items.items;
	if (answer->items.count == 0 || !items[0].significant) {
		return;
	}
	buffer_printf(out, "The costliest item is \"%s\", at ", items[0].title);
	add_ms(out, answer, items[0].saving);
	if (answer->items.count > 1 && items[1].significant && !subjects_have_leader(&answer->items)) {
		buffer_printf(out, "; \"%s\" may cost as much", items[1].title);
	}
	add_sentence(out, ".");
}

void why_add_sentences(struct buffer *out, const struct answer *answer) {
	add_limit(out, answer);
	add_changes(out, answer);
	if (answer->alike[0] != NULL) {
		buffer_printf(out,
		              "Work is done twice: the passes \"%s\" and \"%s\" make the same draws.%c",
		              answer->alike[0]->title, answer->alike[1]->title, '\0');
	}
	if (answer->diagnosis.limit == LIMIT_PROGRAM || answer->diagnosis.limit == LIMIT_DRIVER) {
		advice_add_cpu_time(out, answer->view->summary, answer->diagnosis.limit == LIMIT_DRIVER);
	}
	add_item(out, answer);
	if (answer->diagnosis.cap_ms > 0 && answer->diagnosis.limit != LIMIT_COUNT) {
		buffer_printf(out,
		              "Even with nothing to draw it reached only about %.0f FPS, since it then "
		              "waits for a frame limiter or vsync.%c",
		              1000 / answer->diagnosis.cap_ms, '\0');
	}
}

void why_add_notes(struct buffer *out, const struct answer *answer) {
	static const struct {
		enum fact fact;
		const char *text;
	} notes[] = {
	    {FACT_OBSERVED_DRAWS,
	     "Draws inside the program's own queries, transform feedback or selection were left alone, "
	     "so their cost counts as the driver's. Their results may still have changed what it "
	     "drew."},
	    {FACT_READS_BACK, "The program reads pixels or buffers back, and may have taken another "
	                      "path in altered frames."},
	    {FACT_DEDUCTED_CALLS,
	     "Dispatches, and draws that can store to buffers or images, were never left out. They ran "
	     "alone, and their time was deducted."},
	    {FACT_HIDDEN_DRAWS,
	     "Display lists and glBegin blocks cannot be left out, only hidden, so their savings lack "
	     "the cost of the calls themselves."},
	    {FACT_UNHIDDEN_DRAWS, "Some draws could not even be hidden, so their savings are too low."},
	    {FACT_STORING_DRAWS,
	     "Draws that can store, and all calls that share their depth buffer, kept their pixels and "
	     "vertices, so that cost counts as the driver's."},
	    {FACT_KEPT_TARGETS,
	     "Draws into textures that are not redrawn in most frames were left alone, since the "
	     "program keeps them."},
	};
	double waiting = summary_waiting_share(answer->view->summary);
	if (waiting > BUSY_SHARE) {
		buffer_printf(
		    out,
		    "The machine was busy: other processes held the program up for %.0f%% as long as it "
		    "ran. On a quiet one the limit may be another.%c",
		    100 * waiting, '\0');
	}
	ARRAY_EACH (change, &answer->changes) {
		if (change->significant && change->came_about) {
			add_sentence(out, "The experiments happened to stop most page faults, as the MALLOC "
			                  "variables would. So all times here are shorter than the program's "
			                  "own, but the percentage for those variables holds.");
		}
	}
	if (answer->may_be_menu) {
		add_sentence(out,
		             "Only one scene was seen, and it is flat. If that was a menu, start the game "
		             "with glprof run, play, and ask with glprof why PID.");
	}
	for (size_t i = 0; i < LENGTH(notes); i++) {
		if (answer->facts & notes[i].fact) {
			add_sentence(out, notes[i].text);
		}
	}
}
