"""The size of reports, the library's memory, and the speed of the writer and the reader."""

import os
import statistics
import subprocess
import time
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import titles
from harness import Bench, Table, run_json, run_text

WAYS = ("preload", "run")


def measure(command: Sequence[str | Path], check: bool = True) -> tuple[float, float]:
    """Seconds, and peak resident MB."""
    start = time.perf_counter()
    done = subprocess.run(
        ["/usr/bin/time", "-f", "%M", *command],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        check=check,
    )
    return time.perf_counter() - start, int(done.stderr.split()[-1]) / 1000


def record_source(bench: Bench) -> str:
    """Leaves a report at call detail, of a real title if there is one."""
    for name, title in reversed(titles.installed().items()):
        title(bench, bench.profiled(detail="call"))
        return name
    bench.scene("medium", bench.profiled(detail="call"), length="30")
    return "medium"


def footprint(bench: Bench) -> None:
    table = Table("Peak resident MB", "title", "unprofiled", "auto", "call")
    for name, title in titles.installed().items():
        peak = bench.scratch / "peak"
        cells = []
        ways: list[dict[str, str]] = [{}, bench.profiled(), bench.profiled(detail="call")]
        for env in ways:
            peaks = []
            for _ in range(3):
                title(bench, {**env, titles.PEAK_FILE: str(peak)})
                peaks.append(int(peak.read_text()) / 1000)
            cells.append(f"{statistics.median(peaks):.1f}")
        table.row(name, *cells)


def start_up(bench: Bench) -> None:
    def seconds(command: Sequence[str | Path], env: Mapping[str, str]) -> float:
        start = time.perf_counter()
        run_text(command, env)
        return time.perf_counter() - start

    table = Table("Start-up", "program", "ms", "with the preload", "under glprof run")
    run_it = [str(bench.build / "glprof"), "run", "-o", str(bench.report), "--"]
    scene = [str(bench.build / "bench/scene"), "tiny", "1", "1"]
    for name, command in (("true", ["true"]), ("one frame", scene)):
        ways = {
            "plain": partial(seconds, command, {}),
            "preload": partial(seconds, command, bench.profiled()),
        }
        if command is scene:
            ways["run"] = partial(seconds, run_it + command, {})
        times = {
            way: 1000 * statistics.median(each) for way, each in bench.interleave(ways).items()
        }
        more = [f"{times[way] - times['plain']:+.1f}" if way in times else "" for way in WAYS]
        table.row(name, f"{times['plain']:.1f}", *more)


def commands(bench: Bench) -> None:
    """Ten times an hour's play is 2,160,000 frames at 60 a second."""
    if "openarena" not in titles.installed():
        return
    titles.play_openarena(bench, bench.profiled())
    long, out = bench.scratch / "long.jsonl.gz", bench.scratch / "out"
    words: dict[str, list[str | Path]] = {
        "summary": ["summary", long],
        "html": ["html", "-o", out, long],
        "export": ["export", "--format", "perfetto", "-o", out, long],
        "diff": ["diff", long, bench.report],
    }
    table = Table("Commands against gzip -t, and their MB", "frames", "gzip -t, s", *words)
    for frames in (10_000, 1_000_000, 2_160_000):
        run_json([bench.build / "bench/lengthen", bench.report, str(frames), long])
        unpack, _ = measure(["gzip", "-t", long])
        cells = []
        for each in words.values():
            out.unlink(missing_ok=True)
            seconds, megabytes = measure([bench.build / "glprof", *each], check=each[0] != "diff")
            cells.append(f"{seconds / unpack:.1f}, {megabytes:.0f}")
        table.row(f"{frames:,}", f"{unpack:.2f}", *cells)


def calls(bench: Bench) -> None:
    source = record_source(bench)
    size = bench.report.stat().st_size / bench.summary(bench.report)["events"]
    Table("Report size at call detail", "program", "bytes an event").row(source, f"{size:.1f}")

    headings = ["frames", "writer's mode", "events", "writer, M events/s", "summary, s"]
    headings += ["M events/s", "against gzip -t", "summary, MB"]
    table = Table(f"Long reports made from {source}'s frames", *headings)
    long = bench.scratch / "long.jsonl.gz"
    for frames, mode in ((10_000, ""), (10_000, "fast"), (100_000, "fast")):
        made = run_json([bench.build / "bench/lengthen", bench.report, str(frames), long, mode])
        millions = made["events"] / 1e6
        seconds, megabytes = measure([bench.build / "glprof", "summary", long])
        unpack, _ = measure(["gzip", "-t", long])
        table.row(
            f"{frames:,}",
            "behind" if mode else "keeping up",
            f"{millions:.1f} M",
            f"{millions / made['seconds']:.2f}",
            f"{seconds:.2f}",
            f"{millions / seconds:.2f}",
            f"{seconds / unpack:.2f}",
            f"{megabytes:.1f}",
        )


def run(bench: Bench) -> None:
    if not os.access("/usr/bin/time", os.X_OK):
        print("\nSkipping throughput, which needs /usr/bin/time (Debian: time)")
        return
    parts = {"start-up": start_up, "footprint": footprint, "calls": calls, "commands": commands}
    for name in bench.chosen(list(parts)):
        parts[name](bench)
