#include "preload/base/usage.h"

#include <sys/resource.h>

#include "preload/base/files.h"
#include "util/clock.h"
#include "util/scope.h"

#define SHORTEST_PERIOD_NS (2 * NS_PER_MS)
#define NOTABLE_ABSENCE_NS (100 * NS_PER_US)
#define BLOCK_BYTES 512

struct reading {
	int64_t at_ns, thread_ns, process_ns, waited_ns, kernel_ns;
	long sleeps, faults, blocks;
};

static __thread __attribute__((tls_model("initial-exec"))) struct reading last;

/* A thread that never slept was off its core only because others had it, be it outside this
 * machine. */
static struct usage usage_between(const struct reading *reading, int64_t frame_ns) {
	int64_t period_ns = reading->at_ns - last.at_ns;
	int64_t absent_ns = max64(period_ns - (reading->thread_ns - last.thread_ns), 0);
	int64_t waited_ns = reading->sleeps > last.sleeps
	                        ? min64(max64(reading->waited_ns - last.waited_ns, 0), absent_ns)
	                        : absent_ns;
	double part = (double)frame_ns / (double)period_ns;
	struct usage usage = {
	    .asleep_ns = (int64_t)(part * (double)(absent_ns - waited_ns)),
	    .process_cpu_ns = (int64_t)(part * (double)max64(reading->process_ns - last.process_ns, 0)),
	    .waiting_ns = (int64_t)(part * (double)waited_ns),
	    .kernel_ns = (int64_t)(part * (double)max64(reading->kernel_ns - last.kernel_ns, 0)),
	    .page_faults = (uint64_t)max64(reading->faults - last.faults, 0),
	    .disk_bytes = (uint64_t)max64(reading->blocks - last.blocks, 0) * BLOCK_BYTES,
	};
	usage.running_ns = max64(frame_ns - usage.asleep_ns - usage.waiting_ns, 0);
	return usage;
}

struct usage usage_of_frame(int64_t frame_ns, int64_t now) {
	struct rusage counts;
	int64_t period_ns = now - last.at_ns;
	if (period_ns < SHORTEST_PERIOD_NS || getrusage(RUSAGE_THREAD, &counts) != 0) {
		return NO_USAGE;
	}
	struct reading reading = {now,
	                          clock_read(CLOCK_THREAD_CPUTIME_ID),
	                          clock_read(CLOCK_PROCESS_CPUTIME_ID),
	                          last.waited_ns,
	                          counts.ru_stime.tv_sec * NS_PER_S +
	                              counts.ru_stime.tv_usec * NS_PER_US,
	                          counts.ru_nvcsw,
	                          counts.ru_minflt + counts.ru_majflt,
	                          counts.ru_inblock};
	/* Asking costs three more system calls. */
	int64_t absent_ns = max64(period_ns - (reading.thread_ns - last.thread_ns), 0);
	reading.waited_ns = absent_ns >= NOTABLE_ABSENCE_NS
	                        ? usage_queue_wait_ns()
	                        : last.waited_ns + (reading.sleeps > last.sleeps ? 0 : absent_ns);
	/* The period may begin with a short frame or two, such as those of other windows. */
	bool fits = last.at_ns != 0 && period_ns - frame_ns < SHORTEST_PERIOD_NS + frame_ns / 8;
	struct usage usage = fits ? usage_between(&reading, frame_ns) : NO_USAGE;
	last = reading;
	return usage;
}

void usage_restart(void) {
	last.at_ns = 0;
	usage_of_frame(0, clock_now());
}

int64_t usage_queue_wait_ns(void) {
	NO_CANCELLING();
	uint64_t times[2];
	file_read_numbers("/proc/thread-self/schedstat", times, LENGTH(times));
	return (int64_t)times[1];
}
