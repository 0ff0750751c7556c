#include "report/why/limit.h"

#include "util/number.h"

/* Less work for the GPU shortens a frame by more than this only if the frame waits for the GPU. */
#define GPU_RELIEF 0.1

const char *const limit_names[LIMIT_COUNT] = {"fill",   "geometry", "compute",
                                              "driver", "program",  "capped"};

static double unchanged_ms(const struct round *round) {
	return (round_find(round, ARM_UNCHANGED)->ms + round_find(round, ARM_CONTROL)->ms) / 2;
}

/* Each arm takes away one thing more than the last. The parts add up to the frame. */
static double part_of(const struct round *round, enum limit part, double compute_ms) {
	const struct trial *bare = round_find(round, ARM_NO_DRAWS);
	const struct trial *no_dispatches = round_find(round, ARM_NO_DISPATCHES);
	double no_pixels_ms = round_find(round, ARM_NO_PIXELS)->ms;
	double no_geometry_ms = round_find(round, ARM_NO_GEOMETRY)->ms;
	compute_ms = no_dispatches != NULL ? unchanged_ms(round) - no_dispatches->ms : compute_ms;
	double rest_ms = bare->ms - bare->driver_ms - compute_ms;
	double idle_ms = clamp(bare->idle_ms, 0, most(rest_ms, 0));
	return (double[LIMIT_COUNT]){
	    [LIMIT_FILL] = unchanged_ms(round) - no_pixels_ms,
	    [LIMIT_GEOMETRY] = no_pixels_ms - no_geometry_ms,
	    [LIMIT_COMPUTE] = compute_ms,
	    [LIMIT_DRIVER] = no_geometry_ms - bare->ms + bare->driver_ms,
	    [LIMIT_PROGRAM] = rest_ms - idle_ms,
	    [LIMIT_CAPPED] = idle_ms,
	}[part];
}

static void measure_arms(struct diagnosis *diagnosis, const struct round_list *rounds,
                         double *values) {
	for (size_t i = 1; i < LENGTH(frame_arms); i++) {
		enum arm arm = frame_arms[i];
		size_t count = 0;
		ARRAY_EACH (round, rounds) {
			const struct trial *trial = round_find(round, arm);
			if (trial != NULL) {
				values[count++] = (arm == ARM_CONTROL ? round_find(round, ARM_UNCHANGED)->ms
				                                      : unchanged_ms(round)) -
				                  trial->ms;
			}
		}
		diagnosis->arms[arm] = saving_of(values, count);
		diagnosis->tried[arm] = count > 0;
	}
}

/* A part counts for as much as it is known to have, so that noise alone makes none the largest. */
static double proven_ms(struct saving part) {
	return fmax(part.ms - part.margin, part.ms / 4);
}

/* With `gpu_only`, among the parts that are the GPU's work. */
static enum limit largest_but(const struct saving *parts, bool gpu_only, enum limit other) {
	static const bool is_on_gpu[LIMIT_COUNT] = {
	    [LIMIT_FILL] = true, [LIMIT_GEOMETRY] = true, [LIMIT_COMPUTE] = true};
	enum limit best = other == LIMIT_FILL ? LIMIT_GEOMETRY : LIMIT_FILL;
	for (enum limit each = 0; each < LIMIT_COUNT; each++) {
		bool competes = each != other && (is_on_gpu[each] || !gpu_only);
		best = competes && proven_ms(parts[each]) > proven_ms(parts[best]) ? each : best;
	}
	return best;
}

/* While other threads run. It may wait for them, or they may have nothing to do with it. */
static bool mostly_sleeps(const struct round_list *rounds) {
	double lead_ms = 0;
	for (size_t i = 0; i < rounds->count; i++) {
		const struct trial *bare = round_find(&rounds->items[i], ARM_NO_DRAWS);
		lead_ms += bare->ms - 3 * bare->own_ms;
	}
	return lead_ms > 0;
}

void diagnose(struct diagnosis *diagnosis, const struct round_list *rounds, double compute_ms,
              bool overlaps) {
	*diagnosis = (struct diagnosis){.limit = LIMIT_COUNT};
	if (rounds->count == 0) {
		return;
	}
	SCOPED double *values = xcalloc(rounds->count, sizeof(*values));
	measure_arms(diagnosis, rounds, values);
	struct saving *parts = diagnosis->parts;
	for (int part = 0; part < LIMIT_COUNT; part++) {
		for (size_t i = 0; i < rounds->count; i++) {
			values[i] = part_of(&rounds->items[i], part, compute_ms);
		}
		parts[part] = saving_of(values, rounds->count);
		diagnosis->frame_ms += parts[part].ms;
	}
	double relief_ms = parts[LIMIT_FILL].ms + parts[LIMIT_GEOMETRY].ms + parts[LIMIT_COMPUTE].ms;
	bool gpu_only = overlaps && relief_ms > GPU_RELIEF * diagnosis->frame_ms;
	enum limit first = largest_but(parts, gpu_only, LIMIT_COUNT);
	diagnosis->runner_up = largest_but(parts, gpu_only, first);
	for (size_t i = 0; i < rounds->count; i++) {
		values[i] = part_of(&rounds->items[i], first, compute_ms) -
		            part_of(&rounds->items[i], diagnosis->runner_up, compute_ms);
	}
	struct saving lead = saving_of(values, rounds->count);
	diagnosis->clear = lead.ms > lead.margin;
	if (first == LIMIT_PROGRAM && mostly_sleeps(rounds)) {
		diagnosis->runner_up = LIMIT_CAPPED;
		diagnosis->clear = false;
	}
	diagnosis->limit = isfinite(lead.margin) ? first : LIMIT_COUNT;
}
