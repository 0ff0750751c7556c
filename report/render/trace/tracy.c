#include "report/render/trace/tracy.h"

#include <dlfcn.h>
#include <stdio.h>

#include "util/clock.h"
#include "util/text.h"

/* Tracy has room for about 32,000 source locations. */
#define MAX_SOURCES 30000
#define CALIBRATION_PERIOD_NS NS_PER_S
#define MAX_TEXT 1000

#define LOAD(name) ((player->client.name = dlsym(handle, "___tracy_" #name)) != NULL)

const char *tracy_player_load(struct tracy_player *player, const char *library) {
	*player = (struct tracy_player){0};
	void *handle = dlopen(library, RTLD_NOW);
	bool whole = handle != NULL && LOAD(connected) && LOAD(alloc_srcloc_name) &&
	             LOAD(emit_gpu_new_context_serial) && LOAD(emit_gpu_context_name_serial) &&
	             LOAD(emit_gpu_zone_begin_alloc_serial) && LOAD(emit_gpu_zone_end_serial) &&
	             LOAD(emit_gpu_time_serial) && LOAD(emit_frame_mark) && LOAD(emit_plot) &&
	             (LOAD(emit_logString) || LOAD(emit_message));
	if (!whole) {
		return dlerror();
	}
	/* Older clients do without these two. */
	(void)LOAD(emit_gpu_calibration_serial);
	(void)LOAD(emit_plot_config);
	return NULL;
}

static const char *plot_name(struct tracy_player *player, const struct track *track) {
	char name[64];
	snprintf(name, sizeof(name), "%s%s", track->name,
	         track->kind == TRACK_TIME_COUNTER ? " (ms)" : "");
	const char *kept = intern(&player->plots, name, strlen(name), SIZE_MAX);
	return kept != NULL ? kept : "counter";
}

/* Makes the text printable and short enough, in `out`. */
static size_t clean(struct buffer *out, const char *text) {
	buffer_clear(out);
	text_add_printable(out, text != NULL ? text : "");
	return text_clip(buffer_text(out), out->count, MAX_TEXT);
}

static void add_track(void *data, const struct track *track, const char *program) {
	(void)program;
	struct tracy_player *player = data;
	const struct tracy_client *client = &player->client;
	if (track->kind >= TRACK_TIME_COUNTER && client->emit_plot_config != NULL) {
		client->emit_plot_config(plot_name(player, track),
		                         track->kind == TRACK_BYTE_COUNTER ? TRACY_PLOT_MEMORY
		                                                           : TRACY_PLOT_NUMBER,
		                         true, true, 0);
	}
	if (track->kind != TRACK_GPU ||
	    (player->contexts_left_out = player->context_count == TRACY_MAX_CONTEXTS)) {
		return;
	}
	uint8_t id = (uint8_t)player->context_count++;
	int64_t now = clock_now();
	SCOPED struct buffer name = {0};
	size_t length = clean(&name, track->name);
	player->contexts[id] = (struct tracy_context){.track = track->id, .calibrated_ns = now};
	client->emit_gpu_new_context_serial((struct tracy_new_context){
	    now - player->origin_ns, 1, id,
	    client->emit_gpu_calibration_serial != NULL ? TRACY_CONTEXT_CALIBRATED : 0,
	    TRACY_CONTEXT_OPENGL});
	client->emit_gpu_context_name_serial(
	    (struct tracy_context_name){id, buffer_text(&name), (uint16_t)length});
}

static int context_of(const struct tracy_player *player, const struct track *track) {
	int id = player->context_count - 1;
	while (id >= 0 && player->contexts[id].track != track->id) {
		id--;
	}
	return id;
}

/* Tracy shows no details of a GPU zone, so the name carries what the call was. Frame numbers stay
 * out of it, because each distinct name uses up a source location. */
static uint64_t make_source(struct tracy_player *player, const struct trace_slice *slice) {
	const char *const *keys =
	    slice->event != NULL ? slice->event->keys : (const char *[KEY_COUNT]){0};
	const char *what = keys[KEY_LABEL] != NULL ? keys[KEY_LABEL] : keys[KEY_PROGRAM];
	const char *texts[3] = {slice->source.file, slice->source.function != NULL
	                                                ? slice->source.function
	                                                : keys[KEY_SITE]};
	SCOPED struct buffer name = {0};
	SCOPED struct buffer key = {0};
	buffer_printf(&name, "%s%s%s", slice->kind == SLICE_FRAME ? "Frame" : slice->name,
	              what != NULL ? " " : "", what != NULL ? what : "");
	texts[2] = buffer_text(&name);
	buffer_printf(&key, "%s\n%s\n%s\n%d", texts[0] != NULL ? texts[0] : "",
	              texts[1] != NULL ? texts[1] : "", texts[2], slice->source.line);
	const char *known = intern(&player->sources, buffer_text(&key), key.count, SIZE_MAX);
	bool fits = known != NULL && intern_index(known) < MAX_SOURCES;
	struct buffer parts[3] = {{0}};
	size_t lengths[3];
	for (int i = 0; i < 3; i++) {
		lengths[i] = clean(&parts[i], fits ? texts[i] : i == 2 ? slice->category : NULL);
	}
	uint64_t source = player->client.alloc_srcloc_name(
	    fits ? (uint32_t)slice->source.line : 0, buffer_text(&parts[0]), lengths[0],
	    buffer_text(&parts[1]), lengths[1], buffer_text(&parts[2]), lengths[2], 0);
	for (int i = 0; i < 3; i++) {
		array_finish(&parts[i]);
	}
	return source;
}

static void calibrate(struct tracy_player *player, uint8_t id) {
	int64_t now = clock_now();
	int64_t passed = now - player->contexts[id].calibrated_ns;
	if (passed >= CALIBRATION_PERIOD_NS && player->client.emit_gpu_calibration_serial != NULL) {
		player->client.emit_gpu_calibration_serial(
		    (struct tracy_calibration){now - player->origin_ns, passed, id});
		player->contexts[id].calibrated_ns = now;
	}
}

static void send_message(struct tracy_player *player, const struct trace_slice *slice) {
	SCOPED struct buffer text = {0};
	SCOPED struct buffer safe = {0};
	buffer_printf(&text, "%s %s", slice->category, slice->name);
	for (size_t i = 0; i < slice->argument_count; i++) {
		const struct argument *argument = &slice->arguments[i];
		buffer_printf(&text, ", %s ", argument->name);
		if (argument->text != NULL) {
			buffer_add_text(&text, argument->text);
		} else {
			buffer_add_uint(&text, argument->number);
		}
	}
	size_t length = clean(&safe, buffer_text(&text));
	if (player->client.emit_logString != NULL) {
		player->client.emit_logString(TRACY_SEVERITY_INFO, 0, 0, length, buffer_text(&safe));
	} else {
		player->client.emit_message(buffer_text(&safe), length, 0);
	}
}

/* Each query is resolved at once, so its 16-bit number is free long before it comes round. */
static void begin_slice(void *data, const struct track *track, const struct trace_slice *slice) {
	struct tracy_player *player = data;
	int id = context_of(player, track);
	if (slice->kind == SLICE_INSTANT) {
		send_message(player, slice);
	} else if (track->kind == TRACK_CPU && slice->kind == SLICE_FRAME) {
		player->client.emit_frame_mark(NULL);
	} else if (id >= 0) {
		if (slice->kind == SLICE_FRAME) {
			calibrate(player, (uint8_t)id);
		}
		uint16_t query = player->contexts[id].next_query++;
		player->client.emit_gpu_zone_begin_alloc_serial(
		    (struct tracy_zone_begin){make_source(player, slice), query, (uint8_t)id});
		player->client.emit_gpu_time_serial(
		    (struct tracy_time){slice->start_ns, query, (uint8_t)id});
	}
}

static void end_slice(void *data, const struct track *track, int64_t ns) {
	struct tracy_player *player = data;
	int id = context_of(player, track);
	if (id >= 0) {
		uint16_t query = player->contexts[id].next_query++;
		player->client.emit_gpu_zone_end_serial((struct tracy_zone_end){query, (uint8_t)id});
		player->client.emit_gpu_time_serial((struct tracy_time){ns, query, (uint8_t)id});
	}
}

static void add_counter(void *data, const struct track *track, int64_t ns, double value) {
	(void)ns;
	struct tracy_player *player = data;
	player->client.emit_plot(plot_name(player, track), value);
}

const struct trace_sink tracy_sink = {add_track, begin_slice, end_slice, add_counter, true};
