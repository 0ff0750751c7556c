"""Copies of a program take short turns, so that all meet the same machine. See turns.c."""

import contextlib
import os
import random
import select
import signal
import statistics
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from harness import Bench

PATIENCE_S = 120


@dataclass
class Program:
    command: Sequence[str | Path]
    turn: int  # frames; at least two, or glprof's budget would take the pauses for the program's
    warm_up: int  # turns
    turns: int
    env: Mapping[str, str] = field(default_factory=dict)
    screen: str = ""  # its size, if it needs one
    keys: Mapping[int, str] = field(default_factory=dict)  # by turn


@dataclass
class Tool:
    env: Mapping[str, str] = field(default_factory=dict)
    prefix: Sequence[str] = ()
    arguments: Sequence[str] = ()


@dataclass
class Side:
    env: dict[str, str]
    pipe: IO[str]
    pid: int = 0
    ms: list[float] = field(default_factory=list)
    faults: list[int] = field(default_factory=list)

    def await_turn(self) -> None:
        if not select.select([self.pipe], [], [], PATIENCE_S)[0]:
            raise RuntimeError("a side made no more frames")
        self.pid, ns, faults = map(int, self.pipe.readline().split())
        self.ms.append(ns / 1e6)
        self.faults.append(faults)
        while Path(f"/proc/{self.pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "T":
            os.sched_yield()


@contextlib.contextmanager
def screen_of(size: str) -> Iterator[dict[str, str]]:
    """Each side has its own, since some titles slow down without the focus."""
    if not size:
        yield {}
        return
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{size}x24", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield {"DISPLAY": f":{int(server.stdout.readline() if server.stdout else 0)}"}
        finally:
            server.terminate()


@contextlib.contextmanager
def start(bench: Bench, program: Program, tool: Tool, name: str) -> Iterator[Side]:
    pipe = bench.scratch / name
    pipe.unlink(missing_ok=True)
    os.mkfifo(pipe)
    preload = f"{bench.build}/bench/libturns.so {tool.env.get('LD_PRELOAD', '')}"
    own = {"TURNS_PIPE": str(pipe), "TURNS_FRAMES": str(program.turn), "LD_PRELOAD": preload}
    with screen_of(program.screen) as display, open(os.open(pipe, os.O_RDWR)) as reader:
        process = subprocess.Popen(
            [*tool.prefix, *program.command, *tool.arguments],
            env={**os.environ, **program.env, **tool.env, **display, **own},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            side = Side({**os.environ, **display}, reader)
            side.await_turn()
            yield side
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def play(bench: Bench, program: Program, tools: Mapping[str, Tool]) -> dict[str, Side]:
    """One copy for each tool. They take their turns in a random order."""
    with contextlib.ExitStack() as stack:
        sides = {
            name: stack.enter_context(start(bench, program, tools[name], name))
            for name in random.sample(list(tools), len(tools))
        }
        for turn in range(program.warm_up + program.turns):
            for side in random.sample(list(sides.values()), len(sides)):
                if turn in program.keys:
                    subprocess.run(["xdotool", "key", program.keys[turn]], env=side.env, check=True)
                os.kill(side.pid, signal.SIGCONT)
                side.await_turn()
    for side in sides.values():
        del side.ms[: -program.turns], side.faults[: -program.turns]
    return sides


def slowdown(base: Side, new: Side) -> float:
    """The ratio of the sums, without the tenth of the turns at each end of their ratios.

    Those are the machine's hiccups; a turn is long enough to hold all that a tool does regularly.
    """
    pairs = sorted(zip(base.ms, new.ms), key=lambda pair: pair[1] / pair[0])
    base_ms, new_ms = map(statistics.fmean, zip(*pairs[len(pairs) // 10 : -len(pairs) // 10]))
    return new_ms / base_ms
