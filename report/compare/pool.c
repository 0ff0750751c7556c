#include "report/compare/pool.h"

#include <inttypes.h>
#include <math.h>

#include "report/analyze/names.h"
#include "util/message.h"
#include "util/text.h"

#define FEW_FRAMES 0.1
#define MOST_STEPS \
	0.75 /* with a fixed step, a program that ends itself does so at the same frame */
#define NOTABLE_THROTTLING 0.1
#define OUTLIER_DEVIATIONS 6
#define LEAST_OUTLIER 0.2 /* a logarithm */

struct trait_value {
	const char *text;
	int length; /* 0 if the run does not state it */
};

static struct trait_value trait_of(const struct run *run, enum trait trait) {
	const char *text = or_empty((const char *[TRAIT_COUNT]){
	    run->gpu, run->timing, run->detail, tag_find(&run->tags, "title"),
	    tag_find(&run->tags, "scene"), run->source, run->fixed_step}[trait]);
	return (struct trait_value){text,
	                            trait == TRAIT_GPU ? gpu_name_length(text) : (int)strlen(text)};
}

bool runs_differ(const struct run *a, const struct run *b, unsigned traits, struct buffer *why) {
	static const char *const titles[TRAIT_COUNT] = {
	    "GPU",       "timing",  "detail setting",    "title tag",
	    "scene tag", "program", "fixed step or demo"};
	/* A title tag says that two programs are builds of one title. */
	if (trait_of(a, TRAIT_TITLE).length > 0 && trait_of(b, TRAIT_TITLE).length > 0) {
		traits &= ~(1U << TRAIT_PROGRAM);
	}
	for (enum trait trait = 0; trait < TRAIT_COUNT; trait++) {
		struct trait_value left = trait_of(a, trait);
		struct trait_value right = trait_of(b, trait);
		if (traits & 1U << trait && left.length > 0 && right.length > 0 &&
		    (left.length != right.length ||
		     memcmp(left.text, right.text, (size_t)left.length) != 0)) {
			if (why != NULL) {
				buffer_printf(why, "the %s differs: %s has %.*s, and %s has %.*s", titles[trait],
				              a->file, left.length, left.text, b->file, right.length, right.text);
			}
			return true;
		}
	}
	return false;
}

bool run_lists_differ(const struct run_list *first, const struct run_list *second, unsigned traits,
                      struct buffer *why) {
	ARRAY_EACH (a, first) {
		ARRAY_EACH (b, second) {
			if (runs_differ(a, b, traits, why)) {
				return true;
			}
		}
	}
	return false;
}

bool run_is_broken(const struct run *run, const struct run_list *peers) {
	if (!ending_is_failure(&run->ending) && run->ending.stillness != STILL_IDLE) {
		return false;
	}
	size_t alike = 0;
	ARRAY_EACH (peer, peers) {
		alike += ending_is_failure(&run->ending) ? peer->ending.kind == run->ending.kind
		                                         : peer->ending.stillness == run->ending.stillness;
	}
	return 2 * alike <= peers->count;
}

bool run_is_throttled(const struct run *run, double usual_share) {
	return run->machine[MACHINE_THROTTLED] > usual_share + NOTABLE_THROTTLING;
}

double runs_throttled_share(const struct run_list *runs) {
	SCOPED double *shares = xcalloc(runs->count, sizeof(double));
	for (size_t i = 0; i < runs->count; i++) {
		shares[i] = fmax(runs->items[i].machine[MACHINE_THROTTLED], 0);
	}
	return stats_describe(shares, runs->count).median;
}

void runs_drop_copies(struct run_list *runs) {
	json_auto_t *places = json_object();
	size_t kept = 0;
	ARRAY_EACH (each, runs) {
		struct run run = *each;
		const json_t *place = json_object_get(places, run.identity);
		if (place == NULL) {
			json_object_set_new(places, run.identity, json_integer((json_int_t)kept));
			runs->items[kept++] = run;
			continue;
		}
		struct run *original = &runs->items[json_integer_value(place)];
		struct run copy = run.frames > original->frames ? *original : run;
		*original = run.frames > original->frames ? run : *original;
		say("%s is the same run as %s, which counts once", copy.file, original->file);
		run_finish(&copy);
	}
	runs->count = kept;
}

struct length {
	double frames, seconds;
};

static struct length usual_length(const struct run_list *runs) {
	SCOPED double *frames = xcalloc(2 * runs->count, sizeof(double));
	double *seconds = frames + runs->count;
	for (size_t i = 0; i < runs->count; i++) {
		frames[i] = (double)runs->items[i].frames;
		seconds[i] = runs->items[i].seconds;
	}
	return (struct length){stats_describe(frames, runs->count).median,
	                       stats_describe(seconds, runs->count).median};
}

/* A run that is very slow has few frames too, but is not short. */
static bool is_short(const struct run *run, struct length usual) {
	if (run->role.pair != NULL && run->ending.kind == ENDING_DURATION) {
		return false; /* pairs are given different lengths */
	}
	if (run->fixed_step != NULL && run->ending.kind == ENDING_EXIT) {
		return !run->partial && (double)run->frames < MOST_STEPS * usual.frames;
	}
	return !run->partial && (double)run->frames < FEW_FRAMES * usual.frames &&
	       run->seconds < usual.seconds / 2;
}

void pool_init(struct pool *pool, const struct run_list *runs, const struct run_list *peers) {
	struct length own = usual_length(runs);
	struct length usual = usual_length(peers);
	*pool = (struct pool){0};
	ARRAY_EACH (run, runs) {
		if (run_is_broken(run, peers)) {
			pool->broken++;
			buffer_printf(&pool->faults, "%s ", run->file);
			ending_add_text(&pool->faults, &run->ending);
			buffer_add(&pool->faults, "", 1);
		} else if (is_short(run, own.frames > usual.frames ? own : usual)) {
			pool->short_runs++;
			buffer_printf(&pool->faults, "%s has only %" PRIu64 " frame%s%c", run->file,
			              run->frames, plural(run->frames), '\0');
		} else {
			array_add(&pool->runs, *run);
		}
	}
}

void pool_finish(struct pool *pool) {
	array_finish(&pool->runs);
	array_finish(&pool->faults);
}

static double log_ms(const struct run *run) {
	double ms = run->metrics[METRIC_MEDIAN].ms;
	return log(fmax(isnan(ms) ? run->metrics[METRIC_GPU].ms : ms, 1e-9));
}

void pool_drop_outlier(struct pool *pool, struct buffer *notes) {
	struct run_list *runs = &pool->runs;
	SCOPED double *scratch = xcalloc(runs->count, sizeof(double));
	for (size_t odd = 0; runs->count >= 4 && odd < runs->count; odd++) {
		size_t others = 0;
		for (size_t i = 0; i < runs->count; i++) {
			scratch[others] = log_ms(&runs->items[i]);
			others += i != odd;
		}
		struct estimate rest = stats_estimate(scratch, others);
		double distance = log_ms(&runs->items[odd]) - rest.mean;
		if (fabs(distance) >
		    fmax(OUTLIER_DEVIATIONS * sqrt(rest.variance * (double)others), LEAST_OUTLIER)) {
			buffer_printf(
			    notes,
			    "%s is left out: its frames take %.2f times as long as those of its fellows%c",
			    runs->items[odd].file, exp(distance), '\0');
			memmove(&runs->items[odd], &runs->items[odd + 1],
			        (--runs->count - odd) * sizeof(*runs->items));
			break;
		}
	}
}

double runs_mean(const struct run_list *runs, enum metric metric) {
	double sum = 0;
	ARRAY_EACH (run, runs) {
		sum += run->metrics[metric].ms;
	}
	return sum / (double)runs->count;
}

double runs_mean_work(const struct run_list *runs, enum work_kind work) {
	double sum = 0;
	ARRAY_EACH (run, runs) {
		sum += run->work[work];
	}
	return sum / (double)runs->count;
}
