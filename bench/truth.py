"""glprof's verdicts and rankings, against truth that is found without its timers."""

import json
import re
import shutil
import statistics
from collections import Counter, defaultdict
from functools import partial

import titles
from harness import Bench, Json, Table, run_json
from titles import Play

GAME_FRAMES = 600
CANDIDATES = 12
PROGRAM_NAMES = 64
FIRST_PROGRAM = 2048  # see knockout.c
HOLDS = {"320x240": 1000, "1920x1080": 45, "3840x2160": 12}  # clears that outlast a frame's calls


def knock_out(bench: Bench, play: Play, **settings: str) -> list[Json]:
    env = {f"KNOCKOUT_{name.upper()}": value for name, value in settings.items()}
    log = play(bench, env | {"LD_PRELOAD": f"{bench.build}/bench/libknockout.so"})
    return [json.loads(text) for text in re.findall(r"^knockout (.*)", log, re.M)][titles.WARM_UP :]


def profile(bench: Bench, play: Play, **settings: str) -> Json:
    play(bench, bench.profiled(**settings))
    return bench.summary("--by=program", "--top=9999", f"--skip={titles.WARM_UP}", bench.report)


def held(bench: Bench) -> None:
    headings = ["size", "held ms", "glprof's ms", "95% interval", "at call detail", "verdicts"]
    table = Table("OpenArena's GPU time, against a GPU that is held back", *headings)
    for size, clears in HOLDS.items():
        play = partial(titles.play_openarena, size=size)
        truth = statistics.fmean(frame["ms"] for frame in knock_out(bench, play, hold=str(clears)))
        runs = [profile(bench, play) for _ in range(3)] + [profile(bench, play, detail="call")]
        times = [f"{run['gpuTime']['meanMs']:.3f}" for run in runs]
        verdicts = [
            f"{verdict['bound']} {verdict['shares'][verdict['bound']]:.0%}"
            for verdict in (run["verdict"] for run in runs)
        ]
        interval = "{lowMs:.3f} to {highMs:.3f}".format(**runs[0]["gpuTime"])
        cells = [", ".join(times[:3]), interval, times[3], ", ".join(verdicts)]
        table.row(size, f"{truth:.3f}", *cells)


def savings(frames: list[Json]) -> dict[int, float]:
    """Neighbouring frames are alike but for what was left out, and that was picked at random."""
    result = {}
    for index, (name, *_) in enumerate(frames[0]["names"]):
        steps = [
            (after["ms"] - before["ms"]) * change
            for before, after in zip(frames, frames[1:])
            if (change := after["names"][index][2] - before["names"][index][2])
        ]
        if any(frame["names"][index][1] for frame in frames):
            result[name] = statistics.fmean(steps)
    return result


def texture_of(item: Json) -> int | None:
    match = re.match(r"fixed (?:texture (\d+)|at )", item["name"])
    return int(match[1] or 0) if match else None


def costliest(bench: Bench, play: Play, by: str, items: list[Json]) -> tuple[Json, float]:
    """The item whose absence saves most. A program is recognised by its number of calls."""
    textures = [name for name in map(texture_of, items) if name is not None][:CANDIDATES]
    names = ",".join(map(str, textures if by == "texture" else range(PROGRAM_NAMES)))
    frames = [frame for _ in range(3) for frame in knock_out(bench, play, by=by, names=names)]
    saved, name = max((saved, name) for name, saved in savings(frames).items())
    if by == "texture":
        return next(item for item in items if texture_of(item) == name), saved
    calls = statistics.fmean(frame["names"][name][1] for frame in frames)
    return min(items, key=lambda item: abs(float(item["callsPerFrame"]) - calls)), saved


def held_costs(frames: list[Json]) -> list[tuple[float, float, int]]:
    """Each name's milliseconds and calls a frame, the costliest first."""
    ms: defaultdict[int, float] = defaultdict(float)
    calls: defaultdict[int, float] = defaultdict(float)
    for name, draws, _, took_ms in (entry for frame in frames for entry in frame["names"]):
        ms[name] += took_ms / len(frames)
        calls[name] += draws / len(frames)
    return sorted(((ms[name], calls[name], name) for name in ms), reverse=True)


def estimate(run: Json, name: int, calls: float) -> list[float]:
    """The mean and its interval. A texture may be drawn from several places."""
    if name < FIRST_PROGRAM:
        items = [item for item in run["items"] if texture_of(item) == name]
    else:
        items = [min(run["items"], key=lambda item: abs(float(item["callsPerFrame"]) - calls))]
    return [sum(item[key] for item in items) for key in ("meanMs", "lowMs", "highMs")]


def held_rankings(bench: Bench) -> None:
    headings = ["title", "held ms", "glprof against that", "within 25%", "intervals that hold"]
    table = Table("The five costliest items, against a GPU that is held back", *headings)
    cases = [("openarena", titles.play_openarena, size, 3400) for size in HOLDS]
    cases += [("neverball", titles.play_neverball, "1920x1080", 2000)]
    cases += [("dsda-doom", titles.play_dsda_doom, "1920x1080", 1400)]
    for title, start, size, frames in cases:
        if title not in bench.chosen([*titles.installed()]):
            continue
        play = partial(start, size=size, frames=frames)
        truths = held_costs(knock_out(bench, play, by="item", hold=str(HOLDS[size])))[:5]
        runs = [profile(bench, play) for _ in range(bench.rounds)]
        ratios = [
            [value / ms for value in estimate(run, name, calls)]
            for run in runs
            for ms, calls, name in truths
        ]
        means = [mean for mean, _, _ in ratios]
        table.row(
            f"{title}, {size}",
            ", ".join(f"{ms:.3f}" for ms, _, _ in truths),
            f"{min(means):.2f} to {max(means):.2f}",
            f"{sum(abs(mean - 1) <= 0.25 for mean in means)} of {len(means)}",
            f"{sum(low <= 1 <= high for _, low, high in ratios)} of {len(means)}",
        )


def count_false_culprits(bench: Bench, runs: int) -> int:
    """Compares each kept report with the next."""
    found = 0
    for run in range(runs):
        pair = [bench.scratch / f"kept{index % runs}" for index in (run, run + 1)]
        options = ["--format=json", f"--skip={titles.WARM_UP}"]
        diff = run_json([bench.build / "glprof", "diff", *options, *pair], statuses=(0, 1))
        found += any(item["significant"] for each in diff["culprits"].values() for item in each)
    return found


def rankings(bench: Bench) -> None:
    headings = ["title", "costliest by leaving out", "saves ms", "glprof's ms", "ranked first"]
    headings += ["first or tied"]
    table = Table("The costliest item", *headings, "named as clear", "culprit against itself")
    plays: dict[str, tuple[Play, str]] = {
        "openarena": (titles.play_openarena, "texture"),
        "dsda-doom": (titles.play_dsda_doom, "program"),
    }
    for name in bench.chosen([name for name in plays if name in titles.installed()]):
        play, by = plays[name]
        item, saved = costliest(bench, play, by, profile(bench, play, detail="call")["items"])
        runs = []
        for run in range(bench.rounds):
            runs.append(profile(bench, play))
            shutil.copy(bench.report, bench.scratch / f"kept{run}")
        own = [each for run in runs for each in run["items"] if each["name"] == item["name"]]
        times = [each["meanMs"] for each in own]
        firsts = sum(run["items"][0]["name"] == item["name"] for run in runs)
        named = Counter(run["culprit"] == item["name"] for run in runs if run["culprit"])
        table.row(
            name,
            item["name"],
            f"{saved:.2f}",
            f"{min(times):.2f} to {max(times):.2f}",
            f"{firsts} of {len(runs)}",
            f"{sum(each['place'] == 1 for each in own)} of {len(runs)}",
            f"{named[True]} rightly, {named[False]} wrongly",
            f"{count_false_culprits(bench, len(runs))} of {len(runs)}",
        )


def game_round(bench: Bench, seed: int) -> tuple[float, bool, list[bool]]:
    """The worst error of a share, whether all counts are exact, and which intervals hold."""
    command = [str(bench.build / "bench/game"), str(seed), str(GAME_FRAMES)]
    truth = run_json([*command, "truth"])["materials"]
    run_json([*command, "play"], bench.profiled())
    summary = bench.summary("--by=label", "--top=99", "--skip=1", bench.report)
    items = {item["name"]: item for item in summary["items"]}
    # The machine's speed changes between two runs, so shares are compared.
    true_total = sum(material["ms"] for material in truth.values())
    total = sum(items[name]["meanMs"] for name in truth)
    errors, exact, holds = [], True, []
    for name, material in truth.items():
        item, true_ms = items[name], total * material["ms"] / true_total
        errors.append(abs(item["meanMs"] - true_ms) / total)
        exact &= round(item["callsPerFrame"] * summary["frames"]) == material["calls"]
        exact &= round(item["verticesPerFrame"] * summary["frames"]) == material["vertices"]
        holds.append(item["lowMs"] <= true_ms <= item["highMs"])
    return max(errors), exact, holds


def game(bench: Bench) -> None:
    headings = ["seeds", "worst share, points off", "counts exact", "intervals that hold"]
    table = Table(f"A game-like scene of {GAME_FRAMES} frames", *headings)
    errors, exact, holds = zip(*(game_round(bench, seed) for seed in range(1, bench.rounds + 1)))
    held_truth = [each for seed in holds for each in seed]
    table.row(
        str(bench.rounds),
        f"{100 * statistics.median(errors):.1f} (at most {100 * max(errors):.1f})",
        f"{sum(exact)} of {len(exact)}",
        f"{sum(held_truth)} of {len(held_truth)}",
    )


def run(bench: Bench) -> None:
    parts = bench.chosen(["game", "held", "items", "rankings"])
    if "game" in parts:
        game(bench)
    if not bench.is_software and "held" in parts and "openarena" in titles.installed():
        held(bench)
    if not bench.is_software and "items" in parts:
        held_rankings(bench)
    if bench.is_software and "rankings" in parts:
        rankings(bench)
