#include "cli/why/thumbnails.h"

#include <math.h>

#include "report/render/png.h"

#define FRAME_SIDE 480
#define HIGHLIGHT_SIDE 320
#define TEXTURE_SIDE 128
#define CHECK_SIDE 8

struct colour {
	float r, g, b;
};

/* The colour of one of an image's pixels. */
typedef struct colour brush(const struct readback *readback, size_t x, size_t y);

struct readback readback_parse(uint8_t *bytes, size_t size) {
	struct readback readback = {0};
	struct image image;
	for (size_t at = 0; size - at > sizeof(image.header); at += picture_size(image.header)) {
		memcpy(&image.header, bytes + at, sizeof(image.header));
		at += sizeof(image.header);
		image.pixels = bytes + at;
		if (image.header.width - 1 >= MAX_PICTURE_SIDE ||
		    image.header.height - 1 >= MAX_PICTURE_SIDE || picture_size(image.header) > size - at) {
			break;
		}
		struct image *sum = &readback.coverage;
		if (image.header.kind == PICTURE_COVERAGE && sum->pixels != NULL &&
		    memcmp(&sum->header, &image.header, sizeof(image.header)) == 0) {
			for (size_t i = 0; i < picture_size(image.header); i++) {
				sum->pixels[i] = (uint8_t)min64(sum->pixels[i] + image.pixels[i], UINT8_MAX);
			}
		} else {
			*(image.header.kind == PICTURE_COVERAGE ? sum
			  : image.header.kind == PICTURE_FRAME  ? &readback.frame
			                                        : &readback.texture) = image;
		}
	}
	return readback;
}

double readback_covered(const struct readback *readback) {
	size_t size = picture_size(readback->coverage.header);
	size_t covered = 0;
	for (size_t i = 0; i < size; i++) {
		covered += readback->coverage.pixels[i] > 0;
	}
	return size > 0 ? (double)covered / (double)size : 0;
}

static struct colour mix(struct colour a, struct colour b, float share) {
	return (struct colour){a.r + (b.r - a.r) * share, a.g + (b.g - a.g) * share,
	                       a.b + (b.b - a.b) * share};
}

static struct colour frame_brush(const struct readback *readback, size_t x, size_t y) {
	const uint8_t *pixel = readback->frame.pixels + 4 * (y * readback->frame.header.width + x);
	return (struct colour){pixel[0], pixel[1], pixel[2]};
}

/* A chequered ground shows through where it is clear. */
static struct colour texture_brush(const struct readback *readback, size_t x, size_t y) {
	const struct image *image = &readback->texture;
	const uint8_t *pixel = image->pixels + 4 * (y * image->header.width + x);
	bool grey = image->header.kind == PICTURE_GREY;
	size_t side = image->header.width / CHECK_SIDE + (image->header.width < CHECK_SIDE);
	float ground = (x / side + y / side) % 2 ? 96 : 128;
	return mix((struct colour){ground, ground, ground},
	           (struct colour){pixel[0], pixel[!grey], pixel[grey ? 0 : 2]},
	           (float)pixel[3] / UINT8_MAX);
}

static uint8_t layers_at(const struct readback *readback, size_t x, size_t y) {
	return readback->coverage.pixels[y * readback->coverage.header.width + x];
}

/* The window shows through only if the target has its shape. */
static struct colour highlight_brush(const struct readback *readback, size_t x, size_t y) {
	struct picture_header frame = readback->frame.header;
	struct picture_header target = readback->coverage.header;
	float grey = 24;
	if (readback->frame.pixels != NULL &&
	    fabs((double)frame.width * target.height / frame.height / target.width - 1) < 0.03) {
		struct colour behind =
		    frame_brush(readback, x * frame.width / target.width, y * frame.height / target.height);
		grey = 12 * sqrtf(0.3F * behind.r + 0.6F * behind.g + 0.1F * behind.b);
	}
	uint8_t layers = layers_at(readback, x, y);
	return mix((struct colour){grey, grey, grey}, (struct colour){255, 128, 0},
	           layers > 0 ? 1 - 0.5F / sqrtf(layers) : 0);
}

/* The page has the same scale: 0, 1, 2, up to 4, up to 8, up to 16, and more. */
static struct colour overdraw_brush(const struct readback *readback, size_t x, size_t y) {
	static const struct colour scale[] = {{0, 0, 4},      {50, 10, 94},   {120, 28, 109},
	                                      {188, 55, 84},  {237, 105, 37}, {251, 182, 26},
	                                      {252, 255, 164}};
	size_t step = 0;
	while (step + 1 < LENGTH(scale) && layers_at(readback, x, y) > (1 << step) / 2) {
		step++;
	}
	return scale[step];
}

/* Shrinks it by a whole factor, taking the mean of each square. */
static char *paint(const struct readback *readback, const struct image *image, brush *colour_at,
                   size_t side) {
	size_t width = image->header.width;
	size_t height = image->header.height;
	if (image->pixels == NULL) {
		return NULL;
	}
	size_t step = ((width > height ? width : height) + side - 1) / side;
	size_t columns = (width + step - 1) / step;
	size_t rows = (height + step - 1) / step;
	SCOPED uint8_t *pixels = xcalloc(columns * rows, 3);
	for (size_t i = 0; i < columns * rows; i++) {
		size_t left = i % columns * step;
		size_t bottom = i / columns * step;
		struct colour mean = {0};
		float count = 0;
		for (size_t y = bottom; y < bottom + step && y < height; y++) {
			for (size_t x = left; x < left + step && x < width; x++) {
				mean = mix(mean, colour_at(readback, x, y), 1 / ++count);
			}
		}
		memcpy(
		    pixels + 3 * i,
		    (uint8_t[]){(uint8_t)lrintf(mean.r), (uint8_t)lrintf(mean.g), (uint8_t)lrintf(mean.b)},
		    3);
	}
	struct buffer url = {0};
	png_add_url(&url, pixels, (uint32_t)columns, -(int32_t)rows);
	return url.items;
}

char *thumbnail_of_frame(const struct readback *readback) {
	return paint(readback, &readback->frame, frame_brush, FRAME_SIDE);
}

char *thumbnail_of_texture(const struct readback *readback) {
	return paint(readback, &readback->texture, texture_brush, TEXTURE_SIDE);
}

char *thumbnail_of_highlight(const struct readback *readback) {
	return paint(readback, &readback->coverage, highlight_brush, HIGHLIGHT_SIDE);
}

char *thumbnail_of_overdraw(const struct readback *readback) {
	return paint(readback, &readback->coverage, overdraw_brush, FRAME_SIDE);
}
