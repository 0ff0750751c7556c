/* glprof top, in a terminal of tmux. */

#include "tests/support/sample.h"
#include "tests/support/test.h"

/* `shows` waits for a pattern on the screen. The shell in the terminal notes what top leaves. */
#define TERMINAL \
	"t() { tmux -u -S tmux.socket \"$@\"; }; trap 't kill-server; kill $(cat pid)' EXIT; " \
	"shows() { for i in $(seq 150); do t capture-pane -p | grep -qE -- \"$1\" && return; " \
	"sleep 0.1; done; echo \"no $1 in:\" >&2; t capture-pane -p >&2; exit 1; }; " \
	"top() { t new-session -d -x 110 -y 35 \"echo earlier; stty -g > before; glprof top $1; " \
	"echo status \\$?; stty -g | cmp - before && echo restored; sleep 60\"; }; "

TEST(it_follows_a_title_through_keys_a_resize_and_its_end) {
	test_needs("command -v tmux xvfb-run glxgears", "tmux, xvfb, xauth and mesa-utils");
	const char *text = output_of(
	    TERMINAL
	    "env -u EGL_PLATFORM xvfb-run -a sh -c 'echo $$ > pid; LD_PRELOAD=$PRELOAD "
	    "GLPROF_OUTPUT=r.gz GLPROF_CAPTURE=manual exec glxgears' > /dev/null 2>&1 & "
	    "until [ -s pid ] && glprof ctl $(cat pid) status | grep FPS; do sleep 0.1; done "
	    "2> /dev/null; top $(cat pid); "
	    "shows 'Capture is off.* FPS'; t send-keys c; shows 'It runs at [0-9.]+ FPS'; shows 'bound "
	    "in'; "
	    "shows 'fixed list 1'; shows '%% +render'; shows ' 0 ms'; t send-keys b b b b; shows "
	    "'glCallList'; "
	    "until glprof ctl $(cat pid) status | grep 'FPS, GPU'; do sleep 0.1; done; "
	    "t resize-window -x 3 -y 2; sleep 0.5; t resize-window -x 60 -y 50; shows 'q quit'; "
	    "t capture-pane -p | tail -n 1; t send-keys s; shows 'Wrote'; glprof summary *-snapshot-* "
	    "| head -n 1; "
	    "kill -STOP $(cat pid); shows 'No frame for'; kill -CONT $(cat pid); "
	    "t send-keys c; shows 'not recording'; kill $(cat pid); shows 'has ended'; sleep 1; "
	    "shows \"$(glprof summary --json r.gz | jq -r .finding.speed | cut -c-40)\"; "
	    "t capture-pane -p | grep 'The last' > last; sleep 1; shows \"$(cat last)\"; shows "
	    "'glCallList'; "
	    "t send-keys q; shows restored; shows earlier; shows 'status 0'; t display -p "
	    "'#{alternate_on} #{cursor_flag}'");
	ASSERT_HAS(text, "q quit  b rank by  s snapshot  c start");
	ASSERT_HAS(text, "glxgears on ");
	ASSERT_HAS(text, "\n0 1");
}

static void add_hitch(struct frame *frame) {
	frame->source = HOSTILE;
	frame->frame_ns += frame->number == 900 ? 40 * NS_PER_MS : 0;
}

TEST(it_follows_a_growing_report_and_restores_the_terminal_on_a_signal) {
	test_needs("command -v tmux", "tmux");
	sample_write("all.gz", 1000, add_hitch);
	output_of(
	    TERMINAL
	    "zcat all.gz | head -n 200 > r.jsonl; top r.jsonl; shows 'It runs at 100.0 FPS'; shows "
	    "'GPU works for at most 7.5 ms'; "
	    "shows 'No hitch'; shows 'x1b.31m'; zcat all.gz | tail -n +201 >> r.jsonl; "
	    "shows '50.0 ms  frame 900'; shows '4.000 ms +53.3%% +bbbb'; "
	    "kill $(pgrep -P $(t display -p '#{pane_pid}') glprof); shows restored; shows 'status 0'");
}

TEST(a_small_terminal_has_the_finding_and_the_graph) {
	test_needs("command -v tmux", "tmux");
	output_of(TERMINAL "cp \"$SOURCE/tests/samples/garbage-collection.jsonl.gz\" r.gz; top r.gz; "
	                   "t resize-window -x 80 -y 24; shows 'It runs at 96.4 FPS'; shows 'taller "
	                   "window'; shows ' 0 ms'; "
	                   "zcat r.gz | sed -n 1,500p > part; t send-keys q; t kill-server; sleep 0.2; "
	                   "top part; shows 'It stutters'; "
	                   "! t capture-pane -p | grep -e --cpu");
}

TEST(it_says_why_it_cannot_start) {
	test_needs("command -v tmux", "tmux");
	output_of("echo nonsense > r.txt");
	ASSERT_HAS(shell("glprof top r.txt").err, "needs a terminal");
	ASSERT_HAS(shell("glprof top none").err, "neither a report nor a process id");
	ASSERT_HAS(shell("glprof top $$").err, "not running under glprof");
	output_of(TERMINAL "top r.txt; shows 'not a glprof report'; shows restored; shows 'status 2'");
}
