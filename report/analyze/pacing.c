#include "report/analyze/pacing.h"

struct sorted_times {
	int64_t ns[HITCH_WINDOW];
	size_t count;
};

static void enter(struct sorted_times *times, int64_t ns) {
	size_t at = times->count++;
	for (; at > 0 && times->ns[at - 1] > ns; at--) {
		times->ns[at] = times->ns[at - 1];
	}
	times->ns[at] = ns;
}

static void leave(struct sorted_times *times, int64_t ns) {
	times->count--;
	for (size_t at = 0; at < times->count; at++) {
		times->ns[at] = times->ns[at + (times->ns[at] >= ns)];
	}
}

static void analyse_context(struct pacing *pacing, struct frame_row **rows, size_t count,
                            const struct cpu_profile *cpu) {
	struct rhythm rhythm = {0};
	struct sorted_times times = {0};
	for (size_t i = 0; i < count; i++) {
		rhythm = i % RHYTHM_FRAMES == 0 ? rhythm_of(rows, count, i) : rhythm;
		size_t first = i > HITCH_REACH ? i - HITCH_REACH : 0;
		size_t end = i + HITCH_REACH < count ? i + HITCH_REACH + 1 : count;
		if (first > 0) {
			leave(&times, rows[first - 1]->frame_ns);
		}
		while (first + times.count < end) {
			enter(&times, rows[first + times.count]->frame_ns);
		}
		struct neighbours neighbours = {rows + first, end - first, i - first, times.ns};
		int64_t usual_ns = times.ns[(times.count - 1) / 2];
		enum bound bound = bound_of(&neighbours, usual_ns, rhythm);
		pacing->bound_frames[bound] += rows[i]->timed;
		rows[i]->bound = rows[i]->timed ? bound + 1 : 0;
		rows[i]->hitch = is_hitch(rows[i]->frame_ns, usual_ns);
		if (!rows[i]->hitch) {
			continue;
		}
		struct hitch hitch = hitch_diagnose(&neighbours, usual_ns);
		hitch.blame = cpu_profile_blame(cpu, neighbours.rows, neighbours.count, neighbours.at,
		                                rows[i]->frame_ns - usual_ns);
		array_add(&pacing->hitches, hitch);
		pacing->hitch_count++;
	}
}

static int by_excess(const void *a, const void *b) {
	const struct hitch *left = a;
	const struct hitch *right = b;
	return ORDER(hitch_excess_ns(right), hitch_excess_ns(left))
	           ?: ORDER(left->row->number, right->row->number);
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
}

void pacing_keep_worst(struct pacing *pacing, size_t most) {
	pacing_close(pacing);
	while (pacing->hitches.count > most) {
		free(pacing->hitches.items[--pacing->hitches.count].kept_rows);
	}
	ARRAY_EACH (hitch, &pacing->hitches) {
		if (hitch->kept_rows == NULL) {
			struct frame_row *rows = hitch->kept_rows = xcalloc(2, sizeof(*rows));
			rows[0] = *hitch->row;
			rows[1] = *hitch->gpu_row;
			hitch->gpu_row = &rows[hitch->gpu_row != hitch->row];
			hitch->row = rows;
		}
	}
}

void pacing_close(struct pacing *pacing) {
	array_sort(&pacing->hitches, by_excess);
}

void pacing_finish(struct pacing *pacing) {
	ARRAY_EACH (hitch, &pacing->hitches) {
		free(hitch->kept_rows);
	}
	array_finish(&pacing->hitches);
}
