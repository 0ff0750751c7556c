"""Reported GPU time against wall time between two glFinish calls."""

import statistics
from functools import partial

from harness import Bench, Json, Table, ratio

DETAILS = ["call", "auto", "pass", "frame"]
PARTS = [f"{kind} ×{weight}" for kind in ("draw", "dispatch") for weight in (1, 3, 9)]
# Which of a scene's bracketed parts belong to each category.
CATEGORY_PARTS = {
    "heavy": {"render": [1]},
    "mixed": {"render": [2, 4], "compute": [1, 3]},
    "medium": {"render": [1]},
    "tiny": {"render": [1]},
}


def record(bench: Bench, scene: str, detail: str) -> list[Json]:
    warm_up = bench.scene(scene, bench.profiled(detail=detail))["warmUp"]
    return bench.frames()[warm_up:]


def walls(bench: Bench, scene: str) -> list[float]:
    return list(bench.scene(scene, mode="wall")["wallMs"])


def event_medians(bench: Bench) -> list[float]:
    frames = record(bench, "weights", "call")
    return [statistics.median(f["events"][i]["gpuDurationMs"] for f in frames) for i in range(6)]


def category_medians(bench: Bench, scene: str, detail: str) -> Json:
    warm_up = bench.scene(scene, bench.profiled(detail=detail))["warmUp"]
    categories = bench.summary("--skip", str(warm_up), bench.report)["categories"]
    return {name: times["medianMs"] for name, times in categories.items()}


def weights(bench: Bench) -> None:
    table = Table("Single calls against wall time", "call", "wall ms", "reported")
    runs = bench.interleave(
        {"wall": partial(walls, bench, "weights"), "call": partial(event_medians, bench)}
    )
    for i, part in enumerate(PARTS):
        wall = [each[i] for each in runs["wall"]]
        reported = [each[i] for each in runs["call"]]
        table.row(part, f"{statistics.median(wall):.3f}", ratio(reported, wall))


def categories(bench: Bench) -> None:
    headings = ["scene", "category", "wall ms", *DETAILS, "auto / call"]
    table = Table("Category totals against wall time", *headings)
    for scene, parts in CATEGORY_PARTS.items():
        variants = {detail: partial(category_medians, bench, scene, detail) for detail in DETAILS}
        runs = bench.interleave({"wall": partial(walls, bench, scene), **variants})
        for category, indexes in parts.items():
            wall = [sum(each[i] for i in indexes) for each in runs["wall"]]
            times = {detail: [each[category] for each in runs[detail]] for detail in DETAILS}
            cells = [ratio(times[detail], wall) for detail in DETAILS]
            cells.append(ratio(times["auto"], times["call"]))
            table.row(scene, category, f"{statistics.median(wall):.3f}", *cells)


def sleep(bench: Bench) -> None:
    table = Table("Two draws with a 30 ms sleep between them, in ms", "wall", *DETAILS)
    cells = []
    for detail in DETAILS:
        totals = [frame["summary"]["renderMs"] for frame in record(bench, "sleep", detail)]
        cells.append(f"{statistics.median(totals):.3f} (at most {max(totals):.3f})")
    table.row(f"{sum(walls(bench, 'sleep')):.3f}", *cells)


def hidden(bench: Bench) -> None:
    headings = ["first timed alone in frame", "ranked first", "estimate against wall time"]
    table = Table("One heavy draw among 2,000 tiny ones, 300 frames at auto detail", *headings)
    found, estimates, wall, firsts = [], [], [], 0
    for _ in range(bench.rounds):
        wall.append(walls(bench, "hidden")[2])
        bench.scene("hidden", bench.profiled(), length="300")
        alone = (
            frame["frame"]
            for frame in bench.frames()
            if any(event.get("label") == "heavy" for event in frame["events"])
        )
        found.append(next(alone, -1))
        items = bench.summary("--by", "program", "--skip", "4", bench.report)["items"]
        firsts += items[0]["label"] == "heavy"
        estimates.append(sum(item["meanMs"] for item in items if item["label"] == "heavy"))
    frames = "never in some runs" if min(found) < 0 else f"{min(found)} to {max(found)}"
    table.row(frames, f"{firsts} of {bench.rounds}", ratio(estimates, wall))


def run(bench: Bench) -> None:
    for part in (weights, categories, sleep, hidden):
        part(bench)
