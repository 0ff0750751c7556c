"""Whether `glprof why` finds the limit that a scene was built to have, and true savings."""

import json
import shutil
import statistics
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import titles
from harness import Bench, Json, Table, json_in, run_text

SCENES = {"lists": "geometry"}
SCENES |= {
    name: name for name in ("fill", "geometry", "compute", "copies", "driver", "program", "capped")
}
PAIRS = 3  # of whole runs, for the truth


@dataclass
class Title:
    command: Callable[[Bench, str], list[str]]  # for a size
    program: str
    sizes: tuple[tuple[int, int], tuple[int, int]]  # in software; on a GPU
    skip_s: int = 2
    length_s: int = 12  # of a whole run
    setting: tuple[str, Callable[[Bench, str], list[str]]] | None = None  # a change, really made


TITLES = {
    "openarena": Title(
        lambda bench, size: titles.openarena_command(bench, size, 3400),
        titles.OPENARENA[0],
        ((640, 480), (3840, 2160)),
        length_s=25,
    ),
    "dsda-doom": Title(
        lambda bench, size: titles.dsda_doom_command(bench, size, 1500),
        str(titles.DSDA_DOOM),
        ((800, 600), (1920, 1080)),
        length_s=25,
    ),
    "neverball": Title(
        titles.neverball_command,
        titles.NEVERBALL[0],
        ((640, 480), (1280, 720)),
        setting=("bilinear filtering", partial(titles.neverball_command, anisotropy=0)),
    ),
    "godot": Title(titles.godot_command, "godot3", ((640, 480), (1920, 1080))),
    "minetest": Title(
        titles.minetest_command,
        titles.MINETEST,
        ((480, 360), (1920, 1080)),
        skip_s=12,
        length_s=22,
        setting=("no shadows", partial(titles.minetest_command, shadows=False)),
    ),
}


def why_command(bench: Bench, skip: str) -> list[str]:
    return [str(bench.build / "glprof"), "why", "--json", "--skip", skip, "-o", str(bench.report)]


def limits(bench: Bench) -> None:
    table = Table("Limits", "scene", "right", "longest run")
    for scene, limit in SCENES.items():
        answers, longest = [], 0.0
        for _ in range(bench.rounds):
            began = time.monotonic()
            command = [*why_command(bench, "1s"), "--", str(bench.build / "bench/limited"), scene]
            answers.append(json_in(run_text(command)))
            longest = max(longest, time.monotonic() - began)
        right = sum(each["limit"] == limit for each in answers)
        table.row(scene, f"{right} of {len(answers)}", f"{longest:.0f} s")


def shares(bench: Bench) -> None:
    """Shares, since the machine's speed changes between the two measurements."""
    table = Table("Three shaders, each as a share of their sum", "timed alone", "by why")
    for _ in range(bench.rounds):
        text = run_text([*why_command(bench, "1s"), "--", bench.build / "bench/limited", "sum"])
        alone = json.loads(text[text.index('{"aloneMs"') :].splitlines()[0])["aloneMs"]
        saved = [item["savedMs"] for item in json_in(text)["items"]]
        cells = (", ".join(f"{x / sum(xs):.3f}" for x in sorted(xs)) for xs in (alone, saved))
        table.row(*cells)


def false_names(bench: Bench) -> None:
    command = [*why_command(bench, "1s"), "--", str(bench.build / "bench/limited"), "idle-gpu"]
    answers = [json_in(run_text(command)) for _ in range(bench.rounds)]
    named = sum(
        bool(each["changes"]) or any(item["significant"] for item in each["items"])
        for each in answers
    )
    table = Table("A program that nothing on the GPU would help", "runs that name something")
    table.row(f"{named} of {len(answers)}")


def ask(bench: Bench, title: Title, size: str) -> Json:
    command = [*why_command(bench, f"{title.skip_s}s"), "--", *title.command(bench, size)]
    return json_in(titles.on_screen(bench, command, {}))


def whole_run(bench: Bench, title: Title, command: Sequence[str], frames: str | None) -> Json:
    """Its summary, at the lowest detail."""
    options = ["--detail", "frame", "--duration", str(title.length_s), "-o", str(bench.report)]
    titles.on_screen(bench, [bench.build / "glprof", "run", *options, "--", *command], {})
    chosen = ["--frames", frames] if frames else ["--skip", f"{title.skip_s}s"]
    return bench.summary(*chosen, bench.report)


def true_share(bench: Bench, title: Title, size: str, changed: Callable[[], list[str]]) -> str:
    """A timedemo is compared on the same frames, and any other title at the same times."""
    saved = []
    for _ in range(PAIRS):
        command = title.command(bench, size)
        base = whole_run(bench, title, command, None)
        is_timedemo = any("timedemo" in word for word in command)
        last = max(line["frame"] for line in bench.frames())
        frames = f"{last - base['frames']}-{last}" if is_timedemo else None
        new = whole_run(bench, title, changed(), frames)
        saved.append(1 - new["frameTime"]["meanMs"] / base["frameTime"]["meanMs"])
    return percentages(saved)


def percentages(parts: Sequence[float]) -> str:
    return f"{statistics.median(parts):.0%} ({min(parts):.0%} to {max(parts):.0%})"


def said_share(answers: Sequence[Json], name: str) -> str:
    return percentages(
        [
            sum(each["savedMs"] for each in answer["changes"] if each["name"] == name)
            / (answer["frameMs"] or 1)
            for answer in answers
        ]
    )


def commonest(names: Sequence[str]) -> str:
    return "; ".join(f"{name}: {count}" for name, count in Counter(names).most_common())


def check_title(bench: Bench, name: str) -> None:
    title = TITLES[name]
    width, height = title.sizes[not bench.is_software]
    size = f"{width}x{height}"
    answers = [ask(bench, title, size) for _ in range(bench.rounds)]
    halved = f"{width // 2}x{height // 2}"
    Table.row(
        f"{name}, {size}",
        commonest([str(answer["limit"]) for answer in answers]),
        commonest([answer["items"][0]["title"] for answer in answers]),
        said_share(answers, "half resolution"),
        true_share(bench, title, size, lambda: title.command(bench, halved)),
    )
    if title.setting is not None:
        change, changed = title.setting
        truth = true_share(bench, title, size, lambda: changed(bench, size))
        Table.row(change, "", "", said_share(answers, change), truth)


def run(bench: Bench) -> None:
    parts = {"limits": limits, "shares": shares, "false-names": false_names}
    installed = [name for name, title in TITLES.items() if shutil.which(title.program)]
    chosen = bench.chosen([*parts, *installed])
    for name in chosen:
        if name in parts:
            parts[name](bench)
    if set(chosen) & set(installed):
        Table("Titles", "title", "limits", "first items", "half resolution saves", "whole runs")
    for name in chosen:
        if name in installed:
            check_title(bench, name)
