"""What a fixed step and a demo cost a timedemo, which draws the same frames without them."""

import gzip
import json
import os
import shlex
import shutil
import statistics
from collections.abc import Callable, Sequence
from pathlib import Path

import titles
from harness import Bench, Json, Table, ratio

# Takes the fixed step, and its library, away from one side of glprof ab. With a demo, ab then
# fails after the first pair, and leaves its reports.
WITHOUT_STEP = 'env -u _GLPROF_REPLAY LD_PRELOAD="${LD_PRELOAD%%:*}" '


def frames_in(folder: Path) -> list[Json]:
    with gzip.open(next(folder.rglob("*.gz")), "rt", encoding="utf-8") as lines:
        swaps = [frame for frame in map(json.loads, lines) if frame["boundary"] == "swap"]
    return swaps[titles.WARM_UP :]


def play_pair(bench: Bench, command: str, options: Sequence[str]) -> tuple[float, float]:
    """The median frame of the base, and the median ratio of a frame to its twin.

    The sides take short turns, so that both meet the same machine; on a GPU, the same core too.
    """
    folder = bench.scratch / "pair"
    shutil.rmtree(folder, ignore_errors=True)
    core = [] if bench.is_software else ["taskset", "-c", str(max(os.sched_getaffinity(0)))]
    one_pair = ["--max-time", "0.001", "--duration", "300", "--threshold", "1000"]
    # On one screen only one side would have the focus, and some titles slow down without it.
    one_pair += [] if titles.is_offscreen() else ["--screen", "800x600"]
    ab: list[str | Path] = [*core, bench.build / "glprof", "ab", *one_pair, "-o", folder, *options]
    titles.on_screen(bench, [*ab, WITHOUT_STEP + command, command], {}, statuses=(0, 1, 125))
    base, new = ([f["frameMs"] for f in frames_in(folder / side)] for side in ("base", "new"))
    return statistics.median(base), statistics.median(n / b for b, n in zip(base, new))


def left_out_share(bench: Bench, command: str, options: Sequence[str]) -> float:
    """Of a run by itself: the time between its frames, for pictures and holds."""
    folder = bench.scratch / "alone"
    shutil.rmtree(folder, ignore_errors=True)
    glprof: list[str | Path] = [bench.build / "glprof", "run", "-o", f"{folder}/", *options]
    titles.on_screen(bench, [*glprof, "--", *shlex.split(command)], {})
    frames = frames_in(folder)
    span: float = frames[-1]["startMs"] - frames[0]["startMs"]
    counted: float = sum(frame["frameMs"] for frame in frames[:-1])
    return span / counted - 1


def run(bench: Bench) -> None:
    commands: dict[str, Callable[[Bench], list[str]]] = {
        "openarena": titles.openarena_command,
        "dsda-doom": titles.dsda_doom_command,
    }
    variants: dict[str, list[str]] = {"control": [], "fixed step": ["--fixed-step", "60"]}
    if not titles.is_offscreen():
        demo = bench.scratch / "look.demo"
        looks = (f"{frame} look 1 0\n" for frame in range(titles.WARM_UP, titles.FRAMES))
        demo.write_text("fps 60\n" + "".join(looks))
        variants["mouse"] = ["--demo", str(demo)]
    heading = "Frame time against the same timedemo without a fixed step"
    table = Table(heading, "title", "with", "ms", "ratio", "more between frames")
    for name in bench.chosen([name for name in commands if name in titles.installed()]):
        command = shlex.join(commands[name](bench))
        for key in bench.chosen(list(variants)):
            pairs = [play_pair(bench, command, variants[key]) for _ in range(bench.rounds)]
            base, ratios = zip(*pairs)
            left_out = left_out_share(bench, command, variants[key])
            typical = ratio(ratios, [1] * len(ratios))
            table.row(name, key, f"{statistics.median(base):.2f}", typical, f"{left_out:.1%}")
