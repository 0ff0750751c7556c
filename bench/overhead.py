"""Frame time with each tool, against the unprofiled program, in lockstep."""

import contextlib
import glob
import gzip
import json
import os
import shlex
import shutil
import statistics
from dataclasses import replace
from pathlib import Path

import gate
import titles
from harness import Bench, Table, ratio
from lockstep import Program, Side, Tool, play, slowdown

SCENES = ["tiny", "tiny-switching", "medium", "medium-switching", "heavy", "mixed", "immediate"]
SCENES += ["small-fixed", "uploads", "lists"]
COLUMNS = ["nothing", "auto", "untrimmed", "off", "frame", "pass", "call"]
COLUMNS += ["pair a run", "pair a call", "apitrace", "MangoHud"]
NO_TRIMMING = {"MALLOC_TRIM_THRESHOLD_": "1000000000", "MALLOC_TOP_PAD_": "67108864"}
TURN_MS = 50  # the writer wakes as often, and once more after each pause
SHORTEST_TURN = 2
# Roughly, on llvmpipe and on a GPU. Extreme Tux Racer's keys, 10 frames apart, need a turn each.
FRAME_MS = {"openarena": (8, 2), "dsda-doom": (2.5, 1), "godot": (26, 5), "glxgears": (0.3, 0.3)}
FRAME_MS |= {"etr": (7, 5), "neverball": (12, 2)}


def tools(bench: Bench, is_scene: bool) -> dict[str, Tool]:
    """The column "nothing" is the control: it shows the noise of the method."""
    found = {
        name: Tool(bench.profiled(detail=name, output=str(bench.scratch / f"{name}.gz")))
        for name in ("frame", "pass", "call")
    }
    found |= {"plain": Tool(), "nothing": Tool(), "auto": Tool(bench.profiled())}
    found["off"] = Tool(bench.profiled(capture="manual", output=str(bench.scratch / "off.gz")))
    found["plain untrimmed"] = Tool(NO_TRIMMING)
    found["untrimmed"] = Tool(bench.profiled(output=str(bench.scratch / "kept.gz")) | NO_TRIMMING)
    if is_scene:
        found["pair a run"] = Tool(arguments=["frame-pairs"])
        found["pair a call"] = Tool(arguments=["pairs"])
    for folder in glob.glob("/usr/lib/*64*/apitrace/wrappers"):
        wrapper = "egltrace.so" if is_scene or titles.is_offscreen() else "glxtrace.so"
        trace = str(bench.scratch / "trace")
        found["apitrace"] = Tool({"LD_PRELOAD": f"{folder}/{wrapper}", "TRACE_FILE": trace})
    for library in glob.glob("/usr/lib/*64*/mangohud/libMangoHud.so"):
        preload = f"{library.replace('.so', '_dlsym.so')}:{library}"
        found["MangoHud"] = Tool({"LD_PRELOAD": preload, "MANGOHUD_DLSYM": "1"})
    return found


def turn_of(frame_ms: float) -> int:
    return max(round(TURN_MS / frame_ms), SHORTEST_TURN)


def scene_program(bench: Bench, name: str) -> Program:
    turn = turn_of(bench.scene(name, length="0.1s")["frameMs"])
    command = [str(bench.build / "bench/scene"), name, bench.renderer["steps"], "100000000"]
    return Program(command, turn, 4, max(round(4000 * bench.seconds / TURN_MS), 20))


def title_programs(bench: Bench) -> dict[str, Program]:
    env = {"HOME": str(bench.scratch), "vblank_mode": "0", "__GL_SYNC_TO_VBLANK": "0"} | gate.SILENT

    def title(name: str, command: list[str], frames: int, is_sdl: bool = False) -> Program:
        turn = turn_of(FRAME_MS[name][0 if bench.is_software else 1])
        screen = "" if is_sdl and titles.is_offscreen() else "640x480"
        return Program(command, turn, titles.WARM_UP // turn + 1, frames // turn, env, screen)

    programs = {}
    if "openarena" in titles.installed():
        command = titles.openarena_command(bench, frames=3000)
        frames = 600 if bench.is_software else 2400
        programs["openarena"] = title("openarena", command, frames, is_sdl=True)
    if "dsda-doom" in titles.installed():
        command = titles.dsda_doom_command(bench, frames=1400)
        programs["dsda-doom"] = title("dsda-doom", command, 1300, is_sdl=True)
    if shutil.which("godot3"):
        programs["godot"] = title("godot", titles.godot_command(bench), 200)
    if shutil.which("glxgears"):
        programs["glxgears"] = title("glxgears", ["glxgears"], 12000)
    for name, game in gate.installed_games().items():
        base = title(name, shlex.split(game.command), 550)
        own = {"HOME": str(game.make_home(bench, name)), "TURNS_STEP": "1"}
        keys = {frame // base.turn: key for frame, key in game.keys().items()}
        warm_up = max(keys, default=0) + base.warm_up
        programs[name] = replace(base, env=env | own, keys=keys, warm_up=warm_up)
    return programs


def stated_ratio(report: Path, program: Program, plain: Side) -> float:
    """The report's frames hold the pauses, so only its costs are used. It was cut off, too."""
    costs = []
    with contextlib.suppress(EOFError), gzip.open(report, "rt", encoding="utf-8") as lines:
        for line in lines:
            costs.append(json.loads(line)["overheadMs"])
    cost_ms = statistics.fmean(costs[program.warm_up * program.turn :])
    return 1 + cost_ms * program.turn / statistics.fmean(plain.ms)


def measure(bench: Bench, program: Program, found: dict[str, Tool], names: list[str]) -> list[str]:
    bases = {name: "plain untrimmed" if name == "untrimmed" else "plain" for name in names}
    wanted = {name: found[name] for name in {"plain", "auto", *bases.values(), *names} & {*found}}
    rounds, stated = [], []
    for _ in range(bench.rounds):
        rounds.append(play(bench, program, wanted))
        stated.append(stated_ratio(bench.report, program, rounds[-1]["plain"]))

    def mean(name: str, figure: str) -> float:
        values = [value for sides in rounds for value in getattr(sides[name], figure)]
        return statistics.fmean(values) / program.turn

    def cell(name: str) -> str:
        ratios = [slowdown(sides[bases[name]], sides[name]) for sides in rounds]
        return ratio(ratios, [1] * len(ratios))

    return [
        f"{mean('plain', 'ms'):.3f}",
        *(cell(name) if name in found else "" for name in names),
        f"{statistics.median(stated):.3f}",
        f"{mean('plain', 'faults'):.0f}, {mean('auto', 'faults'):.0f}",
    ]


def run(bench: Bench) -> None:
    if not bench.is_software:
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-2:])  # cores differ in speed
    columns = bench.chosen(COLUMNS)
    headings = ["program", "ms", *columns, "auto, as stated", "page faults without, with"]
    table = Table("Frame time against no profiler", *headings)
    programs = title_programs(bench)
    for name in bench.chosen([*programs, *SCENES]):
        program = scene_program(bench, name) if name in SCENES else programs[name]
        table.row(name, *measure(bench, program, tools(bench, name in SCENES), columns))
