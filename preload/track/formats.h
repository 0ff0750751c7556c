#ifndef PRELOAD_TRACK_FORMATS_H
#define PRELOAD_TRACK_FORMATS_H

/* The bits that a texel of that internal format is likely to take, padding included. */
unsigned format_bits(unsigned format);

/* Of a pixel in the program's memory; 0 if unknown. */
unsigned pixel_bytes(unsigned format, unsigned type);

#endif
