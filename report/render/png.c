#include "report/render/png.h"

#include <png.h>

#include "util/text.h"

void png_add_file(struct buffer *out, const void *pixels, uint32_t width, int32_t height) {
	png_image image = {.version = PNG_IMAGE_VERSION,
	                   .format = PNG_FORMAT_RGB,
	                   .width = width,
	                   .height = (png_uint_32)abs(height)};
	png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
	if (png_image_write_to_memory(&image, buffer_room(out, size), &size, 0, pixels,
	                              (height < 0 ? -3 : 3) * (png_int_32)width, NULL)) {
		out->count += size;
	}
}

void png_add_url(struct buffer *out, const void *pixels, uint32_t width, int32_t height) {
	SCOPED struct buffer file = {0};
	png_add_file(&file, pixels, width, height);
	if (file.count > 0) {
		buffer_add_text(out, "data:image/png;base64,");
		text_add_base64(out, (uint8_t *)file.items, file.count);
		buffer_text(out);
	}
}
