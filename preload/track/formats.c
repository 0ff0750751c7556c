#include <GL/gl.h>

#include "preload/track/resources.h"
#include "util/common.h"

#define GL_ETC1_RGB8_OES 0x8D64
#define ASTC_BLOCK_SIZES 14

static unsigned astc_bits(unsigned format) {
	static const uint8_t texels[ASTC_BLOCK_SIZES] = {16, 20, 25, 30, 36,  40,  48,
	                                                 64, 50, 60, 80, 100, 120, 144};
	unsigned size = format - (format >= GL_COMPRESSED_SRGB8_ALPHA8_ASTC_4x4_KHR
	                              ? GL_COMPRESSED_SRGB8_ALPHA8_ASTC_4x4_KHR
	                              : GL_COMPRESSED_RGBA_ASTC_4x4_KHR);
	return size < ASTC_BLOCK_SIZES ? (128U + texels[size] / 2) / texels[size] : 0;
}

unsigned format_bits(unsigned format) {
	static const struct {
		unsigned bits;
		uint16_t formats[28];
	} sizes[] = {
	    {4,
	     {GL_COMPRESSED_RGB_S3TC_DXT1_EXT, GL_COMPRESSED_RGBA_S3TC_DXT1_EXT,
	      GL_COMPRESSED_SRGB_S3TC_DXT1_EXT, GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT1_EXT,
	      GL_COMPRESSED_RED_RGTC1, GL_COMPRESSED_SIGNED_RED_RGTC1, GL_ETC1_RGB8_OES,
	      GL_COMPRESSED_RGB8_ETC2, GL_COMPRESSED_SRGB8_ETC2,
	      GL_COMPRESSED_RGB8_PUNCHTHROUGH_ALPHA1_ETC2, GL_COMPRESSED_R11_EAC,
	      GL_COMPRESSED_SIGNED_R11_EAC, GL_COMPRESSED_RGB}},
	    {8,
	     {1,
	      GL_RED,
	      GL_ALPHA,
	      GL_LUMINANCE,
	      GL_INTENSITY,
	      GL_R8,
	      GL_R8_SNORM,
	      GL_R8I,
	      GL_R8UI,
	      GL_ALPHA8,
	      GL_LUMINANCE8,
	      GL_INTENSITY8,
	      GL_STENCIL_INDEX8,
	      GL_COMPRESSED_RGBA_S3TC_DXT3_EXT,
	      GL_COMPRESSED_RGBA_S3TC_DXT5_EXT,
	      GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT3_EXT,
	      GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT,
	      GL_COMPRESSED_RG_RGTC2,
	      GL_COMPRESSED_SIGNED_RG_RGTC2,
	      GL_COMPRESSED_RGBA_BPTC_UNORM,
	      GL_COMPRESSED_SRGB_ALPHA_BPTC_UNORM,
	      GL_COMPRESSED_RGB_BPTC_SIGNED_FLOAT,
	      GL_COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT,
	      GL_COMPRESSED_RGBA8_ETC2_EAC,
	      GL_COMPRESSED_SRGB8_ALPHA8_ETC2_EAC,
	      GL_COMPRESSED_RG11_EAC,
	      GL_COMPRESSED_RGBA}},
	    {16,
	     {2, GL_RG, GL_LUMINANCE_ALPHA, GL_LUMINANCE8_ALPHA8, GL_RG8, GL_RG8_SNORM, GL_RG8I,
	      GL_RG8UI, GL_R16, GL_R16_SNORM, GL_R16F, GL_R16I, GL_R16UI, GL_LUMINANCE16, GL_RGB565,
	      GL_RGB5, GL_RGB5_A1, GL_RGBA4, GL_DEPTH_COMPONENT16}},
	    {64,
	     {GL_RGBA16, GL_RGBA16_SNORM, GL_RGBA16F, GL_RGBA16I, GL_RGBA16UI, GL_RGB16, GL_RGB16F,
	      GL_RGB16I, GL_RGB16UI, GL_RG32F, GL_RG32I, GL_RG32UI, GL_DEPTH32F_STENCIL8}},
	    {96, {GL_RGB32F, GL_RGB32I, GL_RGB32UI}},
	    {128, {GL_RGBA32F, GL_RGBA32I, GL_RGBA32UI}},
	};
	for (size_t i = 0; i < LENGTH(sizes); i++) {
		for (const uint16_t *each = sizes[i].formats; *each != 0; each++) {
			if (*each == format) {
				return sizes[i].bits;
			}
		}
	}
	return astc_bits(format) != 0 ? astc_bits(format) : 32;
}

static unsigned components_of(unsigned format) {
	switch (format) {
	case GL_RGBA:
	case GL_BGRA:
	case GL_RGBA_INTEGER:
	case GL_BGRA_INTEGER:
	case GL_ABGR_EXT:
		return 4;
	case GL_RGB:
	case GL_BGR:
	case GL_RGB_INTEGER:
	case GL_BGR_INTEGER:
		return 3;
	case GL_RG:
	case GL_RG_INTEGER:
	case GL_LUMINANCE_ALPHA:
		return 2;
	default:
		return 1;
	}
}

unsigned pixel_bytes(unsigned format, unsigned type) {
	switch (type) {
	case GL_UNSIGNED_BYTE:
	case GL_BYTE:
		return components_of(format);
	case GL_UNSIGNED_SHORT:
	case GL_SHORT:
	case GL_HALF_FLOAT:
		return 2 * components_of(format);
	case GL_UNSIGNED_INT:
	case GL_INT:
	case GL_FLOAT:
		return 4 * components_of(format);
	case GL_UNSIGNED_SHORT_5_6_5:
	case GL_UNSIGNED_SHORT_5_6_5_REV:
	case GL_UNSIGNED_SHORT_4_4_4_4:
	case GL_UNSIGNED_SHORT_4_4_4_4_REV:
	case GL_UNSIGNED_SHORT_5_5_5_1:
	case GL_UNSIGNED_SHORT_1_5_5_5_REV:
		return 2;
	case GL_UNSIGNED_INT_8_8_8_8:
	case GL_UNSIGNED_INT_8_8_8_8_REV:
	case GL_UNSIGNED_INT_10_10_10_2:
	case GL_UNSIGNED_INT_2_10_10_10_REV:
	case GL_UNSIGNED_INT_24_8:
	case GL_UNSIGNED_INT_10F_11F_11F_REV:
	case GL_UNSIGNED_INT_5_9_9_9_REV:
		return 4;
	default:
		return 0;
	}
}
