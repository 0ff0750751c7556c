#include "report/render/page.h"

#include "report/json/value.h"
#include "report/render/summary.h"
#include "util/text.h"

/* Together these keep a page under 10 MB. */
#define MAX_CHART_FRAMES 100000
#define MAX_EVENTS 60000
#define MAX_DETAILED_FRAMES 3000
#define MAX_MEMORY_SAMPLES 2000
#define MAX_STRING_BYTES 200
#define DATA_MARK "\"@DATA@\""

__asm__(".pushsection .rodata\npage_template: .incbin \"" PAGE_TEMPLATE "\"\n.byte 0\n.popsection");
extern const char page_template[] __attribute__((visibility("hidden")));

/* Outside its strings JSON has no '<', and inside them an escape keeps it from ending the script.
 */
static int write_inert(const char *text, size_t size, void *out) {
	for (const char *angle; (angle = memchr(text, '<', size)) != NULL;
	     size -= (size_t)(angle + 1 - text), text = angle + 1) {
		fwrite(text, 1, (size_t)(angle - text), out);
		fputs("\\u003c", out);
	}
	return fwrite(text, 1, size, out) == size ? 0 : -1;
}

bool page_print(FILE *out, json_t *data) {
	const char *mark = strstr(page_template, DATA_MARK);
	fwrite(page_template, 1, (size_t)(mark - page_template), out);
	bool written = data != NULL && json_dump_callback(data, write_inert, out,
	                                                  JSON_COMPACT | JSON_REAL_PRECISION(15)) == 0;
	fputs(mark + strlen(DATA_MARK), out);
	json_decref(data);
	return written;
}

static void push(json_t *list, int64_t value) {
	json_array_append_new(list, json_integer(value));
}

/* Where there are too many frames, the slowest of each stretch stands for it. */
static size_t slowest_row(const struct summary *summary, size_t first, size_t stride) {
	const struct frame_row *rows = summary->rows.items;
	size_t slowest = first;
	for (size_t i = first; i < first + stride && i < summary->rows.count; i++) {
		slowest = max64(rows[i].frame_ns, rows[i].gpu_ns) >
		                  max64(rows[slowest].frame_ns, rows[slowest].gpu_ns)
		              ? i
		              : slowest;
	}
	return slowest;
}

/* A flat list of microseconds: row, frame number less row, frame time (-1 if it sets no pace), the
 * four categories (-1 without GPU times), and whether it is a hitch. */
static json_t *chart_to_json(const struct summary *summary, size_t stride) {
	json_t *list = json_array();
	for (size_t first = 0; first < summary->rows.count; first += stride) {
		size_t index = slowest_row(summary, first, stride);
		const struct frame_row *row = &summary->rows.items[index];
		push(list, (int64_t)(index - first));
		push(list, (int64_t)(row->number - index));
		push(list, row->paced ? row->frame_ns / NS_PER_US : -1);
		for (int category = 0; category < CATEGORY_COUNT; category++) {
			push(list, row->timed ? (row->category_ns[category] + NS_PER_US / 2) / NS_PER_US : -1);
		}
		push(list, row->hitch);
	}
	return list;
}

static json_t *memory_to_json(const struct summary *summary) {
	json_t *list = json_array();
	for (size_t i = 0; i < summary->memory.count;
	     i += summary->memory.count / MAX_MEMORY_SAMPLES + 1) {
		const struct memory_sample *sample = &summary->memory.items[i];
		json_array_append_new(list, json_pack("[o I I]", json_rounded(to_ms(sample->at_ns) / 1000),
		                                      (json_int_t)sample->memory.gpu_bytes,
		                                      (json_int_t)sample->memory.resident_bytes));
	}
	return list;
}

/* The worst hitches take up to half of the room, and evenly spread frames the rest. */
static void choose_details(struct page_run *run, const struct summary *summary, size_t stride,
                           int runs) {
	size_t events_each = (size_t)(summary->events / summary->rows.count) + 1;
	size_t room = (size_t)max64(
	    min64(MAX_EVENTS / runs / (int64_t)events_each, MAX_DETAILED_FRAMES / runs), 2);
	run->most_events = (size_t)max64(MAX_EVENTS / runs / 4, 1);
	for (size_t i = 0, most = room / 2;
	     summary->rows.count > room && i < summary->pacing.hitches.count && i < most; i++, room--) {
		run->detailed[summary->pacing.hitches.items[i].row - summary->rows.items] = true;
	}
	size_t bars = (summary->rows.count + stride - 1) / stride;
	size_t step = (bars + room - 1) / room;
	for (size_t bar = step / 2; bar < bars; bar += step) {
		run->detailed[slowest_row(summary, bar * stride, stride)] = true;
	}
}

bool page_run_begin(struct page_run *run, const struct view *view, int runs_on_page) {
	const struct summary *summary = view->summary;
	size_t most_frames = (size_t)max64(MAX_CHART_FRAMES / runs_on_page, 1);
	size_t stride = (summary->rows.count + most_frames - 1) / most_frames;
	json_t *tables = json_object();
	json_t *sizes = json_object();
	for (int key = 0; key < KEY_COUNT; key++) {
		json_object_set_new(tables, key_names[key], ranking_to_json(view, key));
		json_object_set_new(sizes, key_names[key],
		                    json_integer((json_int_t)summary->rankings[key].items.count));
	}
	*run = (struct page_run){.strings = json_pack("[n]"),
	                         .string_ids = json_object(),
	                         .details = json_object(),
	                         .row_count = summary->rows.count,
	                         .skip = summary->skip};
	run->skip.ns += run->skip.ns > 0 ? summary->first_start_ns : 0;
	run->json = json_pack("{so so so sI so so sO sO}", "summary", summary_to_json(view), "tables",
	                      tables, "tableSizes", sizes, "stride", (json_int_t)stride, "chart",
	                      chart_to_json(summary, stride), "memory", memory_to_json(summary),
	                      "strings", run->strings, "details", run->details);
	run->detailed = calloc(summary->rows.count, sizeof(bool));
	if (run->detailed != NULL) {
		choose_details(run, summary, stride, runs_on_page);
	}
	return run->json != NULL && run->detailed != NULL;
}

static int64_t string_id(struct page_run *run, const char *text) {
	if (text == NULL) {
		return 0;
	}
	char clipped[MAX_STRING_BYTES + 1];
	snprintf(clipped, sizeof(clipped), "%.*s", (int)text_clip(text, strlen(text), MAX_STRING_BYTES),
	         text);
	json_t *id = json_object_get(run->string_ids, clipped);
	if (id == NULL) {
		id = json_integer((json_int_t)json_array_size(run->strings));
		json_array_append_new(run->strings, json_text(clipped));
		if (json_object_set_new_nocheck(run->string_ids, clipped, id) != 0) {
			return 0;
		}
	}
	return json_integer_value(id);
}

/* A flat list, in nanoseconds: the gap before the event, its duration, category, calls, vertices,
 * whether it starts a pass, and a string for each key up to the site. */
static json_t *events_to_json(struct page_run *run, const struct frame *frame) {
	json_t *list = json_array();
	int64_t now = frame->event_count > 0 ? frame->events[0].start_ns : 0;
	for (size_t i = 0; i < frame->event_count && i < run->most_events; i++) {
		const struct event *event = &frame->events[i];
		push(list, max64(event->start_ns - now, 0));
		push(list, event->duration_ns);
		push(list, event->category);
		push(list, event->calls);
		push(list, (int64_t)event->work.vertices);
		push(list, (event->flags & FLAG_PASS_BOUNDARY) != 0);
		for (int key = 0; key <= KEY_SITE; key++) {
			push(list, string_id(run, event->keys[key]));
		}
		now = max64(event->start_ns, now) + event->duration_ns;
	}
	return list;
}

void page_run_add(struct page_run *run, const struct frame *frame) {
	if (frame->number < run->skip.frames || frame->start_ns < run->skip.ns ||
	    run->row == run->row_count || !run->detailed[run->row++]) {
		return;
	}
	json_t *stalls = json_array();
	for (size_t i = 0; i < frame->stall_count; i++) {
		json_array_append_new(stalls,
		                      json_pack("[I I]", (json_int_t)string_id(run, frame->stalls[i].name),
		                                (json_int_t)frame->stalls[i].duration_ns));
	}
	char key[24];
	snprintf(key, sizeof(key), "%zu", run->row - 1);
	json_object_set_new(run->details, key,
	                    json_pack("{sI sI sI so so}", "frame", (json_int_t)frame->number, "frameNs",
	                              (json_int_t)frame->frame_ns, "eventCount",
	                              (json_int_t)frame->event_count, "events",
	                              events_to_json(run, frame), "stalls", stalls));
}

json_t *page_run_end(struct page_run *run) {
	json_decref(run->strings);
	json_decref(run->string_ids);
	json_decref(run->details);
	free(run->detailed);
	return run->json;
}
