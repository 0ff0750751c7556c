/* Whether runs with a fixed step were alike, where they part, and why. */

#include <arpa/inet.h>
#include <pthread.h>
#include <unistd.h>

#include "tests/mesa/mesa.h"
#include "util/clock.h"
#include "util/scope.h"

#define RUNS "WAYLAND_DISPLAY=none glprof run --fixed-step 60 --repeat 2 -o runs "
#define PARTING \
	"glprof summary --json runs | jq -c '[.partsAtFrame, .repetition[\"differsIn\", \"cause\"]]'"

enum { REPEATS, BY_COUNTER, BY_THREAD, BY_NETWORK, IN_CALLS };

static void *keep_time(void *unused) {
	for (;;) {
		usleep(100);
	}
	return unused;
}

static void talk_to_itself(void) {
	struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}};
	SCOPED_FD int fd = socket(AF_INET, SOCK_DGRAM, 0);
	EXPECT(bind(fd, (void *)&address, sizeof(address)) == 0 &&
	       getsockname(fd, (void *)&address, &(socklen_t){sizeof(address)}) == 0 &&
	       sendto(fd, "", 1, 0, (void *)&address, sizeof(address)) == 1 &&
	       recv(fd, &(char){0}, 1, 0) == 1);
}

/* From frame 45 on, its second run is not like its first, unless it repeats. */
SCENARIO(animates) {
	open_gl(128);
	bool is_second = access("ran", F_OK) == 0;
	fclose(fopen("ran", "w"));
	if (variant == BY_THREAD) {
		pthread_create(&(pthread_t){0}, NULL, keep_time, NULL);
	}
	for (int frame = 0; frame < 200; frame++) {
		bool strays = is_second && frame >= 45 && variant != REPEATS;
		if (variant == BY_NETWORK) {
			talk_to_itself();
		}
		glClearColor(1, (float)(clock_now() % NS_PER_S) / 1e9F, strays, (float)is_second);
		glClear(GL_COLOR_BUFFER_BIT);
		glColor3f(0, 0, 1);
		for (int i = 0; i <= (strays && variant == IN_CALLS); i++) {
			glRectf(-1, 0, 1, 1);
		}
		swap();
		EXPECT(debug_errors == 0);
	}
}

TEST_EACH(summary_says_where_runs_part_and_why, IN_CALLS + 1) {
	static const char *const expected[] = {
	    "[null,null,null]", "[60,\"pixels\",\"clock\"]", "[60,\"pixels\",\"threads\"]",
	    "[60,\"pixels\",\"network\"]", "[45,\"calls\",\"clock\"]"};
	ASSERT_HAS(output_of(RUNS "-- $SELF animates %d", _i),
	           _i == REPEATS ? "The 2 runs repeat" : "The runs part at frame");
	ck_assert_str_eq(output_of(PARTING), expected[_i]);
}

TEST(every_frame_can_be_checked) {
	output_of(RUNS "--pictures 1 -- $SELF animates %d", BY_COUNTER);
	ck_assert_str_eq(
	    output_of("glprof summary --json runs | jq -c '[.partsAtFrame, .repetition[]]'"),
	    "[45,2,200,200,155,44,45,\"pixels\",\"clock\",0.5]");
}

TEST(runs_without_a_fixed_step_are_not_said_to_repeat) {
	output_of("glprof run --repeat 2 -o runs -- $SELF animates 0");
	ck_assert_str_eq(output_of("glprof summary --json runs | jq 'has(\"partsAtFrame\")'"), "false");
}

TEST(the_small_picture_is_upright_and_can_be_left_out) {
	ASSERT_HAS(
	    output_of("WAYLAND_DISPLAY=none glprof run --fixed-step 60 -o r.gz -- $SELF animates 0"),
	    "holds the program's shader sources or pictures");
	ck_assert_str_eq(
	    output_of("zcat r.gz | jq -sr '.[0].picture | .[:4] + .[-4:]' | base64 -d | od "
	              "-An -tx1"),
	    " 00 00 ff ff 00 00");
	ck_assert_str_eq(
	    output_of("glprof export --format shareable r.gz | zcat | jq -sc '[any(.picture), "
	              "any(.pixels)]'"),
	    "[false,true]");
}
