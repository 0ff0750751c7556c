#include "gl/fragments.h"

#include <GL/gl.h>

#include "util/scope.h"

const char *fragments_init(struct fragment_counter *counter, const struct gl_api *gl) {
	if (gl->no_timer != NULL || gl->BeginQuery == NULL) {
		return "fragments are not counted: that needs desktop OpenGL with timer queries";
	}
	*counter = (struct fragment_counter){.gl = *gl, .ring.gl = &counter->gl, .is_possible = true};
	return NULL;
}

void fragments_finish(struct fragment_counter *counter) {
	query_ring_finish(&counter->ring);
}

bool fragments_begin(struct fragment_counter *counter, uint64_t *query) {
	fragments_pause(counter);
	NO_CANCELLING();
	counter->open = counter->enabled && !counter->yielded && query_ring_reserve(&counter->ring, 1);
	if (counter->open) {
		*query = query_ring_begin(&counter->ring, GL_SAMPLES_PASSED);
	}
	return counter->open;
}

void fragments_pause(struct fragment_counter *counter) {
	if (counter->open) {
		NO_CANCELLING();
		counter->gl.EndQuery(GL_SAMPLES_PASSED);
		counter->open = false;
	}
}

uint32_t fragments_samples(const struct fragment_counter *counter) {
	int samples = 0;
	counter->gl.GetIntegerv(GL_SAMPLES, &samples);
	return samples > 1 ? (uint32_t)samples : 1;
}

void fragments_note_query(struct fragment_counter *counter, unsigned target, bool begins) {
	if (target == GL_SAMPLES_PASSED || target == GL_ANY_SAMPLES_PASSED ||
	    target == GL_ANY_SAMPLES_PASSED_CONSERVATIVE) {
		counter->yielded = begins;
	}
}

bool fragments_poll(struct fragment_counter *counter, uint64_t end) {
	if (end <= counter->ring.read) {
		return true;
	}
	NO_CANCELLING();
	return query_ring_poll(&counter->ring, end);
}
