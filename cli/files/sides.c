#include "cli/files/sides.h"

#include "cli/base/cli.h"
#include "cli/files/runs.h"
#include "util/path.h"

struct loading {
	struct path_list paths; /* those of the base first */
	size_t base_count;
	struct survey *surveys;
	struct input *inputs; /* a pipe is kept open, since it cannot be read again */
};

static bool survey_all(struct loading *loading) {
	bool ok = true;
	for (size_t i = 0; ok && i < loading->paths.count; i++) {
		struct input *input = &loading->inputs[i];
		ok = input_open(input, loading->paths.items[i], true) &&
		     runs_survey(input, &loading->surveys[i]);
		if (path_is_file(loading->paths.items[i])) {
			input_close(input);
			*input = (struct input){.fd = -1};
		}
	}
	return ok;
}

static bool digest_all(struct sides *sides, struct loading *loading, const struct skip *skip,
                       bool exact_counts) {
	size_t count = loading->paths.count;
	bool shared = stretch_in_common(loading->surveys, loading->base_count, count, exact_counts,
	                                &sides->common);
	if (skip != NULL) {
		uint64_t end = sides->common.end;
		sides->common = *skip;
		sides->common.end = skip->end > 0 && (end == 0 || skip->end < end) ? skip->end : end;
	}
	bool ok = true;
	for (size_t i = 0; ok && i < count; i++) {
		const struct survey *survey = &loading->surveys[i];
		struct input *input = &loading->inputs[i];
		/* A run that ended early is still read, to be named as broken. */
		bool fits = shared && survey->end > sides->common.frames;
		struct skip own = fits ? sides->common : skip != NULL ? *skip : stretch_of_run(survey);
		sides->cut |= shared && (skip == NULL || skip->end != sides->common.end) &&
		              survey->end > sides->common.end + (exact_counts ? 0 : sides->common.end / 10);
		ok = input->fd >= 0 || input_open(input, loading->paths.items[i], false);
		input->warned = true;
		ok = ok && runs_add_digest_of(i < loading->base_count ? &sides->base : &sides->new, input,
		                              loading->paths.items[i], own, COMPARED_KEYS);
		input_close(input);
		*input = (struct input){.fd = -1};
	}
	return ok;
}

bool sides_load(struct sides *sides, char *const paths[2], const struct skip *skip,
                bool exact_counts) {
	*sides = (struct sides){0};
	struct loading loading = {0};
	bool ok = runs_list(&loading.paths, paths[0]);
	loading.base_count = loading.paths.count;
	ok = ok && runs_list(&loading.paths, paths[1]);
	size_t count = loading.paths.count;
	loading.surveys = calloc(count + 1, sizeof(struct survey));
	loading.inputs = calloc(count + 1, sizeof(struct input));
	bool has_room = loading.surveys != NULL && loading.inputs != NULL;
	for (size_t i = 0; has_room && i < count; i++) {
		loading.inputs[i].fd = -1;
	}
	ok = ok && has_room && survey_all(&loading) && digest_all(sides, &loading, skip, exact_counts);
	for (size_t i = 0; has_room && i < count; i++) {
		survey_finish(&loading.surveys[i]);
		input_close(&loading.inputs[i]);
	}
	free(loading.surveys);
	free(loading.inputs);
	path_list_finish(&loading.paths);
	return ok;
}

void sides_finish(struct sides *sides) {
	digest_list_finish(&sides->base);
	digest_list_finish(&sides->new);
}
