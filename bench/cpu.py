"""What `glprof run --cpu` costs, and whether its shares match perf's and a known program's."""

import bisect
import functools
import re
import shutil
import statistics
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import titles
from harness import Bench, Table, ratio, run_json, run_text

Shares = dict[str, float]
COMPARED = 10


def glprof_run(bench: Bench, *options: str) -> list[str]:
    return [str(bench.build / "glprof"), "run", "-o", str(bench.report), *options, "--"]


def cost(bench: Bench) -> None:
    """The scene spins by the thread's own clock, so the machine's speed does not move it."""
    ways = {"plain": glprof_run(bench), "control": glprof_run(bench)}
    ways["--cpu"] = glprof_run(bench, "--cpu")
    if shutil.which("perf"):
        perf = ["perf", "record", "-q", "-F", "125", "--call-graph", "dwarf"]
        ways["perf"] = [*glprof_run(bench), *perf, "-o", str(bench.scratch / "perf.data"), "--"]

    def frame_ms(prefix: Sequence[str], command: Sequence[str]) -> float:
        titles.on_screen(bench, [*prefix, *command], {})
        return float(bench.summary("--frames=50-", bench.report)["frameTime"]["meanMs"])

    commands = {"weights": [str(bench.build / "bench/weights"), "300"]}
    if "openarena" in titles.installed():
        commands["openarena"] = titles.openarena_command(bench, frames=300)
    table = Table("Frame time against glprof run", "program", "ms", *list(ways)[1:])
    for name, command in commands.items():
        times = bench.interleave(
            {way: functools.partial(frame_ms, prefix, command) for way, prefix in ways.items()}
        )
        ratios = (ratio(times[way], times["plain"]) for way in list(ways)[1:])
        table.row(name, f"{statistics.median(times['plain']):.1f}", *ratios)


def weights(bench: Bench) -> None:
    table = Table("Functions that weigh 10, 30 and 60%", "program", "shares")
    stripped = bench.scratch / "weights"
    run_text(["strip", "-o", stripped, bench.build / "bench/weights"])
    for name, program in (("with symbols", bench.build / "bench/weights"), ("stripped", stripped)):
        run_text([*glprof_run(bench, "--cpu"), program, "3000"])
        items = bench.summary("--by=function", bench.report)["items"]
        own = sorted([item["meanMs"] for item in items if item["module"] == "weights"][:3])
        table.row(name, ", ".join(f"{100 * ms / sum(own):.1f}" for ms in own))


def memory(bench: Bench) -> None:
    table = Table("Peak memory of glprof while it samples", "frames", "MB")
    for frames in (600, 6000):
        script = (
            f'"$0" {frames}; awk \'/VmHWM/ {{print "{{\\"kB\\":" $2 "}}"}}\' /proc/$PPID/status'
        )
        command = ["sh", "-c", script, str(bench.build / "bench/weights")]
        peak = run_json([*glprof_run(bench, "--cpu"), *command])["kB"]
        table.row(str(frames), f"{peak / 1000:.1f}")


@functools.cache
def function_starts(path: str) -> list[int]:
    frames = run_text(["readelf", "--debug-dump=frames", path], statuses=(0, 1))
    return sorted(int(start, 16) for start in re.findall(r"FDE cie=\w+ pc=(\w+)", frames))


def one_name(function: str) -> str:
    """One function of glibc has both of these."""
    return function.replace("__memmove_", "__memcpy_")


def function_of(path: str, offset: int, symbol: str) -> str:
    if not Path(path).is_file() or path.endswith(".map"):
        return "(generated code)"
    starts, name = function_starts(path), Path(path).name
    start = starts[bisect.bisect(starts, offset) - 1] if starts else 0
    return f"{name}+{start:#x}" if symbol == "[unknown]" else one_name(f"{symbol} ({name})")


def perf_shares(data: Path) -> Shares:
    """Time in the kernel goes to the function that entered it, as with glprof."""
    text = run_text(["perf", "script", "-i", data, "--no-inline", "-F", "ip,sym,dso"])
    counts: Counter[str] = Counter()
    for stack in text.split("\n\n"):
        calls = re.findall(r"^\s*(\w+) (.*) \((.*)\)$", stack, re.MULTILINE)
        for offset, symbol, path in [call for call in calls if len(call[0]) < 16][:1]:
            counts[function_of(path, int(offset, 16), symbol.split("@")[0])] += 1
    return {name: count / sum(counts.values()) for name, count in counts.items()}


def by_module(shares: Shares) -> Shares:
    modules: Shares = {}
    for name, share in shares.items():
        module = re.sub(r"^.+ \((.*)\)$|\+0x\w+$", r"\1", name)
        modules[module] = modules.get(module, 0) + share
    return modules


def worst_gap(ours: Shares, truth: Shares) -> str:
    names = [name for side in (ours, truth) for name, _ in Counter(side).most_common(COMPARED)]
    name = max(names, key=lambda name: abs(ours.get(name, 0) - truth.get(name, 0)))
    return f"{name}: {100 * ours.get(name, 0):.1f} against {100 * truth.get(name, 0):.1f}"


def against_perf(bench: Bench) -> None:
    table = Table("OpenArena under both: the share furthest from perf's", "modules", "functions")
    data = bench.scratch / "perf.data"
    perf = ["perf", "record", "-q", "-e", "cpu-clock", "-F", "499", "-g", "-o", str(data), "--"]
    for _ in range(bench.rounds):
        command = [
            *glprof_run(bench, "--cpu"),
            *perf,
            *titles.openarena_command(bench, frames=1500),
        ]
        titles.on_screen(bench, command, {})
        items = bench.summary("--by=function", "--top=0", "--frames=0-", bench.report)["items"]
        ours, truth = {one_name(item["name"]): item["share"] for item in items}, perf_shares(data)
        table.row(worst_gap(by_module(ours), by_module(truth)), worst_gap(ours, truth))


def run(bench: Bench) -> None:
    parts = {"cost": cost, "weights": weights, "memory": memory}
    if shutil.which("perf") and "openarena" in titles.installed():
        parts["perf"] = against_perf
    for name in bench.chosen(list(parts)):
        parts[name](bench)
