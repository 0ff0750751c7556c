#include "report/analyze/pacing.h"

static bool analyse_context(struct pacing *pacing, struct frame_row **rows, size_t count,
                            const struct cpu_profile *cpu) {
	for (size_t i = 0; i < count; i++) {
		size_t first = i > HITCH_REACH ? i - HITCH_REACH : 0;
		size_t end = i + HITCH_REACH < count ? i + HITCH_REACH + 1 : count;
		struct neighbours neighbours = {rows + first, end - first, i - first};
		int64_t usual_ns = USUAL(&neighbours, frame_ns);
		pacing->bound_frames[bound_of(&neighbours, usual_ns)] += rows[i]->timed;
		rows[i]->hitch = is_hitch(rows[i]->frame_ns, usual_ns);
		if (!rows[i]->hitch) {
			continue;
		}
		struct hitch hitch = hitch_diagnose(&neighbours, usual_ns);
		hitch.blame = cpu_profile_blame(cpu, neighbours.rows, neighbours.count, neighbours.at,
		                                rows[i]->frame_ns - usual_ns);
		if (!array_append(&pacing->hitches, hitch)) {
			return false;
		}
	}
	return true;
}

static int by_excess(const void *a, const void *b) {
	const struct hitch *left = a;
	const struct hitch *right = b;
	int64_t difference =
	    (right->row->frame_ns - right->usual_ns) - (left->row->frame_ns - left->usual_ns);
	return difference != 0 ? (difference > 0 ? 1 : -1)
	                       : (left->row > right->row) - (left->row < right->row);
}

bool pacing_analyse(struct pacing *pacing, struct frame_row **rows, size_t count,
                    const struct cpu_profile *cpu) {
	bool ok = true;
	for (size_t first = 0, length = 0; ok && first < count; first += length) {
		length = rows_of_context(rows + first, count - first);
		size_t paced = 0;
		for (size_t i = first; i < first + length; i++) {
			rows[first + paced] = rows[i];
			paced += rows[i]->paced || rows[i]->has_own_pace;
		}
		ok = analyse_context(pacing, rows + first, paced, cpu);
	}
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
