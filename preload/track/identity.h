#ifndef PRELOAD_TRACK_IDENTITY_H
#define PRELOAD_TRACK_IDENTITY_H

#include "gl/recorder.h"

/* The recorder's `identify`: fills in an event's keys from the state of its context. */
bool identify_call(void *context, const struct call *call, struct event *event);

#endif
