#include "preload/experiment/snapshot.h"

#include "preload/experiment/pictures.h"
#include "util/clock.h"
#include "util/hash.h"
#include "util/scope.h"

#define SMALL_SIDE 128
#define MOST_SAMPLES_A_SIDE 8 /* of one of its pixels */
#define DIGEST_BITS 48        /* so that it is exact as a JSON number */
#define BLOCK_PIXELS 16
#define OPAQUE 0xff000000U

/* Small pictures stay in memory, so they thin out: about a hundred in an hour. */
#define FEWEST_STEPS_APART 60
#define THINNING 16

static struct {
	pthread_mutex_t lock;
	/* It is never freed: freeing a large block changes how glibc trims the program's heap. */
	struct buffer pixels;
	int64_t next_small;
} state = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* The mean colour of that cell of a grid of `scale` by `scale` pixels, counted from the top. */
static void add_cell(struct buffer *out, struct picture_header full, const uint32_t *pixels,
                     uint32_t scale, uint32_t column, uint32_t row) {
	uint32_t stride = (scale + MOST_SAMPLES_A_SIDE - 1) / MOST_SAMPLES_A_SIDE;
	uint32_t sums[3] = {0};
	uint32_t count = 0;
	for (uint32_t y = row * scale; y < (row + 1) * scale; y += stride) {
		const uint32_t *from = pixels + (size_t)(full.height - 1 - y) * full.width + column * scale;
		for (uint32_t x = 0; x < scale; x += stride, count++) {
			sums[0] += from[x] & 0xff;
			sums[1] += from[x] >> 8 & 0xff;
			sums[2] += from[x] >> 16 & 0xff;
		}
	}
	count = count > 0 ? count : 1;
	text_add_base64(out, (uint8_t[]){sums[0] / count, sums[1] / count, sums[2] / count}, 3);
}

static void keep_small(struct names *names, struct picture_header full, const uint32_t *pixels,
                       struct step_facts *facts) {
	SCOPED struct buffer text = {0};
	uint32_t scale = (uint32_t)(max64(full.width, full.height) + SMALL_SIDE - 1) / SMALL_SIDE;
	for (uint32_t row = 0; row < full.height / scale; row++) {
		for (uint32_t column = 0; column < full.width / scale; column++) {
			add_cell(&text, full, pixels, scale, column, row);
		}
	}
	buffer_text(&text);
	facts->picture = text.count > 0 && !text.failed ? names_keep_long(names, text.items) : NULL;
	facts->picture_width = facts->picture != NULL ? full.width / scale : 0;
}

/* Nobody sees a window's alpha, and programs leave it undefined. Blocks of a fixed length let the
 * compiler use vectors. */
static void make_opaque(uint32_t *pixels, size_t count) {
	size_t done = 0;
	for (; done + BLOCK_PIXELS <= count; done += BLOCK_PIXELS) {
		for (size_t i = 0; i < BLOCK_PIXELS; i++) {
			pixels[done + i] |= OPAQUE;
		}
	}
	for (; done < count; done++) {
		pixels[done] |= OPAQUE;
	}
}

int64_t snapshot_take(struct context *context, struct step_facts *facts, bool is_last) {
	struct experiment_gl *gl = experiment_gl_of(context);
	if (gl == NULL || gl->Finish == NULL) {
		return 0;
	}
	gl->Finish();
	int64_t began = clock_now();
	HOLD_LOCK(&state.lock);
	buffer_clear(&state.pixels);
	picture_of_window(&state.pixels, gl);
	if (state.pixels.count == 0) {
		return 0;
	}
	struct picture_header *full = (void *)state.pixels.items;
	uint32_t *pixels = (void *)(full + 1);
	make_opaque(pixels, (size_t)full->width * full->height);
	facts->pixels = (XXH3_64bits(full, state.pixels.count) >> (64 - DIGEST_BITS)) | 1;
	if (is_last || facts->number >= state.next_small) {
		state.next_small = facts->number + max64(FEWEST_STEPS_APART, facts->number / THINNING);
		keep_small(&context->reporter->names, *full, pixels, facts);
	}
	return clock_now() - began;
}
