#include "preload/replay/clock.h"

/* A large uptime would overflow the counts of milliseconds that old programs keep in an int. */
#define UPTIME_ORIGIN_S 1000
#define WALL_ORIGIN_S 1700000000 /* 14 November 2023 */
#define S_PER_DAY 86400

/* A pacer that runs for so long without a swap may be spinning until another thread is done. */
#define STANDSTILL_NS (500 * NS_PER_MS)

static _Atomic int64_t now_ns;

int64_t fixed_now(void) {
	return max64(now_ns, self.floor_ns);
}

void fixed_advance_to(int64_t ns) {
	now_ns = max64(fixed_now(), ns);
}

void fixed_pass_alone(int64_t began_ns, int64_t length_ns) {
	static _Atomic int64_t seen_ns = -1, seen_real_ns;
	if (fixed_now() != began_ns) {
		return;
	}
	if (atomic_exchange(&seen_ns, now_ns) != now_ns) {
		seen_real_ns = real_now();
	}
	enum pacer_state state = pacer_state();
	if (state == PACER_BLOCKED ||
	    (state == PACER_BUSY && real_now() - seen_real_ns >= STANDSTILL_NS)) {
		self.floor_ns = began_ns + length_ns;
	}
}

/* Most programs seed from the time of day, so that follows the seed. */
int64_t fixed_origin(clockid_t clock) {
	switch (clock) {
	case CLOCK_REALTIME:
	case CLOCK_REALTIME_COARSE:
	case CLOCK_TAI:
		return (WALL_ORIGIN_S + (int64_t)(replay_settings()->seed % S_PER_DAY)) * NS_PER_S;
	case CLOCK_MONOTONIC:
	case CLOCK_MONOTONIC_COARSE:
	case CLOCK_MONOTONIC_RAW:
	case CLOCK_BOOTTIME:
		return UPTIME_ORIGIN_S * NS_PER_S;
	default:
		return -1;
	}
}
