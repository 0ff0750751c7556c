#!/bin/bash
# Profiles a program, compares it with the last good night, and updates the history.
#
#   nightly.sh STORE TITLE PROGRAM [ARGUMENT...]
#
# STORE is a folder that is kept between nights. The pages, diff.md and junit.xml go to ./results.
# Exits with 1 for a regression. RUNS, DURATION and COMMIT may be set; ACCEPT=1 makes tonight the
# baseline whatever it shows.
set -euo pipefail

if [ $# -lt 3 ]; then
	echo "usage: $0 STORE TITLE PROGRAM [ARGUMENT...]" >&2
	exit 2
fi
if [ -z "${DISPLAY:-}${WAYLAND_DISPLAY:-}" ]; then
	exec xvfb-run -a -s '-screen 0 1280x720x24' "$0" "$@"
fi
store=$1 title=$2
shift 2

commit=${COMMIT:-$(git rev-parse --short HEAD 2>/dev/null || echo unknown)}
night="title=$title/date=$(date -u +%F)/at=$(date -u +%H%M%S)"
pointer="$store/title=$title/baseline"
mkdir -p results

glprof run --repeat "${RUNS:-5}" --duration "${DURATION:-20}" --no-vsync \
	--tags "title=$title,commit=$commit" --output "$store/$night/" -- "$@"
glprof history -o results/history.html "$store"

# The baseline moves only on a clear verdict, so that a regression keeps failing until it is
# fixed or accepted.
status=0 verdict="no change"
if [ -f "$pointer" ]; then
	sides=("$store/$(cat "$pointer")" "$store/$night")
	glprof diff --format markdown "${sides[@]}" >results/diff.md || status=$?
	glprof diff --format junit "${sides[@]}" >results/junit.xml || true
	glprof html -o results/report.html "${sides[@]}"
	verdict=$(head -n 1 results/diff.md)
else
	echo "This is the first night, and becomes the baseline." >results/diff.md
	glprof html -o results/report.html "$store/$night"
fi
cat results/diff.md

if [ -n "${ACCEPT:-}" ] || [[ $verdict == *"no change" || $verdict == *improvement ]]; then
	echo "$night" >"$pointer"
	status=0
fi
exit "$status"
