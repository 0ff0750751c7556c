"""Frame time with each tool, against the unprofiled program, from whole runs."""

import glob
import shutil
import statistics
from collections.abc import Callable
from functools import partial
from typing import Any

import titles
from harness import Bench, Table, ratio

SCENES = ["tiny", "tiny-switching", "medium", "medium-switching", "heavy", "mixed", "immediate"]
SCENES += ["small-fixed", "uploads", "lists"]
DETAILS = ["auto", "frame", "pass", "call"]
COLUMNS = ["nothing", "pair a run", "pair a call", *DETAILS, "off", "apitrace", "MangoHud"]
Variants = dict[str, Callable[[], float]]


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
    """The column "nothing" is the control: it shows the noise of the method."""
    by_detail = {detail: bench.profiled(detail=detail) for detail in DETAILS}
    return {"none": {}, "nothing": {}, **by_detail, "off": bench.profiled(capture="manual")}


def scene_variants(bench: Bench, scene: str) -> Variants:
    ways: dict[str, dict[str, Any]] = {key: {"env": e} for key, e in environments(bench).items()}
    ways |= {"pair a run": {"mode": "frame-pairs"}, "pair a call": {"mode": "pairs"}}
    ways |= other_tools(bench, scene)
    return {name: partial(frame_ms, bench, scene, how) for name, how in ways.items()}


def title_variants(bench: Bench, title: titles.Title) -> Variants:
    return {name: partial(title, bench, env) for name, env in environments(bench).items()}


def measure(bench: Bench, variants: Variants, columns: list[str], warm_up: int) -> list[str]:
    stated = []

    def at_auto() -> float:
        ms = variants["auto"]()
        stated.append(1 / (1 - bench.summary(f"--skip={warm_up}", bench.report)["overheadShare"]))
        return ms

    wanted = {name: variants[name] for name in ["none", *columns] if name in variants}
    times = bench.interleave(wanted | ({"auto": at_auto} if "auto" in wanted else {}))
    return [
        f"{statistics.median(times['none']):.3f}",
        *(ratio(times[name], times["none"]) if name in times else "" for name in columns),
        f"{statistics.median(stated):.3f}" if stated else "",
    ]


def run(bench: Bench) -> None:
    columns = bench.chosen(COLUMNS)
    table = Table("Frame time against no profiler", "scene", "ms", *columns, "auto, as stated")
    for name in bench.chosen([*SCENES, *titles.installed()]):
        if name in SCENES:
            cells = measure(bench, scene_variants(bench, name), columns, 2)
        else:
            cells = measure(bench, title_variants(bench, titles.installed()[name]), columns, 10)
        table.row(name, *cells)
