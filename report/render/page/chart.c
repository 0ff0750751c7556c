#include "report/render/page/chart.h"

#include <math.h>

#include "report/compare/likeness.h"
#include "report/format/json/value.h"
#include "report/render/page/columns.h"
#include "report/render/png.h"
#include "util/number.h"

#define MOST_MEMORY_SAMPLES 2000

static int64_t height_of(const struct brief *row) {
	return max64(wide(row->frame_ns), brief_gpu_ns(row));
}

static void add_row(struct bar *bar, const struct brief *row) {
	bar->first = row->number < bar->first ? row->number : bar->first;
	bar->last = row->number > bar->last ? row->number : bar->last;
	bar->frames += row->frames;
	bar->hitches += row->hitch;
	if (row->paced) {
		bar->slowest_ns = max64(bar->slowest_ns, wide(row->frame_ns));
		bar->paced_frames += row->frames;
		bar->paced_ns += row->frames * (double)wide(row->frame_ns);
	}
	for (int category = 0; row->timed && category < CATEGORY_COUNT; category++) {
		bar->category_ns[category] += row->frames * (double)wide(row->category_ns[category]);
	}
	bar->gpu_ns += row->timed ? row->frames * (double)brief_gpu_ns(row) : 0;
	bar->timed_frames += row->timed ? row->frames : 0;
}

void chart_init(struct chart *chart, const struct view *view, size_t most_bars) {
	const struct brief_list *all = &view_whole(view)->briefs;
	const struct brief_list *own = &view->summary->briefs;
	size_t next = 0; /* in `own`, which has some of the same rows in the same order */
	int64_t tallest_ns = 0;
	*chart = (struct chart){.stride = (all->count + most_bars - 1) / most_bars};
	for (size_t i = 0; i < all->count; i++) {
		bool counts = next < own->count && own->items[next].number == all->items[i].number;
		const struct brief *row = counts ? &own->items[next++] : &all->items[i];
		if (i % chart->stride == 0) {
			array_add(&chart->bars, ((struct bar){.first = UINT64_MAX, .slowest_ns = NO_TIME}));
			tallest_ns = -1;
		}
		struct bar *bar = &chart->bars.items[chart->bars.count - 1];
		if (row->hitch ? bar->hitches == 0 || height_of(row) > tallest_ns
		               : bar->hitches == 0 && height_of(row) > tallest_ns) {
			tallest_ns = height_of(row);
			bar->row = i;
			bar->number = row->number;
			bar->bound = row->bound;
			bar->counts = counts;
		}
		add_row(bar, row);
	}
}

void chart_finish(struct chart *chart) {
	array_finish(&chart->bars);
}

static int64_t microseconds(double ns, double frames) {
	return llround(least(ns / most(frames, 1), 0x1p62) / NS_PER_US);
}

json_t *chart_to_json(const struct chart *chart) {
	static const char *const names[] = {
	    "gap",   "before", "after",       "slowest", "faster", "frames",  "pacedFrames", "hitches",
	    "bound", "counts", "timedFrames", "compute", "render", "barrier", "other"};
	enum { FIRST_CATEGORY = LENGTH(names) - CATEGORY_COUNT };
	struct column columns[LENGTH(names)] = {0};
	uint64_t number = 0;
	ARRAY_EACH (bar, &chart->bars) {
		bool is_paced = bar->slowest_ns != NO_TIME;
		int64_t slowest = is_paced ? microseconds((double)bar->slowest_ns, 1) : -1;
		const int64_t values[FIRST_CATEGORY] = {
		    (int64_t)(bar->number - number),
		    (int64_t)(bar->number - bar->first),
		    (int64_t)(bar->last - bar->number),
		    slowest,
		    is_paced ? slowest - microseconds(bar->paced_ns, bar->paced_frames) : 0,
		    (int64_t)bar->frames,
		    (int64_t)bar->paced_frames,
		    bar->hitches,
		    bar->bound,
		    bar->counts,
		    (int64_t)bar->timed_frames};
		for (size_t i = 0; i < LENGTH(names); i++) {
			array_add(&columns[i],
			          i < FIRST_CATEGORY
			              ? values[i]
			              : microseconds(bar->category_ns[i - FIRST_CATEGORY], bar->timed_frames));
		}
		number = bar->number;
	}
	json_t *json = json_pack("{so}", "count", json_count(chart->bars.count));
	for (size_t i = 0; i < LENGTH(names); i++) {
		json_object_set_new(json, names[i], column_take(&columns[i]));
		array_finish(&columns[i]);
	}
	return json;
}

json_t *memory_to_json(const struct summary *summary) {
	json_t *list = json_array();
	for (size_t i = 0; i < summary->memory.count;
	     i += summary->memory.count / MOST_MEMORY_SAMPLES + 1) {
		const struct memory_sample *sample = &summary->memory.items[i];
		json_append(list, "[o o o]", json_count(sample->frame),
		            json_count(sample->memory.gpu_bytes),
		            json_count(sample->memory.resident_bytes));
	}
	return list;
}

/* A PNG is hardly ever larger than the picture that it is made from. */
json_t *pictures_to_json(const struct summary *summary, size_t room) {
	json_t *list = json_array();
	size_t bytes = 0;
	ARRAY_EACH (step, &summary->steps.done) {
		bytes += strlen(or_empty(step->facts.picture));
	}
	size_t seen = 0;
	ARRAY_EACH (step, &summary->steps.done) {
		SCOPED_BY(picture_finish) struct picture picture = {0};
		struct buffer url = {0};
		if (step->facts.picture != NULL && seen++ % (bytes / room + 1) == 0 &&
		    strlen(step->facts.picture) < room && picture_init(&picture, &step->facts)) {
			png_add_url(&url, picture.bytes.items, picture.width, (int32_t)picture.height);
			json_append(list, "{so so}", "frame", json_count(step->frame), "url",
			            json_take_text(&url));
		}
	}
	return list;
}
