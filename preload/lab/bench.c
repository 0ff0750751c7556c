#include "preload/lab/bench.h"

struct bench *bench_of(struct context *context) {
	if (context->bench != NULL || (context->bench = calloc(1, sizeof(struct bench))) == NULL) {
		return context->bench;
	}
	struct bench *bench = context->bench;
	bench->context = context;
	bench->scissor_changes = context->tracker.bindings.scissor_changes - 1;
#define LOAD(name) (void)CONTEXT_FUNCTION(context, bench->gl.name, "gl" #name);
	BENCH_FUNCTIONS(LOAD)
#undef LOAD
	return bench;
}
