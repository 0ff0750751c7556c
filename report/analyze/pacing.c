#include "report/analyze/pacing.h"

#include "report/hitch.h"

#define GPU_LAG_FRAMES 3 /* how much later the CPU may feel a heavy frame */

const char *const bound_names[] = {"cpu", "gpu", "vsync"};

/* The paced frames of one context around one of them. */
struct window {
	struct frame_row **rows;
	size_t count, at;
};

#define USUAL(window, field) usual_value(window, offsetof(struct frame_row, field))

static int64_t usual_value(const struct window *window, size_t offset) {
	int64_t values[HITCH_WINDOW];
	for (size_t i = 0; i < window->count; i++) {
		memcpy(&values[i], (const char *)window->rows[i] + offset, sizeof(values[i]));
	}
	return small_median(values, window->count);
}

static bool is_refresh_period(int64_t ns) {
	static const double rates[] = {30, 50, 60, 72, 75, 85, 90, 100, 120, 144, 165, 240};
	for (size_t i = 0; i < LENGTH(rates); i++) {
		double periods = (double)ns * rates[i] / 1e9;
		if (periods > 0.99 && periods < 1.01) {
			return true;
		}
	}
	return false;
}

static enum bound bound_of(const struct frame_row *row, int64_t usual_ns) {
	double frame = (double)row->frame_ns;
	double gpu = (double)row->gpu_ns;
	double waiting = (double)(row->swap_ns + row->wait.kind_ns);
	bool steady = llabs(row->frame_ns - usual_ns) < usual_ns / 10;
	if (steady && is_refresh_period(usual_ns) && gpu < 0.9 * frame && waiting > 0.1 * frame) {
		return BOUND_VSYNC;
	}
	return gpu >= 0.75 * frame || (gpu >= 0.5 * frame && waiting >= 0.25 * frame) ? BOUND_GPU
	                                                                              : BOUND_CPU;
}

static void blame_stall(struct hitch *hitch, const struct stall_digest *stall) {
	hitch->cause = stall_kind_names[stall->kind];
	hitch->call = stall->name;
	hitch->cause_ns = stall->name_ns;
}

/* A cause must account for a good part of the time by which the frame exceeds its neighbours. */
static struct hitch diagnose(const struct window *window, int64_t usual_ns) {
	const struct frame_row *row = window->rows[window->at];
	struct hitch hitch = {
	    .row = row, .usual_ns = usual_ns, .cause = "cpu", .cause_ns = row->frame_ns - usual_ns};
	int64_t enough = hitch.cause_ns * 2 / 5;
	int64_t work = row->work.kind_ns - USUAL(window, work.kind_ns);
	int64_t wait = row->wait.kind_ns - USUAL(window, wait.kind_ns);
	int64_t swap = row->swap_ns - USUAL(window, swap_ns);
	bool reads = row->work.kind == STALL_READBACK || row->work.kind == STALL_MAP;
	const struct frame_row *heaviest = row;
	for (size_t back = 1;
	     wait + swap + (reads ? work : 0) >= enough && back <= GPU_LAG_FRAMES && back <= window->at;
	     back++) {
		const struct frame_row *earlier = window->rows[window->at - back];
		heaviest = earlier->gpu_ns > heaviest->gpu_ns && !earlier->hitch ? earlier : heaviest;
	}
	bool gpu =
	    heaviest->gpu_ns - USUAL(window, gpu_ns) >= enough && heaviest->costliest_call != NULL;
	/* Drivers put off much of a compile until the first draw. */
	bool compiled = row->work.kind == STALL_COMPILE && work >= enough / 8;
	if (row->work.name != NULL && ((work >= enough && !(reads && gpu)) || (compiled && gpu))) {
		blame_stall(&hitch, &row->work);
		hitch.gpu_row = work < enough ? heaviest : NULL;
	} else if (gpu) {
		hitch = (struct hitch){
		    row, usual_ns, "gpu", heaviest->costliest_call, heaviest->costliest_ns, heaviest};
	} else if (row->wait.name != NULL && wait >= enough) {
		blame_stall(&hitch, &row->wait);
	} else if (swap >= enough) {
		hitch.cause = "swap";
		hitch.cause_ns = row->swap_ns;
	}
	return hitch;
}

static bool analyse_context(struct pacing *pacing, struct frame_row **rows, size_t count) {
	for (size_t i = 0; i < count; i++) {
		size_t first = i > HITCH_REACH ? i - HITCH_REACH : 0;
		size_t end = i + HITCH_REACH < count ? i + HITCH_REACH + 1 : count;
		struct window window = {rows + first, end - first, i - first};
		int64_t usual_ns = USUAL(&window, frame_ns);
		pacing->bound_frames[bound_of(rows[i], usual_ns)] += rows[i]->timed;
		rows[i]->hitch = is_hitch(rows[i]->frame_ns, usual_ns);
		if (rows[i]->hitch) {
			struct hitch *hitch = array_push(&pacing->hitches);
			if (hitch == NULL) {
				return false;
			}
			*hitch = diagnose(&window, usual_ns);
		}
	}
	return true;
}

static int by_context(const void *a, const void *b) {
	const struct frame_row *left = *(struct frame_row *const *)a;
	const struct frame_row *right = *(struct frame_row *const *)b;
	return left->context != right->context ? (left->context > right->context ? 1 : -1)
	                                       : (left > right) - (left < right);
}

static int by_excess(const void *a, const void *b) {
	const struct hitch *left = a;
	const struct hitch *right = b;
	int64_t difference =
	    (right->row->frame_ns - right->usual_ns) - (left->row->frame_ns - left->usual_ns);
	return difference != 0 ? (difference > 0 ? 1 : -1)
	                       : (left->row > right->row) - (left->row < right->row);
}

static bool any_ended_by(struct frame_row *const *rows, size_t count, enum boundary boundary,
                         bool wanted) {
	for (size_t i = 0; i < count; i++) {
		if ((rows[i]->boundary == boundary) == wanted) {
			return true;
		}
	}
	return false;
}

bool pacing_analyse(struct pacing *pacing, struct frame_row *rows, size_t count) {
	struct frame_row **sorted = calloc(count + 1, sizeof(struct frame_row *));
	if (sorted == NULL) {
		return false;
	}
	for (size_t i = 0; i < count; i++) {
		sorted[i] = &rows[i];
	}
	qsort(sorted, count, sizeof(struct frame_row *), by_context);
	/* Loader contexts beside one that swaps, and the stub of a frame at exit, set no pace. */
	bool any_swap = any_ended_by(sorted, count, BOUNDARY_SWAP, true);
	bool any_whole = any_ended_by(sorted, count, BOUNDARY_EXIT, false);
	bool ok = true;
	for (size_t first = 0, end = 0; ok && first < count; first = end) {
		while (end < count && sorted[end]->context == sorted[first]->context) {
			end++;
		}
		bool sets_pace =
		    !any_swap || any_ended_by(sorted + first, end - first, BOUNDARY_SWAP, true);
		size_t kept = 0;
		for (size_t i = first; i < end; i++) {
			struct frame_row *row = sorted[i];
			row->background = !sets_pace && row->boundary != BOUNDARY_EXIT;
			row->paced &= sets_pace && (row->boundary != BOUNDARY_EXIT || !any_whole);
			sorted[first + kept] = row;
			kept += row->paced;
		}
		ok = analyse_context(pacing, sorted + first, kept);
	}
	free(sorted);
	if (pacing->hitches.count > 1) {
		qsort(pacing->hitches.items, pacing->hitches.count, sizeof(struct hitch), by_excess);
	}
	return ok;
}

enum bound pacing_verdict(const struct pacing *pacing, double shares[BOUND_COUNT]) {
	uint64_t all = 0;
	enum bound verdict = BOUND_CPU;
	for (int bound = 0; bound < BOUND_COUNT; bound++) {
		all += pacing->bound_frames[bound];
		verdict = pacing->bound_frames[bound] > pacing->bound_frames[verdict] ? (enum bound)bound
		                                                                      : verdict;
	}
	for (int bound = 0; bound < BOUND_COUNT; bound++) {
		shares[bound] = all > 0 ? (double)pacing->bound_frames[bound] / (double)all : 0;
	}
	return all > 0 ? verdict : BOUND_COUNT;
}
