#include "preload/output/machine.h"

#include <dirent.h>
#include <stdio.h>
#include <unistd.h>

#include "preload/base/files.h"
#include "util/clock.h"
#include "util/hash.h"

#define PROBE_ROUNDS 24

struct memory machine_sample_memory(int64_t gpu_bytes, size_t own_bytes) {
	uint64_t pages[2];
	uint64_t page = (uint64_t)getpagesize();
	file_read_numbers("/proc/thread-self/statm", pages, LENGTH(pages));
	return (struct memory){(uint64_t)max64(gpu_bytes, 0), pages[1] * page,
	                       (uint64_t)max64((int64_t)(pages[0] * page - own_bytes), 0)};
}

static void add_threads(struct machine_watch *watch) {
	DIR *threads = opendir("/proc/self/task");
	for (const struct dirent *entry; threads != NULL && (entry = readdir(threads)) != NULL;) {
		char path[64];
		uint64_t times[2] = {0};
		snprintf(path, sizeof(path), "/proc/self/task/%.16s/schedstat", entry->d_name);
		if (entry->d_name[0] != '.') {
			file_read_numbers(path, times, LENGTH(times));
		}
		watch->ran_ns += times[0];
		watch->waited_ns += times[1];
	}
	if (threads != NULL) {
		closedir(threads);
	}
}

/* The CPU time of a fixed piece of work. It shows what no counter does: a lower clock, or a
 * neighbour on the same core. */
static int64_t probe(void) {
	static const char block[16 << 10];
	volatile uint64_t seed = XXH3_64bits(block, sizeof(block));
	int64_t began = clock_read(CLOCK_THREAD_CPUTIME_ID);
	for (int i = 0; i < PROBE_ROUNDS; i++) {
		seed = XXH3_64bits_withSeed(block, sizeof(block), seed);
	}
	return clock_read(CLOCK_THREAD_CPUTIME_ID) - began;
}

/* A thread that ends takes its times with it, so a sum can fall. */
static int64_t rise(uint64_t before, uint64_t after) {
	return after > before ? (int64_t)(after - before) : 0;
}

struct contention machine_sample_contention(struct machine_watch *watch) {
	enum { USER, NICE, SYSTEM, IDLE, IO_WAIT, IRQ, SOFT_IRQ, STEAL, COLUMNS };
	uint64_t ticks[COLUMNS];
	file_read_numbers("/proc/stat", ticks, COLUMNS);
	struct machine_watch now = {.stolen_ticks = ticks[STEAL],
	                            .busy_ticks = ticks[USER] + ticks[NICE] + ticks[SYSTEM]};
	add_threads(&now);
	int64_t ran_ns = rise(watch->ran_ns, now.ran_ns);
	int64_t busy_ns = rise(watch->busy_ticks, now.busy_ticks) * (NS_PER_S / sysconf(_SC_CLK_TCK));
	double stolen = (double)rise(watch->stolen_ticks, now.stolen_ticks) /
	                (double)max64(rise(watch->busy_ticks, now.busy_ticks), 1);
	struct contention contention = {ran_ns, rise(watch->waited_ns, now.waited_ns),
	                                (int64_t)(stolen * (double)ran_ns), max64(busy_ns - ran_ns, 0),
	                                probe()};
	*watch = now;
	return contention;
}
