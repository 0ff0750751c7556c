"""Frame time with each tool, against the unprofiled program."""

import glob
import shutil
import statistics
from collections.abc import Callable
from functools import partial
from typing import Any

import titles
from harness import Bench, Table, ratio

SCENES = ["tiny", "tiny-switching", "medium", "medium-switching", "heavy", "mixed", "immediate"]
DETAILS = ["auto", "frame", "pass", "call"]
COLUMNS = ["nothing", "pair a run", "pair a call", *DETAILS, "off", "apitrace", "MangoHud"]
Row = tuple[float, dict[str, str]]  # the unprofiled frame time, and a ratio for each column


def other_tools(bench: Bench, scene: str) -> dict[str, dict[str, Any]]:
    """Those that are installed, and survive this scene."""
    tools: dict[str, dict[str, Any]] = {}
    if shutil.which("apitrace"):
        trace = str(bench.scratch / "trace")
        tools["apitrace"] = {"prefix": ["apitrace", "trace", "--api", "egl", "-o", trace]}
    for library in glob.glob("/usr/lib/*64*/mangohud/libMangoHud.so"):
        preload = f"{library.replace('.so', '_dlsym.so')}:{library}"
        tools["MangoHud"] = {"env": {"LD_PRELOAD": preload, "MANGOHUD_DLSYM": "1"}}
    for name, how in list(tools.items()):
        try:
            bench.scene(scene, length="1", **how)
        except RuntimeError:
            del tools[name]
    return tools


def frame_ms(bench: Bench, scene: str, how: dict[str, Any]) -> float:
    return float(bench.scene(scene, **how)["frameMs"])


def environments(bench: Bench) -> dict[str, dict[str, str]]:
    by_detail = {detail: bench.profiled(detail=detail) for detail in DETAILS}
    return {**by_detail, "off": bench.profiled(capture="manual")}


def across_runs(bench: Bench, variants: dict[str, Callable[[], float]]) -> Row:
    times = bench.interleave(variants)
    cells = {name: ratio(times[name], times["none"]) for name in variants}
    return statistics.median(times["none"]), cells


def scene_row(bench: Bench, scene: str, columns: list[str]) -> Row:
    """glprof and the bare stamps can be bypassed within a run; the other tools cannot.

    The column "nothing" is the control: it shows the bias and the noise of the method."""
    ways: dict[str, dict[str, Any]] = {key: {"env": e} for key, e in environments(bench).items()}
    ways |= {"nothing": {}, "pair a run": {"mode": "frame-pairs"}, "pair a call": {"mode": "pairs"}}
    cells, plain = {}, []
    for name in filter(ways.__contains__, columns):
        length = f"{bench.rounds * bench.seconds}ab"
        blocks = bench.scene(scene, length=length, **ways[name])["blocks"]
        cells[name] = ratio(*zip(*blocks))
        plain += [without for _, without in blocks]
    tools = other_tools(bench, scene) if set(columns) - set(ways) else {}
    rivals: dict[str, dict[str, Any]] = {"none": {}}
    rivals |= tools
    variants: dict[str, Callable[[], float]] = {
        name: partial(frame_ms, bench, scene, how) for name, how in rivals.items()
    }
    base, more = across_runs(bench, variants) if tools or not plain else (0, {})
    return statistics.median(plain or [base]), cells | more


def title_row(bench: Bench, title: titles.Title, columns: list[str]) -> Row:
    wanted = {key: env for key, env in environments(bench).items() if key in columns}
    wanted["none"] = {}
    return across_runs(bench, {key: partial(title, bench, env) for key, env in wanted.items()})


def run(bench: Bench) -> None:
    columns = [column for column in COLUMNS if column in bench.only] or COLUMNS
    known = [*SCENES, *titles.installed()]
    table = Table("Frame time against no profiler", "scene", "ms", *columns)
    for name in [name for name in known if name in bench.only] or known:
        if name in SCENES:
            base, cells = scene_row(bench, name, columns)
        else:
            base, cells = title_row(bench, titles.installed()[name], columns)
        table.row(name, f"{base:.3f}", *(cells.get(column, "") for column in columns))
