"""How often `glprof ab` and `glprof diff` cry wolf, and how often they catch a slowdown.

Each comparison has runs of its own, but for the replayed ones. --rounds is the number of
comparisons in a row, and --only takes scene, titles, drift and work.
"""

import contextlib
import json
import shlex
import statistics
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import titles
from harness import Bench, Json, Table, json_in, run_json

VERDICTS = ["regression", "unexplained", "too noisy to tell", "no change", "improvement"]
ANY_VERDICT = (0, 1, 125)
REPLAYS = 1000
APART_S = 600
SLOWDOWN = 8  # percent, of the total


def add_row(name: str, diffs: Sequence[Json], explained: Callable[[Json], bool]) -> None:
    counts = Counter(
        "unexplained"
        if diff["verdict"] == "regression" and not explained(diff)
        else diff["verdict"]
        for diff in diffs
    )
    sizes = [change(diff, diff["gate"]) for diff in diffs]
    runs = statistics.median(diff["new"]["runs"] for diff in diffs)
    spread = f"{100 * min(sizes):+.2f} to {100 * max(sizes):+.2f}%"
    Table.row(name, *(str(counts[verdict]) for verdict in VERDICTS), spread, f"{runs:g}")


def change(diff: Json, gate: str = "time") -> float:
    rows, name = (diff["work"], "fragments") if gate == "work" else (diff["metrics"], "gpu")
    return next(float(row["change"]) for row in rows if row["name"] == name)


def always(_: Json) -> bool:
    return True


def ab_command(bench: Bench, seconds: int, *commands: Sequence[str]) -> list[str]:
    options = ["--format", "json", "--max-time", str(seconds)]
    return [str(bench.build / "glprof"), "ab", *options, *map(shlex.join, commands)]


def scene_command(bench: Bench, slowdown: int = 0) -> list[str]:
    """A software renderer's frames are to take about as long as a game's."""
    steps = int(bench.renderer["steps"].split(",")[0]) // (2 if bench.is_software else 1)
    frames = "100" if bench.is_software else "1000"
    scene = [str(bench.build / "bench/scene"), "shaders", str(steps), frames]
    return ["env", f"SCENE_SLOWDOWN={slowdown}", *scene]


def replay(bench: Bench, diffs: Sequence[Json], seconds_a_pair: float) -> None:
    columns = [(side, key) for key in ("gpuMs", "typicalMs") for side in ("base", "new")]
    pairs = [pair for diff in diffs for pair in zip(*(diff[side][key] for side, key in columns))]
    command = [str(bench.build / "bench/replay"), str(REPLAYS), str(int(60 / seconds_a_pair))]
    lines = "".join(" ".join(map(str, pair)) + "\n" for pair in pairs)
    counts = json.loads(subprocess.check_output(command, input=lines, text=True))
    cells = (str(counts.get(verdict, 0)) for verdict in VERDICTS)
    Table.row(f"its {len(pairs)} pairs, replayed", *cells, "", "")


def scene(bench: Bench) -> None:
    def compare(slowdown: int) -> list[Json]:
        command = ab_command(bench, 60, scene_command(bench), scene_command(bench, slowdown))
        return [run_json(command, statuses=ANY_VERDICT) for _ in range(bench.rounds)]

    began = time.monotonic()
    alone = compare(0)
    add_row("ab, a scene and itself", alone, always)
    replay(bench, alone, (time.monotonic() - began) / sum(diff["new"]["runs"] for diff in alone))
    # The shader has a fixed cost too, so a trial finds what slows the total by that much.
    trial = ab_command(bench, 60, scene_command(bench), scene_command(bench, 50))
    slowdown = round(50 * SLOWDOWN / (100 * change(run_json(trial, statuses=ANY_VERDICT))))
    add_row(
        f"ab, {SLOWDOWN}% slower through one shader",
        compare(slowdown),
        lambda diff: [item["label"] for item in diff["culprits"]["program"][:1]] == ["heavy"],
    )


def real_titles(bench: Bench) -> None:
    def has_more_fragments(diff: Json) -> bool:
        return bool(diff["culprits"]["site"][0]["reason"] == "fragments")

    cases: list[tuple[str, Callable[[Bench, str], Sequence[str]], tuple[str, str]]] = [
        ("openarena", titles.openarena_command, ("320x240", "400x300")),
        ("dsda-doom", titles.dsda_doom_command, ("480x360", "640x480")),
    ]
    for name, command, sizes in cases:
        for size, case in zip(sizes, ("itself", "a larger window")):
            if name in titles.installed():
                both = ab_command(bench, 200, command(bench, sizes[0]), command(bench, size))
                runs = (titles.on_screen(bench, both, {}, ANY_VERDICT) for _ in range(bench.rounds))
                explained = always if size == sizes[0] else has_more_fragments
                add_row(f"ab, {name} and {case}", [json_in(text) for text in runs], explained)


@contextlib.contextmanager
def another_load() -> Iterator[None]:
    with subprocess.Popen(["sh", "-c", "while :; do :; done"]) as load:
        try:
            yield
        finally:
            load.kill()


def record(bench: Bench, name: str, runs: int, command: Sequence[str], *options: str) -> Path:
    folder = bench.scratch / name
    settings = ["--repeat", str(runs), "--output", f"{folder}/", "--log", "warn", *options]
    titles.on_screen(bench, [bench.build / "glprof", "run", *settings, "--", *command], {})
    return folder


def diff_of(bench: Bench, *arguments: str | Path) -> Json:
    return run_json([bench.build / "glprof", "diff", "--format", "json", *arguments], None, (0, 1))


def drift(bench: Bench) -> None:
    def sides(name: str) -> list[Path]:
        command = scene_command(bench)
        return [record(bench, f"{name}-{i}", 5, command) for i in range(bench.rounds)]

    began = time.monotonic()
    bases = [sides("base"), sides("other-base")]
    time.sleep(max(0, began + APART_S - time.monotonic()))
    quiet = sides("quiet")
    with another_load():
        loaded = sides("loaded")
    for name, base, new in zip(("", ", the second beside a load"), bases, (quiet, loaded)):
        diffs = [diff_of(bench, *pair) for pair in zip(base, new)]
        add_row(f"diff, ten minutes apart{name}", diffs, always)


def work(bench: Bench) -> None:
    def side(name: str, size: str) -> Path:
        command = titles.openarena_command(bench, size, 150)
        return record(bench, name, 2, command, "--fragments", "on")

    for case, size in (("itself", "320x240"), ("a window 1% larger", "322x241")):
        with another_load():
            sides = [
                (side(f"{size}-base-{i}", "320x240"), side(f"{size}-new-{i}", size))
                for i in range(bench.rounds)
            ]
        diffs = [diff_of(bench, "--gate", "work", "--threshold", "0.5", *pair) for pair in sides]
        add_row(f"--gate work, openarena and {case}, beside a load", diffs, always)


def run(bench: Bench) -> None:
    parts = {"scene": scene, "titles": real_titles, "drift": drift}
    parts |= {"work": work} if "openarena" in titles.installed() else {}
    Table("Verdicts", "case", *VERDICTS, "measured", "runs a side")
    for name in bench.chosen(list(parts)):
        parts[name](bench)
