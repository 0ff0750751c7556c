#include "report/analyze/phases.h"

#include "report/analyze/stats.h"

#define FEWEST_PLAY_FRAMES 30
#define FEWEST_PLAY_CALLS 20
#define LIGHT_CALLS 0.2    /* of play's */
#define LIGHT_GPU_TIME 0.6 /* of play's */
#define MOST_MENU_CALLS 64
#define SUDDEN_FACTOR 3
#define FEWEST_LIGHT_FRAMES 10
#define SHORTEST_PAUSE_NS (NS_PER_S / 2)
#define SLOW_FACTOR 3
#define SLOW_EXCESS_NS (20 * NS_PER_MS)
#define SETTLING_FRAMES 5
#define MOST_SLOW_FRAMES 30
#define SHORTEST_START_UP_NS (100 * NS_PER_MS)
#define LOADING_SHARE 0.2

const char *const phase_kind_names[PHASE_KIND_COUNT] = {"play", "start-up", "loading", "menu"};

/* The frames that were shown, by number, and what is usual for play. */
struct finder {
	const struct frame_row **rows;
	size_t count;
	double *values; /* room for one a row */
	double light_calls, gpu_ns;
	int64_t slow_ns;
	uint32_t context;
};

static int by_calls(const void *a, const void *b) {
	uint64_t left = (*(const struct frame_row *const *)a)->calls;
	uint64_t right = (*(const struct frame_row *const *)b)->calls;
	return (left > right) - (left < right);
}

static int by_number(const void *a, const void *b) {
	uint64_t left = (*(const struct frame_row *const *)a)->number;
	uint64_t right = (*(const struct frame_row *const *)b)->number;
	return (left > right) - (left < right);
}

static double median_of(const struct finder *finder, size_t first, size_t end, size_t offset) {
	for (size_t i = first; i < end; i++) {
		int64_t value;
		memcpy(&value, (const char *)finder->rows[i] + offset, sizeof(value));
		finder->values[i - first] = (double)value;
	}
	return stats_describe(finder->values, end - first).median;
}

#define MEDIAN(finder, first, end, member) \
	median_of(finder, first, end, offsetof(struct frame_row, member))

/* Play is where half of all calls are made. The fullest frames get no vote, as one frame of
 * loading can outweigh all others. */
static void measure_play(struct finder *finder) {
	qsort(finder->rows, finder->count, sizeof(struct frame_row *), by_calls);
	size_t middle = finder->count - FEWEST_PLAY_FRAMES / 2;
	double calls = 0;
	for (size_t i = 0; i <= middle; i++) {
		calls += (double)finder->rows[i]->calls;
	}
	for (double above = 0; (above += (double)finder->rows[middle]->calls) < calls / 2;) {
		middle--;
	}
	const struct frame_row *usual = finder->rows[middle];
	finder->context = usual->context;
	finder->light_calls =
	    usual->calls >= FEWEST_PLAY_CALLS ? LIGHT_CALLS * (double)usual->calls : 0;
	size_t first = 0;
	while ((double)finder->rows[first]->calls < finder->light_calls) {
		first++;
	}
	int64_t frame_ns = (int64_t)MEDIAN(finder, first, finder->count, frame_ns);
	finder->slow_ns = max64(SLOW_FACTOR * frame_ns, frame_ns + SLOW_EXCESS_NS);
	finder->gpu_ns = MEDIAN(finder, first, finder->count, gpu_ns);
	qsort(finder->rows, finder->count, sizeof(struct frame_row *), by_number);
}

static bool is_light(const struct finder *finder, size_t i) {
	return finder->rows[i]->context == finder->context &&
	       (double)finder->rows[i]->calls < finder->light_calls;
}

static bool is_slow(const struct finder *finder, size_t i) {
	return finder->rows[i]->frame_ns >= finder->slow_ns;
}

/* Moves on for as long as one of the next few frames passes the test. */
static size_t extend(const struct finder *finder, size_t end,
                     bool (*test)(const struct finder *finder, size_t i)) {
	for (size_t i = end; i < finder->count && i < end + SETTLING_FRAMES; i++) {
		end = test(finder, i) ? i + 1 : end;
	}
	return end;
}

/* Caches fill within a few frames. More than that are a slow scene. */
static size_t past_slow_frames(const struct finder *finder, size_t first) {
	size_t end = extend(finder, first, is_slow);
	return end - first <= MOST_SLOW_FRAMES ? end : first;
}

static struct phase phase_of(const struct finder *finder, size_t first, size_t end) {
	struct phase phase = {PHASE_PLAY, .first = finder->rows[first]->number,
	                      .last = finder->rows[end - 1]->number};
	for (size_t i = first; i < end; i++) {
		phase.frames += finder->rows[i]->frames;
		phase.hitches += finder->rows[i]->hitch;
		phase.ns += finder->rows[i]->frames * (double)finder->rows[i]->frame_ns;
	}
	return phase;
}

/* A player who turns to a wall draws less by degrees; a menu opens at once. */
static bool is_sudden(const struct finder *finder, size_t inside, size_t outside) {
	return outside >= finder->count ||
	       finder->rows[outside]->calls / SUDDEN_FACTOR >= finder->rows[inside]->calls;
}

static bool is_pause(const struct finder *finder, size_t first, size_t end) {
	bool at_an_end = first == 0 || end == finder->count;
	bool lasts = end - first >= FEWEST_LIGHT_FRAMES &&
	             (at_an_end || phase_of(finder, first, end).ns >= SHORTEST_PAUSE_NS);
	return lasts && (first == 0 || is_sudden(finder, first, first - 1)) &&
	       (first == 0 || is_sudden(finder, end - 1, end)) &&
	       MEDIAN(finder, first, end, gpu_ns) <= LIGHT_GPU_TIME * finder->gpu_ns;
}

static double loading_ns(const struct finder *finder, size_t first, size_t end) {
	double ns = 0;
	for (size_t i = first; i < end; i++) {
		const struct frame_row *row = finder->rows[i];
		ns += (double)(is_slow(finder, i) ? row->frame_ns : row->stalls[STALL_UPLOAD].ns);
	}
	return ns;
}

/* Gives the kind and the end of a phase that begins there; for play, the next place to try. */
static enum phase_kind phase_at(const struct finder *finder, size_t first, size_t *end) {
	size_t light_end =
	    first == 0 || is_light(finder, first) ? extend(finder, first, is_light) : first;
	if (light_end > first && is_pause(finder, first, light_end)) {
		*end = past_slow_frames(finder, light_end);
		if (loading_ns(finder, first, *end) > LOADING_SHARE * phase_of(finder, first, *end).ns) {
			return PHASE_LOADING;
		}
		if (MEDIAN(finder, first, light_end, calls) <= MOST_MENU_CALLS) {
			return PHASE_MENU;
		}
	}
	*end = first == 0 && finder->rows[0]->number < SETTLING_FRAMES ? past_slow_frames(finder, 0)
	                                                               : first;
	if (loading_ns(finder, first, *end) >= SHORTEST_START_UP_NS) {
		return PHASE_START_UP;
	}
	*end = light_end > first ? light_end : first + 1;
	return PHASE_PLAY;
}

static bool add_phase(struct phases *phases, struct phase phase, enum phase_kind kind) {
	phase.kind = kind;
	if (phases->count > 0) {
		uint64_t last = phases->items[phases->count - 1].last;
		phase.first = last < phase.last ? last + 1 : last;
	}
	return array_append(phases, phase);
}

static bool divide(struct phases *phases, const struct finder *finder) {
	size_t play = 0; /* where the present stretch of it began */
	size_t played = finder->count;
	bool ok = true;
	for (size_t first = 0, end; ok && first < finder->count; first = end) {
		enum phase_kind kind = phase_at(finder, first, &end);
		if (kind != PHASE_PLAY) {
			ok = (play == first || add_phase(phases, phase_of(finder, play, first), PHASE_PLAY)) &&
			     add_phase(phases, phase_of(finder, first, end), kind);
			played -= end - first;
			play = end;
		}
	}
	if (played < FEWEST_PLAY_FRAMES || played == finder->count) {
		array_finish(phases);
		return ok;
	}
	return ok && (play == finder->count ||
	              add_phase(phases, phase_of(finder, play, finder->count), PHASE_PLAY));
}

bool phases_find(struct phases *phases, const struct frame_row *rows, size_t count) {
	struct finder finder = {calloc(count + 1, sizeof(struct frame_row *)),
	                        .values = calloc(count + 1, sizeof(double))};
	bool ok = finder.rows != NULL && finder.values != NULL;
	bool in_order = true; /* several runs in one file share their numbers */
	*phases = (struct phases){0};
	for (size_t i = 0; ok && i < count; i++) {
		in_order &= i == 0 || rows[i].number != rows[0].number;
		if (rows[i].paced) {
			finder.rows[finder.count++] = &rows[i];
		}
	}
	if (ok && in_order && finder.count > FEWEST_PLAY_FRAMES) {
		measure_play(&finder);
		ok = divide(phases, &finder);
	}
	if (phases->count > 0) {
		/* Lines that were not shown may come before the first frame, and after the last. */
		for (size_t i = 0; i < count; i++) {
			struct phase *first = &phases->items[0];
			struct phase *last = &phases->items[phases->count - 1];
			first->first = rows[i].number < first->first ? rows[i].number : first->first;
			last->last = rows[i].number > last->last ? rows[i].number : last->last;
		}
	}
	free(finder.rows);
	free(finder.values);
	return ok;
}

static int holds_frame(const void *frame, const void *item) {
	const struct phase *phase = item;
	uint64_t number = *(const uint64_t *)frame;
	return (number > phase->last) - (number < phase->first);
}

bool phases_set_aside(const struct phases *phases, uint64_t frame) {
	const struct phase *phase = phases->count > 0 ? bsearch(&frame, phases->items, phases->count,
	                                                        sizeof(*phase), holds_frame)
	                                              : NULL;
	return phase != NULL && phase->kind != PHASE_PLAY;
}
