#include "cli/files/sides.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "util/message.h"
#include "util/path.h"

#define LARGEST_THRESHOLD 100

/* `glprof ab` gives a part only to the game's report, and none to that of its launcher. */
static bool is_bystander(const struct run *run, const struct run_list *runs) {
	bool found = false;
	size_t length = (size_t)(path_name(run->file) - run->file);
	for (size_t i = 0; i < runs->count && isnan(run->role.threshold) && !found; i++) {
		const struct run *other = &runs->items[i];
		found = !isnan(other->role.threshold) && path_name(other->file) == other->file + length &&
		        memcmp(other->file, run->file, length) == 0;
	}
	return found;
}

static void load_reports(struct run_list *runs, const struct path_list *paths,
                         const struct load_request *request) {
	SCOPED struct run_list all = {0};
	SCOPED struct run_list bystanders = {0};
	ARRAY_EACH (path, paths) {
		struct run run = {0};
		if (report_is_being_written(*path)) {
			say("warning: %s is left out, since its program is still running", *path);
		} else if (run_load(&run, *path, request, NULL)) {
			array_add(&all, run);
		} else {
			say("warning: %s is left out", *path);
		}
	}
	runs_drop_copies(&all);
	ARRAY_EACH (run, &all) {
		struct run_list *list = is_bystander(run, &all) ? &bystanders : runs;
		array_add(list, *run);
	}
	run_list_finish(&bystanders);
}

/* Moves the runs that explain to `explaining`, which keeps the last; unless there are no others. */
static void set_apart(struct run_list *runs, struct run_list *explaining, bool has_others) {
	size_t kept = 0;
	ARRAY_EACH (run, runs) {
		has_others |= !run->role.explains;
	}
	ARRAY_EACH (run, runs) {
		if (has_others && run->role.explains) {
			run_list_finish(explaining);
			array_add(explaining, *run);
		} else {
			runs->items[kept++] = *run;
		}
	}
	runs->count = kept;
}

/* How to read the runs of each side again. A pipe has been copied. */
struct sources {
	struct load_request request;
	int copies[2]; /* descriptors, or -1 */
	enum sharing sharing;
};

static bool narrow(struct run *run, int copy, struct load_request request) {
	char path[32];
	SCOPED char *file = xstrdup(run->file);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", copy);
	request.name = file;
	request.warned = true;
	run_finish(run);
	return run_load(run, copy >= 0 ? path : file, &request, NULL);
}

/* Narrows some runs of each side to the frames that they share. */
static bool share(const struct run_list sides[2], const struct sources *sources) {
	size_t count = sides[0].count + sides[1].count;
	SCOPED const struct selection **selections = xcalloc(count, sizeof(struct selection *));
	SCOPED struct frame_set shared = {0};
	const struct run *first = sides[0].items;
	bool repeats = first->fixed_step != NULL;
	for (int side = 0, i = 0; side < 2; side++) {
		ARRAY_EACH (run, &sides[side]) {
			selections[i++] = &run->selection;
			repeats &= text_is_same(run->fixed_step, first->fixed_step);
		}
	}
	bool is_pair = sides[0].count == 1 && sides[1].count == 1 && first->role.pair != NULL &&
	               sides[1].items != NULL &&
	               text_is_same(first->role.pair, sides[1].items->role.pair);
	select_shared_frames(&shared, selections, sides[0].count, count,
	                     sources->sharing == SHARE_COUNTS                  ? SHARE_COUNTS
	                     : repeats || (is_pair && first->role.in_lockstep) ? SHARE_ALWAYS
	                     : is_pair                                         ? SHARE_TIMES
	                                                                       : sources->sharing);
	struct load_request request = sources->request;
	request.shared = &shared;
	bool ok = true;
	for (int side = 0; side < 2; side++) {
		ARRAY_EACH (run, &sides[side]) {
			ok = ok && (!selection_is_narrowed(&run->selection, &shared) ||
			            narrow(run, sources->copies[side], request));
		}
	}
	return ok;
}

/* Takes the loaded runs over. */
static bool arrange(struct sides *sides, struct run_list loaded[2], const struct sources *sources) {
	struct run_list *lists[] = {&sides->base, &sides->new};
	size_t explaining = 0;
	for (int side = 0; side < 2; side++) {
		explaining += loaded[side].count;
		set_apart(&loaded[side], &sides->explaining[side], lists[side]->count > 0);
		explaining -= loaded[side].count;
	}
	bool ok = explaining < 2 || sides->explaining[0].count + sides->explaining[1].count < 2 ||
	          share(sides->explaining, sources);
	if (sources->sharing != SHARE_COUNTS &&
	    sides_are_paired(&(struct sides){loaded[0], loaded[1]})) {
		for (size_t i = 0; ok && i < loaded[0].count; i++) {
			ok = share((struct run_list[]){{&loaded[0].items[i], 1}, {&loaded[1].items[i], 1}},
			           sources);
		}
	} else if (loaded[0].count > 0 && loaded[1].count > 0) {
		ok = ok && share(loaded, sources);
	}
	for (int side = 0; side < 2; side++) {
		ARRAY_EACH (run, &loaded[side]) {
			array_add(lists[side], *run);
		}
		array_finish(&loaded[side]);
		for (size_t i = 0; ok && sides->explaining[side].count > 0 && i < lists[side]->count; i++) {
			run_take_fragments(&lists[side]->items[i], sides->explaining[side].items);
		}
	}
	return ok && sides->base.count > 0 && sides->new.count > 0;
}

static struct sources sources_of(struct frame_request frames, enum sharing sharing) {
	return (struct sources){
	    {frames, .by = KEY_PROGRAM, .more_keys = COMPARED_KEYS, .keeps_series = true},
	    {-1, -1},
	    sharing};
}

static bool load_side(struct run_list *runs, const char *path, const struct load_request *request,
                      int *copy) {
	if (path_is_folder(path)) {
		SCOPED_BY(path_list_finish) struct path_list reports = {0};
		if (folder_list_reports(&reports, path)) {
			load_reports(runs, &reports, request);
		}
		if (reports.count > 0 && runs->count == 0) {
			say("%s: none of its reports can be used", path);
		}
		return runs->count > 0;
	}
	struct run run;
	if (report_is_being_written(path)) {
		say("%s: its program is still running", path);
	} else if (run_load(&run, path, request, path_is_file(path) ? NULL : copy)) {
		array_add(runs, run);
	}
	return runs->count > 0;
}

bool sides_load(struct sides *sides, const char *const paths[2], struct frame_request frames,
                enum sharing sharing) {
	struct sources sources = sources_of(frames, sharing);
	struct run_list loaded[2] = {0};
	bool ok = load_side(&loaded[0], paths[0], &sources.request, &sources.copies[0]) &&
	          load_side(&loaded[1], paths[1], &sources.request, &sources.copies[1]) &&
	          arrange(sides, loaded, &sources);
	for (int side = 0; side < 2; side++) {
		run_list_finish(&loaded[side]);
		if (sources.copies[side] >= 0) {
			close(sources.copies[side]);
		}
	}
	return ok;
}

bool sides_load_lists(struct sides *sides, const struct path_list reports[2]) {
	struct sources sources = sources_of((struct frame_request){0}, SHARE_IF_UNEVEN);
	struct run_list loaded[2] = {0};
	sources.request.warned = true;
	load_reports(&loaded[0], &reports[0], &sources.request);
	load_reports(&loaded[1], &reports[1], &sources.request);
	return arrange(sides, loaded, &sources);
}

void sides_finish(struct sides *sides) {
	run_list_finish(&sides->base);
	run_list_finish(&sides->new);
	run_list_finish(&sides->explaining[0]);
	run_list_finish(&sides->explaining[1]);
}

double sides_threshold(const struct sides *sides) {
	double threshold = sides->new.items[sides->new.count - 1].role.threshold;
	return threshold >= 0 && threshold <= LARGEST_THRESHOLD ? threshold : DEFAULT_THRESHOLD;
}

bool runs_load_folder(struct run_list *runs, const char *folder,
                      const struct load_request *request) {
	SCOPED_BY(run_list_finish) struct run_list explaining = {0};
	bool ok = load_side(runs, folder, request, NULL);
	set_apart(runs, &explaining, false);
	return ok;
}

bool runs_are_mixed(const struct run_list *runs) {
	SCOPED struct buffer conflict = {0};
	bool mixed = run_lists_differ(runs, runs, TAG_TRAITS, &conflict);
	if (mixed) {
		say("%s; give each a folder of its own", buffer_text(&conflict));
	}
	return mixed;
}
