#!/bin/bash
# Profiles a program, compares it with its baseline, and updates the history.
#
#   nightly.sh STORE TITLE PROGRAM [ARGUMENT...]
#
# STORE is a folder that is kept between nights. The pages, diff.md and junit.xml go to ./results.
# Exits with 1 for a regression, or if the program crashed or hung. RUNS, DURATION and COMMIT may be
# set. GATE=work judges a timedemo by its counts, whatever the machine is doing. ACCEPT=1 makes
# tonight the baseline, if it ran well.
set -euo pipefail

if [ $# -lt 3 ]; then
	echo "usage: $0 STORE TITLE PROGRAM [ARGUMENT...]" >&2
	exit 2
fi
if [ -z "${DISPLAY:-}${WAYLAND_DISPLAY:-}" ]; then
	exec xvfb-run -a -s '-screen 0 1280x720x24' "$0" "$@"
fi
store=$1 title=$2 gate=${GATE:-time}
shift 2

commit=${COMMIT:-$(git rev-parse --short HEAD 2>/dev/null || echo unknown)}
night="title=$title/date=$(date -u +%F)/at=$(date -u +%H%M%S)"
pointer="$store/title=$title/baseline"
record=(glprof run --duration "${DURATION:-20}" --no-vsync --tags "title=$title,commit=$commit")
[ "$gate" = time ] || record+=(--fragments on)
mkdir -p results
rm -f results/{diff.md,junit.xml,report.html}

# The first run fills the caches of the disk and of the shader compiler, and does not count.
"${record[@]}" --log warn --output /dev/null -- "$@" || true

broken=
"${record[@]}" --repeat "${RUNS:-5}" --output "$store/$night/" -- "$@" || broken="glprof run ended with $?"
reports=("$store/$night"/*.gz)
if [ ! -e "${reports[0]}" ]; then
	echo "### $title: broken: nothing was recorded" | tee results/diff.md
	exit 1
fi
for report in "${reports[@]}"; do
	case $(glprof summary --json "$report") in
	*'"ending": "hang"'*) broken="the program hung" ;;
	*'"ending": "killed"'*) broken="the program crashed or was killed" ;;
	esac
done
glprof history -o results/history.html "$store"

status=0 better=
if [ -f "$pointer" ]; then
	sides=("$store/$(cat "$pointer")" "$store/$night")
	glprof diff --gate "$gate" --format markdown "${sides[@]}" >results/diff.md || status=$?
	glprof diff --gate "$gate" --format junit "${sides[@]}" >results/junit.xml || true
	glprof html -o results/report.html "${sides[@]}"
	case $(head -n 1 results/diff.md) in
	*": improvement") better=1 ;;
	*": broken") broken=${broken:-see above} ;;
	esac
else
	echo "There is no baseline yet; the first good night becomes it." >results/diff.md
	glprof html -o results/report.html "$store/$night"
fi
[ -z "$broken" ] || printf '\nTonight is broken: %s.\n' "$broken" >>results/diff.md
cat results/diff.md
[ -z "$broken" ] || exit 1

# Were the baseline to follow every night that passes, small steps would add up unseen.
if [ ! -f "$pointer" ] || [ -n "${ACCEPT:-}$better" ]; then
	echo "$night" >"$pointer"
	status=0
fi
exit "$status"
