#include "gl/builder.h"

#include "util/clock.h"

/* What a call costs that leaves the fast path. By the scenes "tiny-switching", "uploads" and
 * "lists" of `bench/run`: one that changes the item within it, one whose CPU time is recorded, and
 * the two around a display list. */
#define SLOW_CALL_NS 100
#define SWITCH_NS 40
#define STALL_HOOK_NS 90
#define LIST_HOOKS_NS 65
/* A small upload or a map that takes this long has waited for the renderer. */
#define SHORTEST_WAIT_NS (50 * NS_PER_US)
/* The first call with a program that takes this long has made the driver compile. */
#define SHORTEST_COMPILE_NS NS_PER_MS

static const struct frame_plan *plan_of(const struct frame_builder *builder) {
	return builder->plan;
}

static struct event *open_event(const struct frame_builder *builder) {
	return &builder->record->events.items[builder->event.index];
}

static struct event_source *open_source(const struct frame_builder *builder) {
	return &builder->record->sources.items[builder->event.index];
}

void builder_start_frame(struct frame_builder *builder, int64_t now) {
	item_table_trim(&builder->items, builder->frame.shape.item_runs);
	builder->frame = (struct frame_progress){
	    .serial = builder->frame.serial + 1, .start_ns = now, .last_category = -1};
	builder->plan = sampler_current_plan(builder->sampler);
	builder->fast_path->items = &builder->items;
	builder->fast_path->odds = sampler_odds(builder->sampler);
	builder->record = record_pool_take(builder->pool);
}

void builder_finish(struct frame_builder *builder) {
	record_pool_return(builder->pool, builder->record);
	item_table_finish(&builder->items);
}

void builder_admit(struct frame_builder *builder, uint64_t number, void *capture) {
	struct record *record = builder->record;
	builder->traits = timer_traits(builder->timer);
	record->frame.number = number;
	record->frame.timing = timer_is_lost(builder->timer) ? TIMING_NONE : builder->traits->timing;
	record->capture = capture;
}

static enum detail detail_of_frame(const struct frame_builder *builder) {
	const struct frame_plan *plan = plan_of(builder);
	if (plan->option == DETAIL_OPTION_CALL ||
	    (plan->option == DETAIL_OPTION_AUTO && !builder->frame.has_merged)) {
		return DETAIL_CALL;
	}
	if (builder->frame.has_split) {
		return DETAIL_MIXED;
	}
	return plan->by_pass ? DETAIL_PASS : DETAIL_FRAME;
}

/* Those of the driver's that touch this frame. */
static unsigned caveats_of(const struct timer *timer, const struct record *record) {
	unsigned possible = timer_caveats(timer);
	unsigned touched = CAVEAT_WHOLE_PASSES;
	for (size_t i = 0; possible != 0 && i < record->events.count; i++) {
		enum category category = record->events.items[i].category;
		touched |= (category == CATEGORY_COMPUTE ? CAVEAT_COMPUTE_UNTIMED : 0) |
		           (category == CATEGORY_BARRIER ? CAVEAT_LATE_BARRIERS : 0);
	}
	return possible & touched;
}

struct record *builder_end_frame(struct frame_builder *builder, struct frame_end end) {
	struct record *record = builder->record;
	bool recorded = builder_is_recording(builder);
	builder->record = NULL;
	if (!recorded) {
		timer_notify(builder->timer, NOTICE_UNTIMED_WORK, 0);
		record_pool_return(builder->pool, record);
		return NULL;
	}
	struct frame_shape shape = builder->frame.shape;
	shape.upkeep_ns += shape.calls * builder->traits->call_cost_ns + end.collecting_ns;

	struct frame *frame = &record->frame;
	frame->boundary = end.kind;
	frame->surface = end.surface;
	frame->usage = end.usage;
	frame->counted = true;
	frame->caveats |= (uint8_t)caveats_of(builder->timer, record);
	frame->detail = detail_of_frame(builder);
	frame->start_ns = builder->frame.start_ns;
	frame->frame_ns = end.now - frame->start_ns;
	frame->swap_ns = end.swap_ns;
	frame->overhead_ns = shape.upkeep_ns + timer_take_flushing_time(builder->timer);
	record->plan = *plan_of(builder);
	record->item_epoch = builder->items.epoch;
	record->end_stamp = timer_next_stamp(builder->timer);
	if (builder->fragments != NULL) {
		record->end_query = fragments_ended(builder->fragments);
		frame->fragments_counted = builder->fragments->enabled && !builder->fragments->open;
		builder->counted_item = NULL;
	}
	record_link_lists(record);

	struct timer_cost cost = timer_cost(builder->timer);
	int64_t overhead_ns = frame->overhead_ns + (int64_t)record->events.count * cost.event_ns;
	shape.frame_ns = max64(frame->frame_ns - overhead_ns, frame->frame_ns / 16);
	sampler_plan(builder->sampler, shape,
	             (struct prices){cost.event_ns, cost.flush_ns, cost.floor_ns});
	return record;
}

/* Runs of one item. */

/* NULL when memory is short. */
static struct tally_entry *tally_entry_of(struct frame_builder *builder, struct item *item) {
	struct record *record = builder->record;
	if (item->tally_frame != builder->frame.serial) {
		struct tally_entry entry = {.category = open_event(builder)->category,
		                            .duration_ns = NO_TIME};
		memcpy(entry.keys, item->keys, sizeof(entry.keys));
		if (!array_append(&record->tally, entry)) {
			return NULL;
		}
		item->tally_frame = builder->frame.serial;
		item->tally_index = (uint32_t)record->tally.count - 1;
	}
	return &record->tally.items[item->tally_index];
}

/* `size` is in vertices, or for dispatches in work groups. */
static void count(struct frame_builder *builder, uint32_t calls, int64_t size) {
	builder->run.calls += calls;
	if (!builder->event.computes) {
		builder->run.vertices += (uint64_t)size;
	} else if (size > 0 && tally_entry_of(builder, builder->run.item) != NULL) {
		tally_entry_of(builder, builder->run.item)->work_groups += (uint64_t)size;
	}
	builder->event.calls += calls;
	builder->frame.shape.calls += calls;
	builder->frame.unflushed_calls += calls;
}

static void count_name(struct open_event *event, const char *name, uint32_t calls) {
	for (size_t i = 0; i < LENGTH(event->names); i++) {
		if (event->names[i].name == name || event->names[i].name == NULL) {
			event->names[i].name = name;
			event->names[i].calls += calls;
			return;
		}
	}
}

static void share_event(struct frame_builder *builder, struct item *item) {
	struct event *event = open_event(builder);
	if (item->compared_event != builder->events_begun) {
		item->compared_event = builder->events_begun;
		for (int key = 0; key < KEY_COUNT; key++) {
			event->mixed |= (uint8_t)((event->keys[key] != item->keys[key]) << key);
		}
	}
	builder->event.has_many_items = true;
}

/* For runs that share their event with others, and so are counted in the frame's tally. */
static void tally_runs(struct frame_builder *builder, struct item_run run, uint32_t runs) {
	struct item *item = run.item;
	struct tally_entry *entry = tally_entry_of(builder, item);
	if (entry != NULL) {
		entry->runs += runs;
		entry->calls += run.calls;
		entry->vertices += run.vertices;
	}
	open_event(builder)->total_vertices += run.vertices;
	share_event(builder, item);
	count_name(&builder->event, item->keys[KEY_CALL], run.calls);
}

static void take_ended_runs(struct frame_builder *builder, struct item *item, uint32_t runs) {
	builder->run.item = item;
	count(builder, item->switched.calls, (int64_t)item->switched.vertices);
	tally_runs(builder, builder->run, runs);
	item->switched.calls = 0;
	item->switched.vertices = 0;
	builder->run = (struct item_run){0};
}

/* Leaves the last run, which is of `last`, as the builder's. */
static void take_switched_runs(struct frame_builder *builder, struct item *first,
                               struct item *last) {
	take_ended_runs(builder, builder->run.item, 1);
	for (struct item *item = first; item != NULL; item = item->switched.next) {
		uint32_t runs = item->switched.runs;
		item->switched.runs = 0;
		take_ended_runs(builder, item, runs - (item == last));
		sampler_count_runs(builder->sampler, &item->history, runs);
		builder->event.has_vertices |= item->has_vertices;
		builder->frame.shape.item_runs += runs;
		builder->frame.shape.upkeep_ns += (int64_t)runs * SWITCH_NS;
	}
	builder->run.item = last;
}

static void take_fast_counts(struct frame_builder *builder) {
	struct fast_counts counts = fast_path_take(builder->fast_path);
	if (counts.switched != NULL) {
		take_switched_runs(builder, counts.switched, counts.item);
	}
	if (builder->event.open) {
		count(builder, counts.calls, counts.vertices);
		builder->event.inside_ticks += counts.inside_ticks;
	}
}

/* Events. */

static void describe(struct frame_builder *builder, const struct call *call,
                     const struct item *item, struct event *event) {
	memcpy(event->keys, item->keys, sizeof(event->keys));
	event->category = call->entry->category;
	event->flags = call->entry->flags;
	event->work = call->work;
	if (event == builder->record->events.items || builder->frame.pass_changes & 1U << KEY_TARGET) {
		event->flags |= FLAG_PASS_BOUNDARY;
	}
}

/* Makes a new event the builder's, but does not open it. `call` is its first, if known. */
static struct event *add_event(struct frame_builder *builder, const struct call *call,
                               const struct item *item, struct choice choice) {
	const struct frame_plan *plan = plan_of(builder);
	struct event *event = record_add_event(builder->record);
	if (event == NULL) {
		return NULL;
	}
	bool single = call != NULL && builder->frame.shape.calls < plan->single_calls;
	builder->event = (struct open_event){
	    .index = builder->record->events.count - 1, .one_call = single, .one_item = choice.alone};
	builder->events_begun++;
	builder->run = (struct item_run){0};
	event->sample_weight = choice.weight;
	event->flushed = plan->lap_calls > 0 && (plan->chosen || choice.alone);
	if (call != NULL) {
		describe(builder, call, item, event);
	}
	return event;
}

/* Opens an event with no call in it yet. */
static bool begin_event(struct frame_builder *builder, const struct call *call,
                        const struct item *item, struct choice choice, struct timer_start start) {
	const struct event *event = add_event(builder, call, item, choice);
	if (event == NULL) {
		return false;
	}
	start.isolated =
	    call != NULL && (builder->event.one_call || event->category == CATEGORY_COMPUTE ||
	                     event->category == CATEGORY_BARRIER ||
	                     (choice.alone && plan_of(builder)->isolates_samples));
	/* This comes last, so that a timer that counts CPU time leaves out the work above. */
	builder->event.open = timer_begin(builder->timer, &open_source(builder)->measurement, start);
	if (!builder->event.open) {
		record_remove_event(builder->record, builder->event.index);
	}
	return builder->event.open;
}

/* Keeps only the keys that all calls of the event share. */
static void describe_merged(const struct open_event *open, struct event *event) {
	event->work = (struct work){0};
	for (int key = KEY_CALL + 1; key < KEY_COUNT; key++) {
		event->keys[key] = event->mixed & 1U << key ? NULL : event->keys[key];
	}
	for (size_t i = 0; event->mixed & 1U << KEY_CALL && i < LENGTH(open->names); i++) {
		if (open->names[i].calls > event->common_calls) {
			event->common_calls = open->names[i].calls;
			event->common_name = open->names[i].name;
		}
	}
}

static bool lap_is_over(const struct frame_builder *builder) {
	return open_event(builder)->flushed &&
	       builder->frame.unflushed_calls >= plan_of(builder)->lap_calls;
}

/* The fast path's counts must have been taken. With `flush`, the next event starts a new lap. */
static void end_event(struct frame_builder *builder, enum end_cause cause, bool flush) {
	struct open_event *open = &builder->event;
	struct event *event = open_event(builder);
	struct event_source *source = open_source(builder);
	if (cause == END_UNTIMED) {
		builder->record->frame.timing = TIMING_NONE;
	} else {
		/* What follows a flushed event may not be flushed, and may be long in coming. */
		flush |= lap_is_over(builder) ||
		         (event->flushed && (cause == END_BREAK || !plan_of(builder)->chosen));
		timer_end(builder->timer, &source->measurement,
		          (struct timer_stop){cause, open->inside_ticks, open->stalled_ns,
		                              open->target_pixels, open->has_vertices, flush});
		builder->frame.unflushed_calls *= !flush;
	}
	event->calls = open->calls;
	if (open->has_many_items) {
		tally_runs(builder, builder->run, 1);
	} else {
		event->total_vertices = event->calls > 1 ? builder->run.vertices : 0;
		source->item = builder->run.item;
	}
	if (event->calls > 1 || open->has_many_items) {
		builder->frame.has_merged = true;
		describe_merged(open, event);
	} else if (event->calls == 0) {
		record_remove_event(builder->record, open->index);
	}
	open->open = false;
}

void builder_end_event(struct frame_builder *builder, enum end_cause cause) {
	builder_call_returned(builder);
	take_fast_counts(builder);
	if (builder->event.open) {
		end_event(builder, cause, false);
	}
}

/* Calls. */

static void drop_call(struct frame_builder *builder) {
	if (builder->record->frame.dropped++ == 0) {
		builder->host.call->warn(
		    "more calls are in flight than glprof can hold; the report counts the rest as dropped");
	}
	builder->frame.shape.calls++;
}

/* Returns NULL if the call is not recorded. */
static struct item *identify(struct frame_builder *builder, const struct call *call) {
	take_fast_counts(builder);
	if (!builder_is_recording(builder)) {
		return NULL;
	}
	builder->frame.shape.upkeep_ns += SLOW_CALL_NS;
	struct item *item = builder_item_of(builder, call);
	if (item == NULL) {
		drop_call(builder);
	}
	return item;
}

/* The item that has nothing but a program remembers that program's use. */
static bool uses_new_program(struct frame_builder *builder, const struct item *item) {
	const char *keys[KEY_COUNT] = {[KEY_PROGRAM] = item->keys[KEY_PROGRAM]};
	struct item *program = keys[KEY_PROGRAM] != NULL ? item_table_get(&builder->items, keys) : NULL;
	if (program == NULL || program->used) {
		return false;
	}
	program->used = true;
	return true;
}

static bool is_clear(const struct call *call) {
	return call->entry->category == CATEGORY_OTHER && call->entry->flags & FLAG_CLEAR;
}

static void join(struct frame_builder *builder, const struct call *call, struct item *item) {
	if (item != builder->run.item) {
		if (builder->run.item != NULL) {
			tally_runs(builder, builder->run, 1);
		}
		builder->run = (struct item_run){.item = item};
	}
	builder->event.computes = call->entry->category == CATEGORY_COMPUTE;
	count(builder, 1,
	      (int64_t)(builder->event.computes ? call->work.work_groups : work_vertices(call->work)));
	fast_path_expect(builder->fast_path, call, builder->traits->times_calls);
	builder->frame.pass_changes = 0;
	builder->event.interrupted = false;
	builder->event.target_pixels = (int64_t)item->target_width * item->target_height;
	builder->event.has_more_than_clears |= !is_clear(call);
	builder->event.has_vertices |= call->entry->style != CALL_PLAIN;
	if (!item->used) {
		item->used = true;
		item->draws = call->entry->category == CATEGORY_RENDER;
		item->has_vertices = call->entry->style != CALL_PLAIN;
		bool may_compile = call->entry->style != CALL_LIST && uses_new_program(builder, item);
		builder->event.first_use_ns = may_compile ? clock_now() : 0;
	}
	if (builder->traits->times_calls) {
		builder->event.call_began_ticks = clock_ticks();
	}
}

/* Counts the events that coarser details would make of this frame. Returns whether the call
 * continues a run. */
static bool count_run(struct frame_progress *frame, const struct call *call) {
	int category = call->entry->category;
	bool continues = !frame->run_broken && frame->last_category == category;
	bool is_of_pass = category == CATEGORY_RENDER || is_clear(call);
	frame->shape.runs += !continues;
	frame->shape.pass_runs += !continues || frame->pass_changes != 0;
	frame->shape.clear_edges += !continues && !frame->run_broken && is_of_pass && frame->in_pass;
	frame->last_category = category;
	frame->in_pass = is_of_pass;
	frame->run_broken = false;
	return continues;
}

bool builder_event_is_full(const struct frame_builder *builder) {
	return builder->event.open && builder->event.one_call;
}

/* Counts a call whose time falls to the open event. Those of one item share an event. */
static void add_without_time(struct frame_builder *builder, const struct call *call,
                             struct item *item) {
	struct record *record = builder->record;
	size_t index = item->untimed_index;
	if (index < record->events.count && record->events.items[index].untimed &&
	    record->sources.items[index].item == item) {
		record->events.items[index].calls++;
		builder->frame.has_merged = true;
	} else if (record_add_event(record) != NULL) {
		index = record->events.count - 1;
		item->untimed_index = (uint32_t)index;
		describe(builder, call, item, &record->events.items[index]);
		record->events.items[index].untimed = true;
		record->sources.items[index].item = item;
		record->sources.items[index].measurement.began_ns = clock_now();
	} else {
		drop_call(builder);
		return;
	}
	builder->frame.shape.calls++;
	builder->event.interrupted = true;
}

/* For the first draw of a pass that began with a clear: its event takes the clear's stamp over. */
static void take_over_pass(struct frame_builder *builder, const struct call *call,
                           struct item *item) {
	struct measurement pass = open_source(builder)->measurement;
	open_source(builder)->measurement.stamp = NO_STAMP;
	open_event(builder)->untimed = true;
	open_event(builder)->mixed = 0;
	builder->event.has_many_items = false;
	struct open_event clear = builder->event;
	end_event(builder, END_NEXT_CALL, false);
	if (add_event(builder, call, item, (struct choice){0}) == NULL) {
		drop_call(builder);
		return;
	}
	open_source(builder)->measurement = pass;
	builder->event.open = true;
	builder->event.inside_ticks = clear.inside_ticks;
	builder->event.stalled_ns = clear.stalled_ns;
	join(builder, call, item);
}

/* A stamp between a pass's clears and draws would split it. Returns whether it took the call. */
static bool keep_pass_whole(struct frame_builder *builder, const struct call *call,
                            struct item *item) {
	const struct open_event *open = &builder->event;
	if (!open->open || open->one_call || open->one_item) {
		return false;
	}
	bool only_clears = !open->has_more_than_clears;
	struct item *clear = item;
	if (only_clears && call->entry->category == CATEGORY_RENDER) {
		clear = builder->run.item;
		take_over_pass(builder, call, item);
	} else if (is_clear(call) && (only_clears ? item != builder->run.item
	                                          : open_event(builder)->category == CATEGORY_RENDER)) {
		add_without_time(builder, call, item);
	} else {
		return false;
	}
	/* Its time is no longer that of its own calls alone. A whole pass's never was. */
	if (open->open && !plan_of(builder)->whole_passes) {
		share_event(builder, clear);
	}
	return true;
}

static void count_fragments(struct frame_builder *builder, struct item *item) {
	struct fragment_span span;
	if (item == NULL || !builder->event.open || builder->run.item != item ||
	    open_event(builder)->category != CATEGORY_RENDER) {
		fragments_pause(builder->fragments);
	} else if (builder->fragments->yielded) {
		builder->record->frame.caveats |= CAVEAT_SOME_FRAGMENTS;
	} else if (!(builder->fragments->open && item == builder->counted_item) &&
	           tally_entry_of(builder, item) != NULL &&
	           fragments_begin(builder->fragments, &span.query)) {
		const struct item *last = builder->counted_item;
		if (last == NULL || last->keys[KEY_TARGET] != item->keys[KEY_TARGET]) {
			builder->counted_samples = fragments_samples(builder->fragments);
		}
		span.tally_index = item->tally_index;
		span.samples = builder->counted_samples;
		builder->counted_item = item;
		(void)array_append(&builder->record->spans, span);
	}
}

static void place_call(struct frame_builder *builder, const struct call *call, struct item *item) {
	const struct frame_plan *plan = plan_of(builder);
	const struct open_event *open = &builder->event;
	bool continues = count_run(&builder->frame, call);
	bool merges = builder->frame.shape.calls >= plan->single_calls;
	bool new_run = !open->open || open->one_call || open->interrupted || item != builder->run.item;
	struct choice choice =
	    new_run && merges ? sampler_choose(builder->sampler, &item->history) : (struct choice){0};
	builder->frame.shape.item_runs += new_run;
	if (plan->joins_clears && !choice.alone && keep_pass_whole(builder, call, item)) {
		return;
	}
	bool fits = open->open && open_event(builder)->category == call->entry->category;
	if (!fits || open->one_call || choice.alone || (new_run && open->one_item) ||
	    open->calls >= INT32_MAX) {
		struct timer_start start = {.is_sample = choice.alone, .adjoins = open->open};
		if (open->open) {
			end_event(builder, END_NEXT_CALL, choice.alone && plan->lap_calls > 0 && !plan->chosen);
		}
		if (!begin_event(builder, call, item, choice, start)) {
			drop_call(builder);
			return;
		}
		open_event(builder)->split = continues && merges;
		builder->frame.has_split |= continues;
	} else if (lap_is_over(builder) && !plan->chosen) {
		open_event(builder)->flushed = false; /* more laps are only paid for in chosen frames */
	} else if (lap_is_over(builder)) {
		timer_lap(builder->timer, &open_source(builder)->measurement, open->has_vertices);
		builder->frame.unflushed_calls = 0;
	}
	join(builder, call, item);
}

void builder_call(struct frame_builder *builder, const struct call *call) {
	struct item *item = identify(builder, call);
	if (item != NULL) {
		place_call(builder, call, item);
	}
	if (builder->fragments != NULL) {
		count_fragments(builder, item);
	}
}

static void join_whatever_it_is(struct frame_builder *builder, const struct call *call,
                                struct item *item) {
	if (builder->event.calls == 0) {
		describe(builder, call, item, open_event(builder));
	}
	if (builder->run.item != NULL && item != builder->run.item) {
		open_event(builder)->sample_weight = 0;
	}
	join(builder, call, item);
}

void builder_call_without_stamps(struct frame_builder *builder, const struct call *call) {
	struct item *item = identify(builder, call);
	if (item != NULL && builder->event.open) {
		join_whatever_it_is(builder, call, item);
	} else if (item != NULL) {
		drop_call(builder);
	}
}

void builder_note_list(struct frame_builder *builder) {
	builder->frame.shape.upkeep_ns += LIST_HOOKS_NS;
}

void builder_list_begin(struct frame_builder *builder) {
	if (builder_is_recording(builder)) {
		take_fast_counts(builder);
		begin_event(builder, NULL, NULL, (struct choice){0}, (struct timer_start){0});
	}
}

void builder_call_in_list(struct frame_builder *builder, const struct call *call) {
	struct item *item = identify(builder, call);
	if (item != NULL && builder->event.open && call->entry->category == CATEGORY_RENDER) {
		join_whatever_it_is(builder, call, item);
	} else if (item != NULL) {
		add_without_time(builder, call, item);
	}
}

void builder_submit_first_use(struct frame_builder *builder) {
	if (builder->event.first_use_ns != 0 && builder->event.has_vertices) {
		timer_submit_vertices(builder->timer);
	}
}

void builder_call_returned(struct frame_builder *builder) {
	struct open_event *open = &builder->event;
	if (open->call_began_ticks != 0) {
		open->inside_ticks += clock_ticks() - open->call_began_ticks;
		open->call_began_ticks = 0;
	}
	if (open->first_use_ns != 0) {
		int64_t took_ns = clock_now() - open->first_use_ns;
		if (took_ns >= SHORTEST_COMPILE_NS) {
			const char *const *keys = builder->run.item->keys;
			record_add_stall(builder->record,
			                 (struct stall){keys[KEY_CALL], open->first_use_ns, took_ns, took_ns, 1,
			                                STALL_COMPILE, true, keys[KEY_PROGRAM],
			                                keys[KEY_LABEL]});
			open_event(builder)->first_use = true;
		}
		open->first_use_ns = 0;
	}
}

void builder_await_call(struct frame_builder *builder) {
	if (!builder_is_recording(builder)) {
		fast_path_open_to_all(builder->fast_path);
		return;
	}
	take_fast_counts(builder);
	if (!builder->event.open || builder->event.interrupted) {
		return;
	}
	if (!builder->event.one_call) {
		int64_t lap_left = (int64_t)plan_of(builder)->lap_calls - builder->frame.unflushed_calls;
		bool may_switch = !builder->event.one_item && builder->fragments == NULL &&
		                  open_event(builder)->category == CATEGORY_RENDER;
		fast_path_open(builder->fast_path,
		               open_event(builder)->flushed ? (uint32_t)max64(lap_left, 0) : INT32_MAX,
		               may_switch ? builder->run.item : NULL);
	} else if (!builder->traits->flushes) {
		/* A timer that flushes ends it at the next call or break, so that other contexts see the
		 * result no sooner than they must. */
		end_event(builder, END_NEXT_CALL, false);
	}
}

void builder_break(struct frame_builder *builder, bool can_stamp) {
	if (builder->event.open && can_stamp) {
		builder_end_event(builder, END_BREAK);
	}
	builder->frame.run_broken |= !builder->event.open;
}

bool builder_pass_change(struct frame_builder *builder, unsigned keys) {
	builder->frame.pass_changes |= (uint8_t)keys;
	if (!builder_is_recording(builder)) {
		return false;
	}
	fast_path_close(builder->fast_path);
	if (plan_of(builder)->whole_passes) {
		return keys & 1U << KEY_TARGET;
	}
	/* A software renderer starts on the old target now, while the program goes on. */
	return plan_of(builder)->by_pass || (builder->traits->flushes && keys & 1U << KEY_TARGET);
}

void builder_discard_times(struct frame_builder *builder, bool all) {
	if (builder_is_recording(builder) && (all || builder->record->events.count > 0)) {
		builder->record->frame.timing = TIMING_NONE;
	}
}

bool builder_calibrate(struct frame_builder *builder) {
	struct record *record = builder->record;
	if (!builder_is_recording(builder) || record->events.count == 0 || record->calibration.taken) {
		return false;
	}
	timer_calibrate(builder->timer, &record->calibration);
	return true;
}

void builder_stall(struct frame_builder *builder, const char *name, enum stall_kind kind,
                   int64_t began, int64_t now) {
	record_add_stall(builder->record,
	                 (struct stall){name, began, now - began, now - began, 1, .kind = kind});
	builder->frame.shape.upkeep_ns += STALL_HOOK_NS;
	bool is_timed = builder->event.call_began_ticks != 0; /* as a call of the event */
	if (builder->event.open && !is_timed && kind != STALL_COMPILE &&
	    now - began >= SHORTEST_WAIT_NS) {
		builder->event.stalled_ns += now - began;
	}
}

void builder_upload(struct frame_builder *builder, uint64_t bytes) {
	builder->record->frame.uploaded_bytes += bytes;
}

void builder_texture(struct frame_builder *builder, struct texture texture) {
	(void)array_append(&builder->record->textures, texture);
}

void builder_allocation(struct frame_builder *builder, enum resource kind, uint64_t bytes,
                        int64_t now) {
	record_add_allocation(builder->record, kind, bytes, now);
}
