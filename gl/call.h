#ifndef GL_CALL_H
#define GL_CALL_H

/* One call that makes the GPU work, as the hooks describe it. */

#include "report/format/frame.h"

enum call_style {
	CALL_PLAIN,
	CALL_BEGIN,    /* glBegin: lasts until glEnd */
	CALL_VERTICES, /* a whole glBegin block in one call, such as glRectf */
	CALL_LIST,
};

struct entry_point {
	char name[54]; /* "glClear()" */
	uint16_t id;
	uint8_t category, flags, style;
};

struct call {
	const struct entry_point *entry;
	const void *site;
	unsigned list;
	struct work work;
};

#endif
