#include "cli/why/painter.h"

#include <math.h>
#include <png.h>

#include "util/buffer.h"

#define FRAME_SIDE 480
#define HIGHLIGHT_SIDE 320
#define TEXTURE_SIDE 128
#define CHECK_SIDE 8

struct colour {
	float r, g, b;
};

/* The colour of one of a plate's pixels. */
typedef struct colour brush(const struct exposure *exposure, size_t x, size_t y);

struct exposure exposure_parse(uint8_t *bytes, size_t size) {
	struct exposure exposure = {0};
	struct plate plate;
	for (size_t at = 0; size - at > sizeof(plate.header); at += picture_size(plate.header)) {
		memcpy(&plate.header, bytes + at, sizeof(plate.header));
		at += sizeof(plate.header);
		plate.pixels = bytes + at;
		if (plate.header.width - 1 >= MAX_PICTURE_SIDE ||
		    plate.header.height - 1 >= MAX_PICTURE_SIDE || picture_size(plate.header) > size - at) {
			break;
		}
		struct plate *sum = &exposure.coverage;
		if (plate.header.kind == PICTURE_COVERAGE && sum->pixels != NULL &&
		    memcmp(&sum->header, &plate.header, sizeof(plate.header)) == 0) {
			for (size_t i = 0; i < picture_size(plate.header); i++) {
				sum->pixels[i] = (uint8_t)min64(sum->pixels[i] + plate.pixels[i], UINT8_MAX);
			}
		} else {
			*(plate.header.kind == PICTURE_COVERAGE ? sum
			  : plate.header.kind == PICTURE_FRAME  ? &exposure.frame
			                                        : &exposure.texture) = plate;
		}
	}
	return exposure;
}

double exposure_covered(const struct exposure *exposure) {
	size_t size = picture_size(exposure->coverage.header);
	size_t covered = 0;
	for (size_t i = 0; i < size; i++) {
		covered += exposure->coverage.pixels[i] > 0;
	}
	return size > 0 ? (double)covered / (double)size : 0;
}

static struct colour mix(struct colour a, struct colour b, float share) {
	return (struct colour){a.r + (b.r - a.r) * share, a.g + (b.g - a.g) * share,
	                       a.b + (b.b - a.b) * share};
}

static struct colour frame_brush(const struct exposure *exposure, size_t x, size_t y) {
	const uint8_t *pixel = exposure->frame.pixels + 4 * (y * exposure->frame.header.width + x);
	return (struct colour){pixel[0], pixel[1], pixel[2]};
}

/* A chequered ground shows through where it is clear. */
static struct colour texture_brush(const struct exposure *exposure, size_t x, size_t y) {
	const struct plate *plate = &exposure->texture;
	const uint8_t *pixel = plate->pixels + 4 * (y * plate->header.width + x);
	bool grey = plate->header.kind == PICTURE_GREY;
	size_t side = plate->header.width / CHECK_SIDE + (plate->header.width < CHECK_SIDE);
	float ground = (x / side + y / side) % 2 ? 96 : 128;
	return mix((struct colour){ground, ground, ground},
	           (struct colour){pixel[0], pixel[!grey], pixel[grey ? 0 : 2]},
	           (float)pixel[3] / UINT8_MAX);
}

static uint8_t layers_at(const struct exposure *exposure, size_t x, size_t y) {
	return exposure->coverage.pixels[y * exposure->coverage.header.width + x];
}

/* The window shows through only if the target has its shape. */
static struct colour highlight_brush(const struct exposure *exposure, size_t x, size_t y) {
	struct picture_header frame = exposure->frame.header;
	struct picture_header target = exposure->coverage.header;
	float grey = 24;
	if (exposure->frame.pixels != NULL &&
	    fabs((double)frame.width * target.height / frame.height / target.width - 1) < 0.03) {
		struct colour behind =
		    frame_brush(exposure, x * frame.width / target.width, y * frame.height / target.height);
		grey = 12 * sqrtf(0.3F * behind.r + 0.6F * behind.g + 0.1F * behind.b);
	}
	uint8_t layers = layers_at(exposure, x, y);
	return mix((struct colour){grey, grey, grey}, (struct colour){255, 128, 0},
	           layers > 0 ? 1 - 0.5F / sqrtf(layers) : 0);
}

/* The page has the same scale: 0, 1, 2, up to 4, up to 8, up to 16, and more. */
static struct colour overdraw_brush(const struct exposure *exposure, size_t x, size_t y) {
	static const struct colour scale[] = {{0, 0, 4},      {50, 10, 94},   {120, 28, 109},
	                                      {188, 55, 84},  {237, 105, 37}, {251, 182, 26},
	                                      {252, 255, 164}};
	size_t step = 0;
	while (step + 1 < LENGTH(scale) && layers_at(exposure, x, y) > (1 << step) / 2) {
		step++;
	}
	return scale[step];
}

static void add_base64(struct buffer *out, const uint8_t *bytes, size_t size) {
	static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	for (size_t at = 0; at < size; at += 3) {
		uint32_t bits = 0;
		for (size_t i = 0; i < 3; i++) {
			bits = bits << 8 | (at + i < size ? bytes[at + i] : 0);
		}
		for (size_t i = 0; i < 4; i++) {
			buffer_add(out, at + i <= size ? &digits[bits >> (18 - 6 * i) & 63] : "=", 1);
		}
	}
}

static char *encode(png_image *image, const uint8_t *pixels) {
	png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(*image);
	uint8_t *file = malloc(size);
	struct buffer url = {0};
	/* A negative stride puts the lowest row first. */
	if (file != NULL && png_image_write_to_memory(image, file, &size, 0, pixels,
	                                              -3 * (png_int_32)image->width, NULL)) {
		buffer_add_text(&url, "data:image/png;base64,");
		add_base64(&url, file, size);
		buffer_text(&url);
	}
	free(file);
	return url.items;
}

/* Shrinks it by a whole factor, taking the mean of each square. */
static char *paint(const struct exposure *exposure, const struct plate *plate, brush *colour_at,
                   size_t side) {
	size_t width = plate->header.width;
	size_t height = plate->header.height;
	if (plate->pixels == NULL) {
		return NULL;
	}
	size_t step = ((width > height ? width : height) + side - 1) / side;
	png_image image = {.version = PNG_IMAGE_VERSION,
	                   .format = PNG_FORMAT_RGB,
	                   .width = (png_uint_32)((width + step - 1) / step),
	                   .height = (png_uint_32)((height + step - 1) / step)};
	uint8_t *pixels = malloc(PNG_IMAGE_SIZE(image));
	for (size_t i = 0; pixels != NULL && i < (size_t)image.width * image.height; i++) {
		size_t left = i % image.width * step;
		size_t bottom = i / image.width * step;
		struct colour mean = {0};
		float count = 0;
		for (size_t y = bottom; y < bottom + step && y < height; y++) {
			for (size_t x = left; x < left + step && x < width; x++) {
				mean = mix(mean, colour_at(exposure, x, y), 1 / ++count);
			}
		}
		memcpy(
		    pixels + 3 * i,
		    (uint8_t[]){(uint8_t)lrintf(mean.r), (uint8_t)lrintf(mean.g), (uint8_t)lrintf(mean.b)},
		    3);
	}
	char *url = pixels != NULL ? encode(&image, pixels) : NULL;
	free(pixels);
	return url;
}

char *paint_frame(const struct exposure *exposure) {
	return paint(exposure, &exposure->frame, frame_brush, FRAME_SIDE);
}

char *paint_texture(const struct exposure *exposure) {
	return paint(exposure, &exposure->texture, texture_brush, TEXTURE_SIDE);
}

char *paint_highlight(const struct exposure *exposure) {
	return paint(exposure, &exposure->coverage, highlight_brush, HIGHLIGHT_SIDE);
}

char *paint_overdraw(const struct exposure *exposure) {
	return paint(exposure, &exposure->coverage, overdraw_brush, FRAME_SIDE);
}
