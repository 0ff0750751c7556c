"""What a fixed step and a demo cost a timedemo, which draws the same frames without them."""

import dataclasses
import statistics
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

import titles
from harness import Bench, Table, ratio

Command = Callable[[Bench], Sequence[str]]
Times = tuple[float, float]  # by a stopwatch, with every hold and picture; and as reported


def play(bench: Bench, side: str, command: Command, options: Sequence[str]) -> Times:
    own = dataclasses.replace(bench, scratch=bench.scratch / side)
    own.scratch.mkdir(exist_ok=True)
    own.report.unlink(missing_ok=True)

    def under_glprof(_: Bench, env: Mapping[str, str]) -> str:
        glprof = [str(own.build / "glprof"), "run", "--log", "warn", "-o", str(own.report)]
        return titles.on_screen(own, [*glprof, *options, "--", *command(own)], env)

    wall = titles.by_stopwatch(under_glprof)(own, {})
    return wall, own.summary("--skip", str(titles.WARM_UP), own.report)["frameTime"]["meanMs"]


def play_pair(bench: Bench, command: Command, options: Sequence[str]) -> tuple[Times, Times]:
    """Both run at once, so that they meet the same machine."""
    with ThreadPoolExecutor() as pool:
        base = pool.submit(play, bench, "base", command, [])
        other = pool.submit(play, bench, "other", command, options)
    return base.result(), other.result()


def run(bench: Bench) -> None:
    commands: dict[str, Command] = {
        "openarena": titles.openarena_command,
        "dsda-doom": titles.dsda_doom_command,
    }
    variants = {"control": [], "fixed step": ["--fixed-step", "60"]}
    if not titles.is_offscreen():
        demo = bench.scratch / "look.demo"
        looks = (f"{frame} look 1 0\n" for frame in range(titles.WARM_UP, titles.FRAMES))
        demo.write_text("fps 60\n" + "".join(looks))
        variants["mouse"] = ["--demo", str(demo)]
    heading = "Frame time against the same timedemo under plain glprof run"
    table = Table(heading, "title", "with", "ms", "by stopwatch", "as reported")
    for name in bench.chosen([name for name in commands if name in titles.installed()]):
        for key in bench.chosen(list(variants)):
            pairs = [play_pair(bench, commands[name], variants[key]) for _ in range(bench.rounds)]
            bases, others = zip(*pairs)
            ratios = [ratio((o[at] for o in others), (b[at] for b in bases)) for at in (0, 1)]
            table.row(name, key, f"{statistics.median(b[0] for b in bases):.2f}", *ratios)
