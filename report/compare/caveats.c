#include "report/compare/caveats.h"

#include <math.h>

#include "util/text.h"

#define UNLIKE_CALLS 2.0   /* times as many */
#define UNLIKE_BATCHES 1.3 /* times as slow */
#define BATCH_GAP_NS (600 * NS_PER_S)

enum trait {
	TRAIT_GPU,
	TRAIT_TIMING,
	TRAIT_DETAIL,
	TRAIT_PROGRAM,
	TRAIT_DRIVER,
	TRAIT_TITLE,
	TRAIT_SCENE
};
static const char *const trait_titles[] = {"GPU",    "timing",    "detail setting", "program",
                                           "driver", "title tag", "scene tag"};

struct trait_value {
	const char *text;
	int length; /* 0 if the run does not state it */
};

static struct trait_value trait_of(const struct digest *run, enum trait trait) {
	const char *text = or_empty((const char *[]){run->gpu, run->timing, run->detail, run->source,
	                                             run->driver, tag_find(&run->tags, "title"),
	                                             tag_find(&run->tags, "scene")}[trait]);
	return (struct trait_value){text,
	                            trait == TRAIT_GPU ? gpu_name_length(text) : (int)strlen(text)};
}

/* Counts through both lists; NULL past their end. `second` may be NULL. */
static const struct digest *run_at(const struct digest_list *first,
                                   const struct digest_list *second, size_t index) {
	if (index < first->count) {
		return &first->items[index];
	}
	index -= first->count;
	return second != NULL && index < second->count ? &second->items[index] : NULL;
}

/* Adds "A has x, B has y" for the first two runs that both state the trait, and differ in it. */
static bool add_mismatch(struct buffer *out, const struct digest_list *base,
                         const struct digest_list *new, enum trait trait) {
	const struct digest *first = NULL;
	const struct digest *run;
	for (size_t i = 0; (run = run_at(base, new, i)) != NULL; i++) {
		struct trait_value value = trait_of(run, trait);
		if (value.length == 0) {
			continue;
		}
		first = first != NULL ? first : run;
		struct trait_value usual = trait_of(first, trait);
		if (value.length != usual.length ||
		    memcmp(value.text, usual.text, (size_t)value.length) != 0) {
			buffer_printf(out, "the %s differs: %s has %.*s, and %s has %.*s", trait_titles[trait],
			              first->file, usual.length, usual.text, run->file, value.length,
			              value.text);
			return true;
		}
	}
	return false;
}

/* One program may play several titles. */
static bool add_unlike_work(struct buffer *out, const struct digest_list *runs) {
	const struct digest *first = runs->items;
	for (const struct digest *run = first; run < first + runs->count; run++) {
		if (fabs(log(run->work[WORK_CALLS] / first->work[WORK_CALLS])) > log(UNLIKE_CALLS)) {
			buffer_printf(
			    out, "%s makes %.0f calls a frame and %s %.0f, so they are not runs of one scene",
			    first->file, first->work[WORK_CALLS], run->file, run->work[WORK_CALLS]);
			return true;
		}
	}
	return false;
}

static bool share_a_batch(const struct digest *a, const struct digest *b) {
	if (a->batch != NULL || b->batch != NULL) {
		return strcmp(or_empty(a->batch), or_empty(b->batch)) == 0;
	}
	double apart_ns = fabs((double)(started_ns(a->started) - started_ns(b->started)));
	return apart_ns < BATCH_GAP_NS + 10 * a->seconds * 1e9;
}

/* Batches that agree may well be pooled, to get more runs. */
static bool add_unlike_batches(struct buffer *out, const struct digest_list *runs) {
	const struct digest *other = NULL;
	double least[2] = {INFINITY, INFINITY};
	double most[2] = {0, 0};
	size_t counts[2] = {0, 0};
	for (const struct digest *run = runs->items; run < runs->items + runs->count; run++) {
		int group = !share_a_batch(runs->items, run);
		other = group ? run : other;
		least[group] = fmin(least[group], run->metrics[METRIC_GPU].ms);
		most[group] = fmax(most[group], run->metrics[METRIC_GPU].ms);
		counts[group]++;
	}
	bool unlike = other != NULL && counts[0] > 1 && counts[1] > 1 && most[0] + most[1] > 0 &&
	              (least[0] > UNLIKE_BATCHES * most[1] || least[1] > UNLIKE_BATCHES * most[0]);
	if (unlike) {
		buffer_printf(out,
		              "one side holds two batches of runs, such as %s and %s, whose GPU times lie "
		              "far apart; give each batch a folder",
		              runs->items->file, other->file);
	}
	return unlike;
}

bool caveats_add_conflict(struct buffer *out, const struct digest_list *base,
                          const struct digest_list *new, bool paired) {
	if (add_mismatch(out, base, new, TRAIT_GPU) || add_mismatch(out, base, new, TRAIT_TIMING) ||
	    add_mismatch(out, base, new, TRAIT_DETAIL)) {
		return true;
	}
	/* A title tag says that two programs are builds of one title. */
	bool titled = trait_of(base->items, TRAIT_TITLE).length > 0 &&
	              trait_of(new->items, TRAIT_TITLE).length > 0;
	return !paired && (add_mismatch(out, base, new, TRAIT_TITLE) ||
	                   add_mismatch(out, base, new, TRAIT_SCENE) ||
	                   add_mismatch(out, base, titled ? NULL : new, TRAIT_PROGRAM) ||
	                   add_mismatch(out, new, NULL, TRAIT_PROGRAM) || add_unlike_work(out, base) ||
	                   add_unlike_work(out, new) || add_unlike_batches(out, base) ||
	                   add_unlike_batches(out, new));
}

static void end_note(struct buffer *out) {
	buffer_add(out, "", 1);
}

void caveats_add_notes(struct buffer *out, const struct digest_list *base,
                       const struct digest_list *new, bool judges_drift) {
	if (caveats_add_conflict(out, base, new, !judges_drift)) {
		end_note(out);
	}
	if (add_mismatch(out, base, new, TRAIT_DRIVER)) {
		end_note(out);
	}
	const struct digest *run;
	for (size_t i = 0; (run = run_at(base, new, i)) != NULL; i++) {
		if (trait_of(run, TRAIT_GPU).text[0] == '\0') {
			buffer_printf(out, "warning: %s does not name its GPU, so it may come from another",
			              run->file);
			end_note(out);
			break;
		}
	}
	for (size_t i = 0; (run = run_at(base, new, i)) != NULL; i++) {
		if (run->at_most) {
			buffer_printf(out,
			              "the GPU times of %s may include waiting for the program, so the GPU "
			              "took at most that long",
			              run->file);
			end_note(out);
			break;
		}
	}
	unsigned caveats = 0;
	for (size_t i = 0; (run = run_at(base, new, i)) != NULL; i++) {
		caveats |= run->caveats;
	}
	for (int i = 0; i < CAVEAT_COUNT; i++) {
		if (caveats & 1U << i) {
			buffer_add(out, caveat_texts[i], strlen(caveat_texts[i]) - 1); /* without its stop */
			end_note(out);
		}
	}
	if (judges_drift && base->count + new->count < 5) {
		buffer_add_text(out,
		                "one run cannot show how much runs differ by chance, nor can two, so 5% is "
		                "assumed and only "
		                "large changes stand out; record each side with glprof run --repeat 5");
		end_note(out);
	}
}
