#ifndef REPORT_FORMAT_PACK_H
#define REPORT_FORMAT_PACK_H

/* Copies of a frame with all its lists in one block of memory. Strings are not copied. */

#include "report/format/frame.h"

/* The block may move; frame_unpack() makes its pointers valid where it now lies. */
size_t frame_packed_size(const struct frame *frame);
void frame_pack(void *block, const struct frame *frame);
struct frame *frame_unpack(void *block);

/* A copy that one free() releases; NULL when memory is short. */
struct frame *frame_clone(const struct frame *frame);

#endif
