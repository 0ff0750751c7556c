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
TURN_MS = 10
SHORTEST_TURN = 2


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


def scene_program(bench: Bench, name: str) -> Program:
    frame_ms = bench.scene(name, length="0.1s")["frameMs"]
    turn = max(round(TURN_MS / frame_ms), SHORTEST_TURN)
    command = [str(bench.build / "bench/scene"), name, bench.renderer["steps"], "100000000"]
    return Program(command, turn, 10, max(round(4000 * bench.seconds / (turn * frame_ms)), 20))


def title_programs(bench: Bench) -> dict[str, Program]:
    home = {"HOME": str(bench.scratch), "vblank_mode": "0", "__GL_SYNC_TO_VBLANK": "0"}
    base = Program([], SHORTEST_TURN, 25, 275, home | gate.SILENT, "640x480")
    sdl = replace(base, screen="" if titles.is_offscreen() else base.screen)
    fast = 1 if bench.is_software else 4
    programs = {}
    if "openarena" in titles.installed():
        command = titles.openarena_command(bench, frames=3000)
        programs["openarena"] = replace(sdl, command=command, turn=fast * SHORTEST_TURN)
    if "dsda-doom" in titles.installed():
        command = titles.dsda_doom_command(bench, frames=1400)
        programs["dsda-doom"] = replace(sdl, command=command, turn=2 * SHORTEST_TURN)
    if shutil.which("godot3"):
        programs["godot"] = replace(
            base, command=titles.godot_command(bench), warm_up=10, turns=100
        )
    if shutil.which("glxgears"):
        programs["glxgears"] = replace(base, command=["glxgears"], turn=fast * 25)
    for name, game in gate.installed_games().items():
        command = shlex.split(game.command)
        env = {**base.env, "HOME": str(game.make_home(bench, name)), "TURNS_STEP": "1"}
        keys = {frame // base.turn: key for frame, key in game.keys().items()}
        warm_up = max(keys, default=0) + base.warm_up
        programs[name] = replace(base, command=command, env=env, keys=keys, warm_up=warm_up)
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
