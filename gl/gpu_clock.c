#include "gl/gpu_clock.h"

#include <GL/gl.h>
#include <math.h>

#include "util/clock.h"

#define REFRESH_NS (250 * NS_PER_MS)
#define PRECISE_READING_NS (20 * NS_PER_US)
#define MAX_READINGS 3
#define MAX_DRIFT 0.05
#define PACE_GLANCE_NS (100 * NS_PER_US)
#define PACE_MEASUREMENT_NS (20 * NS_PER_MS)
#define CRYSTAL_DRIFT 10000 /* one part in so many, at most */
#define MAX_DURATION_NS (3600 * NS_PER_S)

struct reading {
	int64_t gpu_ns, cpu_ns;
};

/* A reading during which the thread was interrupted is imprecise: keeps the quickest. */
static struct reading read_both(const struct gl_api *gl) {
	struct reading best = {0};
	int64_t quickest = INT64_MAX;
	for (int i = 0; i < MAX_READINGS && quickest > PRECISE_READING_NS; i++) {
		int64_t reading = 0;
		int64_t before = clock_now();
		gl->GetInteger64v(GL_TIMESTAMP, &reading);
		int64_t took = clock_now() - before;
		if (took < quickest) {
			quickest = took;
			best = (struct reading){reading, before + took / 2};
		}
	}
	return best;
}

/* Returns 1 for a pace that drift could explain. */
static double measure_pace(const struct gl_api *gl, int64_t span_ns) {
	struct reading first = read_both(gl);
	clock_sleep(span_ns);
	struct reading last = read_both(gl);
	double pace = (double)(last.cpu_ns - first.cpu_ns) / (double)(last.gpu_ns - first.gpu_ns);
	return last.gpu_ns > first.gpu_ns && fabs(pace - 1) > MAX_DRIFT ? pace : 1;
}

void gpu_clock_init(struct gpu_clock *clock, const struct gl_api *gl) {
	uint64_t mask = gl->counter_bits >= 62 ? UINT64_MAX : (UINT64_C(1) << gl->counter_bits) - 1;
	*clock = (struct gpu_clock){.gl = gl, .mask = mask, .pace = 1};
	/* A software renderer reads the program's clock, which libfaketime may speed up or slow. */
	if (gl->traits & TRAIT_SOFTWARE && gl->GetInteger64v != NULL && mask == UINT64_MAX &&
	    measure_pace(gl, PACE_GLANCE_NS) != 1) {
		clock->pace = measure_pace(gl, PACE_MEASUREMENT_NS);
	}
}

/* GPU time since the reference, unwrapped on the assumption that about `expected` has passed.
 * A stamp lands after it was issued, so most of a period is allowed on the late side. */
static int64_t since_reference(const struct gpu_clock *clock, uint64_t stamp, int64_t expected) {
	if (clock->mask == UINT64_MAX) {
		return (int64_t)((double)(int64_t)(stamp - clock->gpu_ns) * clock->pace);
	}
	int64_t earliest = expected - (int64_t)(clock->mask / 8);
	return earliest + (int64_t)((stamp - clock->gpu_ns - (uint64_t)earliest) & clock->mask);
}

void gpu_clock_refresh(struct gpu_clock *clock, int64_t now) {
	if (clock->gl->GetInteger64v == NULL || (clock->known && now - clock->cpu_ns < REFRESH_NS)) {
		return;
	}
	struct reading reading = read_both(clock->gl);
	if (reading.gpu_ns == 0) {
		return;
	}
	if (clock->known) {
		int64_t passed = reading.cpu_ns - clock->cpu_ns;
		int64_t counted = since_reference(clock, (uint64_t)reading.gpu_ns, passed);
		double drift = (double)passed / (double)max64(counted, 1) - 1;
		clock->drift = drift > -MAX_DRIFT && drift < MAX_DRIFT ? drift : 0;
	}
	clock->gpu_ns = (uint64_t)reading.gpu_ns;
	clock->cpu_ns = reading.cpu_ns;
	clock->known = true;
}

/* A clock that runs fast makes stamps seem ever later. So what all recent ones had in common is put
 * down to drift, as far as a clock can drift. */
static void allow_for_drift(struct gpu_clock *clock, uint64_t stamp, int64_t issued_ns,
                            int64_t late_ns) {
	int64_t passed = issued_ns - clock->cpu_ns;
	clock->least_late_ns = min64(clock->least_late_ns, late_ns);
	if (passed >= REFRESH_NS) {
		clock->gpu_ns = stamp;
		clock->cpu_ns = issued_ns + late_ns - min64(clock->least_late_ns, passed / CRYSTAL_DRIFT);
		clock->least_late_ns = INT64_MAX;
	}
}

int64_t gpu_clock_to_cpu(struct gpu_clock *clock, uint64_t stamp, int64_t issued_ns) {
	int64_t passed = since_reference(clock, stamp, issued_ns - clock->cpu_ns);
	double late = (double)(clock->cpu_ns - issued_ns) + (double)passed * (1 + clock->drift);
	if (clock->known && late >= 0 && late < (double)MAX_DURATION_NS) {
		if (clock->gl->GetInteger64v == NULL) {
			allow_for_drift(clock, stamp, issued_ns, (int64_t)late);
		}
		return issued_ns + (int64_t)late;
	}
	/* Without a readable clock, the quickest stamp so far is the best reference there is. */
	if (clock->gl->GetInteger64v == NULL || !clock->known) {
		clock->gpu_ns = stamp;
		clock->cpu_ns = issued_ns;
		clock->least_late_ns = INT64_MAX;
		clock->known = true;
	}
	return issued_ns;
}

int64_t gpu_clock_between(const struct gpu_clock *clock, uint64_t begin, uint64_t end) {
	uint64_t duration = (end - begin) & clock->mask;
	bool backwards =
	    duration > (uint64_t)MAX_DURATION_NS || duration > clock->mask - clock->mask / 1024;
	return backwards ? -1 : (int64_t)((double)duration * clock->pace);
}
