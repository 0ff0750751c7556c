"""How often the gate cries wolf, and how often it catches a slowdown.

Each comparison has runs of its own. --rounds is the number of comparisons in a row, and --only
takes lockstep, whole, nights, suite, history and work.
"""

import contextlib
import json
import re
import shlex
import shutil
import statistics
import subprocess
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

import titles
from harness import Bench, Json, Table, json_in, run_json, run_text

VERDICTS = ["regression", "unexplained", "different", "too noisy to tell", "no change"]
VERDICTS += ["improvement"]
ANY_VERDICT = (0, 1, 125)
SILENT = {"SDL_AUDIODRIVER": "dummy", "ALSOFT_DRIVERS": "null"}
THREADED = "__GL_THREADED_OPTIMIZATIONS=1"


@dataclass
class Game:
    """A title without a timedemo, and a plant that adds about 3% to its work on llvmpipe."""

    command: str
    settings: dict[str, str]  # files in its home
    demo: str
    plant: str
    culprit: str  # the start of the planted item's name

    def keys(self) -> dict[int, str]:
        return {int(frame): key for frame, key in re.findall(r"(\d+) key (\w+)", self.demo)}

    def make_home(self, bench: Bench, name: str) -> Path:
        for path, text in self.settings.items():
            (bench.scratch / name / path).parent.mkdir(parents=True, exist_ok=True)
            (bench.scratch / name / path).write_text(text)
        (bench.scratch / name).mkdir(exist_ok=True)
        return bench.scratch / name

    def options(self, bench: Bench, name: str) -> list[str]:
        (bench.scratch / f"{name}.demo").write_text(f"fps 60\n{self.demo}")
        home = str(self.make_home(bench, name))
        return ["--home", home, "--demo", f"{home}.demo", "--screen", "640x480"]


ETR_OPTIONS = "[fullscreen] 1\n[res_type] 0\n[detail_level] 3\n[forward_clip_distance] 75\n"
NEVERBALL_OPTIONS = "fullscreen 0\nwidth 320\nheight 240\nplayer test\n"
GAMES = {
    "etr": Game(
        "/usr/games/etr",
        {".etr/options": ETR_OPTIONS, ".etr/options.txt": ETR_OPTIONS},
        "20 key Return\n30 key Down\n40 key Return\n50 key Return\n80 key space\n"
        "100 mark play\n120 down Left\n150 up Left\n450 end\n",
        "PLANT_TEXTURE=108 PLANT_SHARE=0.8",
        "fixed texture 108 ",
    ),
    "neverball": Game(
        "/usr/games/neverball --replay /usr/share/games/neverball/gui/demo1.nbr",
        {f"{home}/neverballrc": NEVERBALL_OPTIONS for home in (".neverball", ".neverball-dev")},
        "",
        "PLANT_TEXTURE=15 PLANT_SHARE=1.3",
        "fixed texture 83 ",  # glprof names the first unit's texture, and this one is on another
    ),
}


def change(diff: Json, name: str) -> float:
    return next(
        float(row["change"]) for row in diff["metrics"] + diff["work"] if row["name"] == name
    )


def add_row(case: str, diffs: Sequence[Json], figure: str, culprit: str = "") -> None:
    def verdict(diff: Json) -> str:
        is_named = (diff["culprit"] or {"name": ""})["name"].startswith(culprit)
        return str(
            diff["verdict"] if is_named or diff["verdict"] != "regression" else "unexplained"
        )

    counts = Counter(map(verdict, diffs))
    sizes = [100 * change(diff, figure) for diff in diffs]
    spread = f"{statistics.mean(sizes):+.1f}% ({min(sizes):+.1f} to {max(sizes):+.1f})"
    runs = statistics.median(diff["new"]["runs"] for diff in diffs)
    Table.row(case, *(str(counts[each]) for each in VERDICTS), f"{figure} {spread}", f"{runs:g}")


@contextlib.contextmanager
def another_load() -> Iterator[None]:
    with subprocess.Popen(["sh", "-c", "while :; do :; done"]) as load:
        try:
            yield
        finally:
            load.kill()


def glprof(bench: Bench, *words: str | Path) -> str:
    return run_text([bench.build / "glprof", *words], SILENT, ANY_VERDICT)


def ab(bench: Bench, *words: str) -> Json:
    return json_in(glprof(bench, "ab", "--format", "json", *words))


def installed_games() -> dict[str, Game]:
    return {name: game for name, game in GAMES.items() if shutil.which(game.command.split()[0])}


def lockstep(bench: Bench) -> None:
    """The plant lies below glprof, so that no count gives it away."""
    Table("ab beside a busy loop, 30 s, threshold 2%", "case", *VERDICTS, "measured", "pairs")
    for name in bench.chosen(list(installed_games())):
        game = GAMES[name]
        options = [*game.options(bench, name), "--max-time", "30", "--threshold", "2"]
        base = f"LD_PRELOAD=$LD_PRELOAD:{bench.build}/bench/libplant.so {game.command}"
        for case, new in (("itself", base), ("more work", f"{game.plant} {base}")):
            with another_load():
                diffs = [ab(bench, *options, base, new) for _ in range(bench.rounds)]
            add_row(f"{name} and {case}", diffs, "processCpu", game.culprit)


def whole(bench: Bench) -> None:
    """Against the frame rate that OpenArena itself gives for whole runs of its timedemo."""
    command = titles.openarena_command(bench, "1920x1080", 3600)

    def fps(prefix: list[str]) -> float:
        log = titles.on_screen(bench, [*prefix, *command], {})
        return float(re.findall(r"([\d.]+) fps", log)[0])

    Table("ab, at its defaults", "case", *VERDICTS, "measured", "pairs")
    plain = shlex.join(command)
    add_row(
        "openarena and itself", [ab(bench, plain, plain) for _ in range(bench.rounds)], "typical"
    )
    add_row(THREADED, [ab(bench, plain, f"{THREADED} {plain}") for _ in range(2)], "typical")
    ratios = [fps([]) / fps(["env", THREADED]) for _ in range(2)]
    print("\nWhole runs without glprof:", ", ".join(f"{100 * (r - 1):+.0f}%" for r in ratios))


def nights(bench: Bench) -> None:
    """Thirty nights against the baseline. The night after the step is accepted."""
    game = GAMES["etr"]
    more_work = "PLANT_TEXTURE=108 PLANT_SHARE=2.5"
    mishaps = {6: "timeout --preserve-status -s SEGV 3 env", 11: "PLANT_TEXTURE=105 PLANT_TINT=1"}
    store = bench.scratch / "store"
    nightly = [f"{bench.build}/glprof", "nightly", "--store", str(store), "--title", "etr"]
    Table("Nights beside a busy loop that did not pass", "night", "status", "verdict", "cause")
    for night in range(1, 31):
        plant = f"LD_PRELOAD={bench.build}/bench/libplant.so:$LD_PRELOAD"
        command = (
            f"{more_work if night >= 22 else ''} {mishaps.get(night, '')} {plant} {game.command}"
        )
        options = [*game.options(bench, "etr"), "--tags", f"commit={night}"]
        options += ["--accept"] if night == 23 else []
        killer = ["timeout", "-s", "KILL", "10"] if night == 16 else []
        with another_load():
            words = [*killer, *nightly, *options, "--", "sh", "-c", command]
            run_text(words, SILENT, (*ANY_VERDICT, -9))
    for each in json_in(glprof(bench, "history", "--json", store))["nights"]:
        if each["status"] != 0:
            cause = f"{each.get('size', '')} {each.get('culprit') or each['cause']}"
            Table.row(each["tags"]["commit"], str(each["status"]), each["verdict"], cause)


def suite(bench: Bench) -> None:
    commands = {
        "openarena": titles.openarena_command(bench),
        "dsda-doom": titles.dsda_doom_command(bench),
    }
    text = "".join(f"[{k}]\ncommand = {shlex.join(words)}\n" for k, words in commands.items())
    for name, game in GAMES.items():
        # Later in Neverball's replay, one frame keeps llvmpipe 22.3 busy for over half a minute.
        replace(game, demo=game.demo or "400 end\n").options(bench, name)
        text += f"[{name}]\ncommand = {game.command}\ndemo = {name}.demo\nhome = {name}\n"
    (bench.scratch / "suite").write_text(text)
    Table("A suite against GALLIVM_PERF=nopt", "seconds", *sorted([*commands, *GAMES]))
    for attempt in range(3):
        store = bench.scratch / f"suite-{attempt}"
        options = ["--against", "GALLIVM_PERF=nopt {}", "--screen", "640x480"]
        began = time.monotonic()
        glprof(bench, "nightly", "--store", store, "--suite", bench.scratch / "suite", *options)
        seconds = time.monotonic() - began
        results = json_in(glprof(bench, "history", "--json", store))["nights"]
        Table.row(f"{seconds:.0f}", *(f"{n['verdict']}: {n.get('size')}" for n in results))


def copy_night(lines: str, day: int, path: Path) -> None:
    started = (datetime(2020, 1, 1) + timedelta(days=day)).isoformat()
    first, rest = lines.split("\n", 1)
    frame = json.loads(first)
    frame["run"] |= {
        "started": f"{started}Z",
        "pid": day,
        "tags": {"title": "a", "commit": str(day)},
    }
    path.write_text(json.dumps(frame) + "\n" + rest)


def history(bench: Bench) -> None:
    bench.scene("mixed", bench.profiled(), length="20")
    lines = run_text(["zcat", bench.report]).strip()
    Table("history, in seconds", "nights", "the first time", "from its cache")
    for count in (365, 3650):
        folder = bench.scratch / f"history-{count}"
        folder.mkdir()
        for day in range(count):
            copy_night(lines, day, folder / f"{day}.jsonl")
        cells = []
        for _ in range(2):
            began = time.monotonic()
            glprof(bench, "history", "-o", bench.scratch / "history.html", folder)
            cells.append(f"{time.monotonic() - began:.2f}")
        Table.row(str(count), *cells)


def work(bench: Bench) -> None:
    def side(name: str, size: str) -> Path:
        folder = bench.scratch / name
        options = ["--repeat", "2", "--output", f"{folder}/", "--log", "warn", "--fragments", "on"]
        command = titles.openarena_command(bench, size, 150)
        titles.on_screen(bench, [bench.build / "glprof", "run", *options, "--", *command], {})
        return folder

    Table("diff --gate work beside a busy loop", "case", *VERDICTS, "measured", "runs a side")
    gate: list[str | Path] = [bench.build / "glprof", "diff", "--format", "json", "--gate", "work"]
    for case, size in (("itself", "320x240"), ("a window 1% larger", "322x241")):
        with another_load():
            sides = [
                (side(f"{size}-base-{i}", "320x240"), side(f"{size}-new-{i}", size))
                for i in range(bench.rounds)
            ]
        diffs = [run_json([*gate, "--threshold", "0.5", *pair], None, (0, 1)) for pair in sides]
        add_row(f"openarena and {case}", diffs, "fragments")


def run(bench: Bench) -> None:
    has_openarena = "openarena" in titles.installed()
    has_games = bench.is_software and installed_games() == GAMES
    parts = [
        ("lockstep", lockstep, has_games),
        ("whole", whole, has_openarena and not bench.is_software),
        ("nights", nights, has_games),
        ("suite", suite, has_games and has_openarena and "dsda-doom" in titles.installed()),
        ("history", history, True),
        ("work", work, has_openarena),
    ]
    usable = {name: part for name, part, is_usable in parts if is_usable}
    for name in bench.chosen(list(usable)):
        usable[name](bench)
