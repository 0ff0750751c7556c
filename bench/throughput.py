"""The size of reports, the library's memory, and the speed of the writer and the reader."""

import os
import statistics
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

import titles
from harness import Bench, Table, run_json


def measure(command: Sequence[str | Path]) -> tuple[float, float]:
    """Seconds, and peak resident MB."""
    start = time.perf_counter()
    done = subprocess.run(
        ["/usr/bin/time", "-f", "%M", *command],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        check=True,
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


def run(bench: Bench) -> None:
    if not os.access("/usr/bin/time", os.X_OK):
        print("\nSkipping throughput, which needs /usr/bin/time (Debian: time)")
        return
    footprint(bench)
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
