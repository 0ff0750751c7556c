#include <inttypes.h>
#include <xkbcommon/xkbcommon.h>

#include "cli/replay/demo_file.h"
#include "util/path.h"
#include "util/text.h"

void key_add_name(struct buffer *out, uint32_t symbol) {
	char name[64] = "";
	xkb_keysym_get_name(symbol, name, sizeof(name));
	buffer_add_text(out, name);
}

/* Where a key is released first thing in the next frame, one line says both. */
static const struct demo_line *release_of(const struct demo_line *line,
                                          const struct demo_line *end) {
	const struct demo_line *next = line;
	while (line->action == DEMO_DOWN && next < end && next->frame == line->frame) {
		next++;
		if (next < end && next->frame == line->frame && next->action == DEMO_UP &&
		    next->x == line->x) {
			return NULL;
		}
	}
	return next < end && next->frame == line->frame + 1 && next->action == DEMO_UP &&
	               next->x == line->x
	           ? next
	           : NULL;
}

static void add_operands(struct buffer *out, const struct demo_script *script,
                         const struct demo_line *line) {
	if (line->action == DEMO_DOWN || line->action == DEMO_UP) {
		key_add_name(out, (uint32_t)line->x);
	} else if (line->action == DEMO_MARK) {
		buffer_printf(out, "%.*s", MARK_SIZE - 1,
		              script->marks[(uint32_t)line->x % DEMO_MAX_MARKS]);
	} else if (line->action == DEMO_MOVE || line->action == DEMO_LOOK) {
		buffer_printf(out, "%d %d", line->x, line->y);
	} else {
		buffer_printf(out, "%d", line->x);
	}
}

/* The program could write to the script, so no number in it is trusted as an index. */
void demo_write(FILE *out, const struct demo *demo, const struct demo_script *script,
                const char *program) {
	SCOPED struct buffer name = {0};
	text_add_printable(&name, path_name(program));
	fprintf(out, "# A glprof demo of %s. A numbered line takes effect after that many swaps.\n",
	        buffer_text(&name));
	fprintf(out, "fps %.10g\nseed %" PRIu64 "\n", demo->fps, demo->seed);
	if (script->screen_width != 0) {
		fprintf(out, "screen %u %u\n", script->screen_width, script->screen_height);
	}
	fprintf(out, "patience %d\n", RECORDED_PATIENCE_S);
	const struct demo_line *end = script->lines + min64(script->count, DEMO_MAX_LINES);
	const struct demo_line *implied = NULL;
	for (const struct demo_line *line = script->lines; line < end; line++) {
		if (line == implied) {
			continue;
		}
		SCOPED struct buffer operands = {0};
		const struct demo_line *release = release_of(line, end);
		implied = release != NULL ? release : implied;
		add_operands(&operands, script, line);
		fprintf(out, "%u %s %s\n", line->frame,
		        release != NULL ? "key" : demo_action_names[line->action % DEMO_ACTION_COUNT],
		        buffer_text(&operands));
	}
	fprintf(out, "%u end\n", script->frames);
}
