#include "report/analyze/pacing.h"

static void analyse_context(struct pacing *pacing, struct frame_row **rows, size_t count,
                            const struct cpu_profile *cpu) {
	struct rhythm rhythm = {0};
	for (size_t i = 0; i < count; i++) {
		rhythm = i % RHYTHM_FRAMES == 0 ? rhythm_of(rows, count, i) : rhythm;
		size_t first = i > HITCH_REACH ? i - HITCH_REACH : 0;
		size_t end = i + HITCH_REACH < count ? i + HITCH_REACH + 1 : count;
		struct neighbours neighbours = {rows + first, end - first, i - first};
		int64_t usual_ns = USUAL(&neighbours, frame_ns);
		pacing->bound_frames[bound_of(&neighbours, usual_ns, rhythm)] += rows[i]->timed;
		rows[i]->hitch = is_hitch(rows[i]->frame_ns, usual_ns);
		if (!rows[i]->hitch) {
			continue;
		}
		struct hitch hitch = hitch_diagnose(&neighbours, usual_ns);
		hitch.blame = cpu_profile_blame(cpu, neighbours.rows, neighbours.count, neighbours.at,
		                                rows[i]->frame_ns - usual_ns);
		array_add(&pacing->hitches, hitch);
	}
}

static int by_excess(const void *a, const void *b) {
	const struct hitch *left = a;
	const struct hitch *right = b;
	int64_t difference =
	    (right->row->frame_ns - right->usual_ns) - (left->row->frame_ns - left->usual_ns);
	return ORDER(difference, 0) ?: ORDER(left->row, right->row);
}

void pacing_analyse(struct pacing *pacing, struct frame_row **rows, size_t count,
                    const struct cpu_profile *cpu) {
	for (size_t first = 0, length = 0; first < count; first += length) {
		length = rows_of_context(rows + first, count - first);
		size_t paced = 0;
		for (size_t i = first; i < first + length; i++) {
			rows[first + paced] = rows[i];
			paced += rows[i]->paced || rows[i]->has_own_pace;
		}
		analyse_context(pacing, rows + first, paced, cpu);
	}
	array_sort(&pacing->hitches, by_excess);
}
