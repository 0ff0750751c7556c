#include "report/compare/screening.h"

#include <inttypes.h>
#include <math.h>

#define FEW_FRAMES 0.1
#define OUTLIER_DEVIATIONS 6
#define LEAST_OUTLIER 0.2 /* a logarithm */

struct length {
	double frames, seconds;
};

static struct length usual_length(const struct digest_list *runs, double *scratch) {
	struct length length;
	for (size_t i = 0; i < runs->count; i++) {
		scratch[i] = (double)runs->items[i].frames;
	}
	length.frames = stats_describe(scratch, runs->count).median;
	for (size_t i = 0; i < runs->count; i++) {
		scratch[i] = runs->items[i].seconds;
	}
	length.seconds = stats_describe(scratch, runs->count).median;
	return length;
}

/* A run that is very slow has few frames too, but is not short. */
static bool is_short(const struct digest *run, struct length usual) {
	return !run->partial && (double)run->frames < FEW_FRAMES * usual.frames &&
	       run->seconds < usual.seconds / 2;
}

/* A program that is always ended by a signal is not broken by that. */
static bool has_failed(const struct digest *run, const struct digest_list *base) {
	size_t alike = 0;
	for (size_t i = 0; i < base->count; i++) {
		alike += base->items[i].ending == run->ending;
	}
	return (run->ending == ENDING_KILLED || run->ending == ENDING_HANG) && 2 * alike < base->count;
}

static void add_fault(struct buffer *out, const struct digest *run, bool failed) {
	if (failed && run->ending == ENDING_HANG) {
		buffer_printf(out, "%s hung, with no frame for the last %.0f s", run->file,
		              run->silent_seconds);
	} else if (failed) {
		buffer_printf(out, "%s crashed or was killed", run->file);
	} else {
		buffer_printf(out, "%s has only %" PRIu64 " frame%s", run->file, run->frames,
		              run->frames == 1 ? "" : "s");
	}
}

static double log_ms(const struct digest *run) {
	double ms = run->metrics[METRIC_MEDIAN].ms;
	return log(fmax(isnan(ms) ? run->metrics[METRIC_GPU].ms : ms, 1e-9));
}

static void drop_outlier(struct digest_list *runs, struct buffer *notes, double *scratch) {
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
			return;
		}
	}
}

static void screen_new(struct screening *screening, const struct digest_list *base,
                       const struct digest_list *new, struct length usual) {
	size_t failures = 0;
	for (const struct digest *run = new->items; run < new->items + new->count; run++) {
		bool failed = has_failed(run, base);
		failures += failed;
		if (!failed && !is_short(run, usual)) {
			screening->new.items[screening->new.count++] = *run;
		} else if (screening->breakage.count == 0) {
			add_fault(&screening->breakage, run, failed);
		}
	}
	size_t bad = new->count - screening->new.count;
	if (bad > 1) {
		buffer_printf(&screening->breakage, "; %zu of the %zu new runs are broken", bad,
		              new->count);
	}
	screening->only_a_few_short = failures == 0 && 2 * bad < new->count;
}

bool screening_init(struct screening *screening, const struct digest_list *base,
                    const struct digest_list *new, bool drops_outliers, struct buffer *notes) {
	*screening = (struct screening){0};
	double *scratch = calloc(base->count + new->count, sizeof(*scratch));
	if (scratch == NULL || !array_reserve(&screening->base, base->count) ||
	    !array_reserve(&screening->new, new->count)) {
		free(scratch);
		return false;
	}
	struct length usual = usual_length(base, scratch);
	for (const struct digest *run = base->items; run < base->items + base->count; run++) {
		bool failed = has_failed(run, base);
		if (failed || is_short(run, usual)) {
			add_fault(notes, run, failed);
			buffer_printf(notes, ", and is left out%c", '\0');
		} else {
			screening->base.items[screening->base.count++] = *run;
		}
	}
	struct length own = usual_length(new, scratch);
	screen_new(screening, base, new, own.frames > usual.frames ? own : usual);
	if (drops_outliers) {
		drop_outlier(&screening->base, notes, scratch);
		drop_outlier(&screening->new, notes, scratch);
	}
	free(scratch);
	return !screening->breakage.failed;
}

void screening_finish(struct screening *screening) {
	array_finish(&screening->base);
	array_finish(&screening->new);
	array_finish(&screening->breakage);
}
