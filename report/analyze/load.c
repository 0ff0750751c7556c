#include "report/analyze/load.h"

#include <inttypes.h>

#include "util/message.h"

#define MOST_MARKS_SHOWN 200 /* bytes */

static bool times_every_call(const struct reader *reader) {
	return strcmp(reader_setting(reader, "detail"), "call") == 0;
}

void load_analyse(struct summary *summary, const struct reader *reader) {
	summary->times_every_call = times_every_call(reader);
	summary_analyse(summary);
}

static bool read_into(struct summary *summary, struct input *input,
                      const struct load_request *request, const struct frame_set *only) {
	summary_init(summary, request->frames, 1U << request->by | request->more_keys);
	memcpy(summary->pair, request->pair, sizeof(summary->pair));
	summary->finds_peaks = request->finds_peaks;
	summary->only = only;
	summary->most_hitches = request->top > MOST_LISTED_HITCHES ? request->top : MOST_LISTED_HITCHES;
	for (const struct frame *frame; (frame = input_next(input)) != NULL;) {
		if (!summary->in_blocks) {
			summary->in_blocks = true;
			summary->times_every_call = times_every_call(input->reader);
		}
		summary_add(summary, frame);
	}
	if (!input_check(input)) {
		return false;
	}
	for (size_t i = 0; i < request->trial_count; i++) {
		summary_add(summary, &request->trials[i]);
	}
	load_analyse(summary, input->reader);
	return true;
}

static bool has_mark(const struct summary *summary, const struct range_end *end) {
	bool found = end->kind != RANGE_MARK || end->mark[0] == '\0';
	ARRAY_EACH (mark, &summary->marks) {
		found |= marks_have(mark->names, end->mark);
	}
	return found;
}

static bool fits_request(const struct summary *summary, const struct input *input) {
	const struct frame_request *request = &summary->request;
	const struct range_end *ends[] = {&request->range.from, &request->range.to,
	                                  &request->skip.from};
	for (size_t i = 0; i < LENGTH(ends) && !input->quiet; i++) {
		if (!has_mark(summary, ends[i])) {
			SCOPED struct buffer names = {0};
			ARRAY_EACH (mark, &summary->marks) {
				buffer_printf(&names, "%s %s", names.count == 0 ? "; it has" : "", mark->names);
			}
			say("%s: has no mark \"%s\"%.*s", input->name, ends[i]->mark, MOST_MARKS_SHOWN,
			    buffer_text(&names));
			return false;
		}
	}
	if (summary->lines == 0 && !input->quiet) {
		say("%s: %s leaves none of its %" PRIu64 " frames", input->name,
		    request->is_exact ? "--frames" : "--skip", summary->skipped);
	}
	return summary->lines > 0;
}

/* Returns false if there are none, or if no frame that was recorded would count. */
static bool select_among_trials(struct selection *selection, const struct summary *judged,
                                struct frame_choice choice) {
	SCOPED struct brief_list rows = {0};
	if (judged->trials.count == 0) {
		return false;
	}
	briefs_join_trials(&rows, &judged->briefs, &judged->trials);
	select_frames(selection, rows.items, rows.count, choice);
	ARRAY_EACH (frame, &judged->briefs) {
		if (frame_set_has(&selection->frames, frame->number)) {
			return true;
		}
	}
	selection_finish(selection);
	return false;
}

/* Which scene is play shows only in the whole run, so what was skipped is read as well. */
static bool choose_frames(struct loaded_run *run, const struct load_request *request) {
	const struct summary *judged = &run->whole;
	struct frame_choice choice = {request->frames.is_exact, 0, judged->play_mark, request->shared,
	                              request->keeps_series};
	if (judged->skipped > 0 && !choice.is_exact) {
		choice.first = judged->briefs.items[0].number;
		judged = &run->play;
		if (!input_read_again(&run->input) ||
		    !read_into(&run->play, &run->input,
		               &(struct load_request){.trials = request->trials, request->trial_count},
		               NULL)) {
			return false;
		}
	}
	if (choice.is_exact || !select_among_trials(&run->selection, judged, choice)) {
		select_frames(&run->selection, judged->briefs.items, judged->briefs.count, choice);
	}
	summary_finish(&run->play);
	return true;
}

bool load_report(struct loaded_run *run, const char *path, const struct load_request *request) {
	struct input *input = &run->input;
	struct summary *whole = &run->whole;
	*run = (struct loaded_run){0};
	if (!input_open(input, path, true)) {
		return false;
	}
	input->name = request->name != NULL ? request->name : input->name;
	input->warned = request->warned;
	input->quiet = request->quiet;
	if (!read_into(whole, input, request, NULL) || !fits_request(whole, input)) {
		return false;
	}
	if (ending_spoils_joined_runs(input->reader)) {
		say("%s: joins several runs, and one of them crashed or was cut off; give each run a file "
		    "of its own",
		    input->name);
		return false;
	}
	if (!choose_frames(run, request)) {
		return false;
	}
	run->view = (struct view){request->name != NULL ? request->name : path,
	                          input->reader,
	                          whole,
	                          &run->symbols,
	                          request->by,
	                          request->top,
	                          request->as_passes,
	                          NULL,
	                          &run->selection,
	                          ending_of(reader_status(input->reader), whole),
	                          .why = reader_why(input->reader)};
	if (run->selection.phases.count == 0) {
		return true;
	}
	run->view.summary = &run->play;
	run->view.whole = whole;
	if (!request->finds_peaks) {
		/* Only the page shows single frames that are not play. */
		array_finish(&whole->briefs);
		array_finish(&whole->rows);
		pacing_finish(&whole->pacing);
	}
	return input_read_again(input) && read_into(&run->play, input, request, &run->selection.frames);
}

void loaded_run_borrow_samples(struct loaded_run *run, const struct loaded_run *other) {
	struct summary *summary = run->view.whole != NULL ? &run->play : &run->whole;
	if (item_totals_borrow_samples(&summary->totals, &other->view.summary->totals)) {
		summary->lending_runs++;
		summary_rank_items(summary);
	}
}

void loaded_run_finish(struct loaded_run *run) {
	symbols_finish(&run->symbols);
	summary_finish(&run->play);
	summary_finish(&run->whole);
	selection_finish(&run->selection);
	input_close(&run->input);
}
