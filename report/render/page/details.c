#include "report/render/page/details.h"

#include "report/format/fields.h"
#include "report/format/json/value.h"
#include "report/render/page/costs.h"
#include "report/render/page/page.h"
#include "util/number.h"

#define EVENT_BYTES 19
#define FRAME_BYTES 170
#define KIND_BYTES 40
#define ITEMS_WITH_A_WORST_FRAME 30

enum request { REQUEST_NONE, REQUEST_SPREAD, REQUEST_NEEDED };

struct chooser {
	struct details *details;
	const struct summary *whole;
	ARRAY(const struct brief *) sorted; /* by number */
	size_t left;                        /* frames */
};

static void need_frame(struct chooser *chooser, uint64_t number) {
	const struct brief *wanted = &(struct brief){.number = number};
	const struct brief **at = array_find(&chooser->sorted, &wanted, briefs_by_number);
	const struct brief **end = chooser->sorted.items + chooser->sorted.count;
	while (at != NULL && at > chooser->sorted.items && at[-1]->number == number) {
		at--;
	}
	for (; at != NULL && chooser->left > 0 && at < end && (*at)->number == number; at++) {
		uint8_t *request = &chooser->details->requests[*at - chooser->whole->briefs.items];
		chooser->left -= *request == REQUEST_NONE;
		*request = REQUEST_NEEDED;
	}
}

static void need_worst_frame(struct chooser *chooser, const struct summary *summary, enum key key,
                             size_t place) {
	const struct ranking *ranking = &summary->rankings[key];
	const struct rank_item *item =
	    place < ranking->items.count ? &ranking->items.items[place] : NULL;
	const struct peak *peak =
	    item != NULL && item->kind != ITEM_MERGED
	        ? peaks_find(&summary->peaks, key, item->kind == ITEM_NAMED ? item->name : NULL)
	        : NULL;
	if (peak != NULL) {
		need_frame(chooser, peak->frame);
	}
}

/* Those that a link leads to take up to half of the room. */
static void choose_frames(struct details *details, const struct view *view,
                          const struct chart *chart, size_t frames) {
	const struct summary *whole = view_whole(view);
	struct chooser chooser = {details, whole, .left = frames / 2};
	ARRAY_EACH (brief, &whole->briefs) {
		array_add(&chooser.sorted, brief);
	}
	array_sort(&chooser.sorted, briefs_by_number);
	for (size_t place = 0; place < MOST_LISTED_HITCHES; place++) {
		if (place < view->summary->pacing.hitches.count) {
			need_frame(&chooser, view->summary->pacing.hitches.items[place].row->number);
		}
		for (int key = 0; place < ITEMS_WITH_A_WORST_FRAME && key < KEY_COUNT; key++) {
			need_worst_frame(&chooser, view->summary, key, place);
		}
	}
	array_finish(&chooser.sorted);
	size_t bars = chart->bars.count;
	size_t spread = frames - (frames / 2 - chooser.left);
	details->room_for_spread = details->room / frames * spread;
	spread = whole->briefs.count <= frames || bars < spread ? bars : spread;
	for (size_t i = 0; i < spread; i++) {
		uint8_t *request = &details->requests[chart->bars.items[i * bars / spread].row];
		*request = *request == REQUEST_NONE ? REQUEST_SPREAD : *request;
	}
}

void details_init(struct details *details, const struct view *view, struct page_texts *texts,
                  const struct chart *chart, size_t room) {
	const struct summary *whole = view_whole(view);
	size_t frame_bytes = FRAME_BYTES + (size_t)(EVENT_BYTES * whole->events / whole->briefs.count);
	*details = (struct details){texts,
	                            json_array(),
	                            json_array(),
	                            json_object(),
	                            xcalloc(whole->briefs.count, 1),
	                            &view->summary->busy,
	                            .row_count = whole->briefs.count,
	                            .room = room,
	                            .most_events = room / 4 / (EVENT_BYTES + KIND_BYTES) + 1};
	choose_frames(details, view, chart, room / frame_bytes + 2);
}

static json_t *fields_to_json(const struct object_type *type) {
	json_t *list = json_array();
	EACH_FIELD (field, type) {
		if (!(field->traits & NOT_IN_PAGE)) {
			const char *kind = field_is_text(field)   ? "text"
			                   : field_is_time(field) ? "time"
			                                          : "count";
			json_append(list, "{ss ss sI}", "name", field->name, "kind", kind, "absent",
			            (json_int_t)field->fallback);
		}
	}
	return list;
}

/* Adds a number for each entry of fields_to_json(); a text is its id. */
static json_t *push_fields(struct details *details, json_t *list, const struct object_type *type,
                           const void *object) {
	char room[FIELD_TEXT_SIZE];
	EACH_FIELD (field, type) {
		if (!(field->traits & NOT_IN_PAGE)) {
			push_integer(list, field_is_text(field)
			                       ? page_text_id(details->texts, field_text(field, object, room))
			                       : field_get(field, object));
		}
	}
	return list;
}

/* A kind is a list: the category, whether it starts a pass, whether its time is an upper bound,
 * whether it has none, and the fields. */
static int64_t kind_of(struct details *details, const struct frame *frame,
                       const struct event *event) {
	json_auto_t *kind =
	    json_pack("[i i i i]", event->category, (event->flags & FLAG_PASS_BOUNDARY) != 0,
	              event_is_upper_bound(details->busy, frame, event),
	              event->untimed || frame->timing == TIMING_NONE);
	SCOPED char *key = json_dumps(push_fields(details, kind, &event_type, event), JSON_COMPACT);
	json_t *id = json_object_get(details->kind_ids, key);
	size_t place = id != NULL ? (size_t)json_integer_value(id) : json_array_size(details->kinds);
	if (id == NULL && key != NULL) {
		json_object_set_new(details->kind_ids, key, json_count(place));
		json_array_append_new(details->kinds, page_freeze(json_incref(kind)));
		details->bytes += strlen(key) + 1;
	}
	return (int64_t)place;
}

/* A flat list: in nanoseconds the gap before the event and its work, and its kind. The first
 * gap begins with the frame. */
static json_t *events_to_json(struct details *details, const struct frame *frame) {
	json_t *list = json_array();
	int64_t now = frame->start_ns;
	for (size_t i = 0; i < frame->event_count && i < details->most_events; i++) {
		const struct event *event = &frame->events[i];
		int64_t work_ns = (int64_t)least(event_work_ns(details->busy, frame, event), 0x1p62);
		push_integer(list, max64(event->start_ns - now, 0));
		push_integer(list, work_ns);
		push_integer(list, kind_of(details, frame, event));
		now = add_ns(max64(event->start_ns, now), work_ns);
	}
	return list;
}

/* For each: its name, its time, and the start and length of its longest call. */
static json_t *stalls_to_json(struct details *details, const struct frame *frame) {
	json_t *list = json_array();
	for (size_t i = 0; i < frame->stall_count; i++) {
		const struct stall *stall = &frame->stalls[i];
		json_append(list, "[I I I I]", (json_int_t)page_text_id(details->texts, stall->name),
		            (json_int_t)stall->duration_ns,
		            (json_int_t)max64(stall->start_ns - frame->start_ns, 0),
		            (json_int_t)stall->longest_ns);
	}
	return list;
}

void details_add(struct details *details, const struct frame *frame) {
	size_t row = details->row++;
	enum request request = row < details->row_count ? details->requests[row] : REQUEST_NONE;
	/* The sizes were guesses, so the frames that are only spread must keep to their part. */
	size_t due = details->room - details->room_for_spread / 10 * 9 +
	             details->room_for_spread / 10 * 9 / details->row_count * row;
	size_t limit = request == REQUEST_NEEDED ? details->room + details->room / 10 : due;
	if (request == REQUEST_NONE || details->bytes > limit) {
		return;
	}
	const struct usage *usage = &frame->usage;
	size_t text_bytes = details->texts->bytes;
	json_t *json = json_pack(
	    "{so sI sI so so so so s[I I I]}", "frame", json_count(frame->number), "ns",
	    (json_int_t)frame->frame_ns, "swapNs", (json_int_t)frame->swap_ns, "eventCount",
	    json_count(frame->event_count), "events", events_to_json(details, frame), "stalls",
	    stalls_to_json(details, frame), "fields",
	    push_fields(details, json_array(), &frame_type, frame), "thread",
	    (json_int_t)usage->running_ns, (json_int_t)usage->asleep_ns, (json_int_t)usage->waiting_ns);
	json = page_freeze(json);
	details->bytes += page_size_of(json) + details->texts->bytes - text_bytes;
	json_array_append_new(details->frames, json);
}

json_t *details_to_json(const struct details *details) {
	return json_pack("{sO sO so so}", "details", details->frames, "kinds", details->kinds,
	                 "eventFields", fields_to_json(&event_type), "frameFields",
	                 fields_to_json(&frame_type));
}

void details_finish(struct details *details) {
	json_decref(details->frames);
	json_decref(details->kinds);
	json_decref(details->kind_ids);
	free(details->requests);
}
