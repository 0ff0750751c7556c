"""How often `glprof diff` cries wolf, and how often it catches a slower shader, on real runs."""

import json
import random
import shutil
import subprocess
from collections import Counter
from pathlib import Path

from harness import Bench, Json, Table

SIDE = 5
COMPARISONS = 200


def record(bench: Bench, percent: int) -> tuple[list[Path], list[Path]]:
    """Takes turns, as the two sides of a comparison on one machine would."""
    pools: tuple[list[Path], list[Path]] = ([], [])
    for number in range(max(bench.rounds, SIDE) * 3):
        slow = number % 3 == 2
        path = bench.scratch / f"run-{number}.jsonl.gz"
        env = bench.profiled(output=str(path)) | {"SCENE_SLOWDOWN": str(percent * slow)}
        bench.scene("shaders", env, length=f"{2 * bench.seconds}s")
        pools[slow].append(path)
    return pools


def compare(bench: Bench, base: list[Path], new: list[Path]) -> Json:
    folders = [bench.scratch / "base", bench.scratch / "new"]
    for folder, runs in zip(folders, (base, new)):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for run_file in runs:
            (folder / run_file.name).symlink_to(run_file)
    command: list[str | Path] = [bench.build / "glprof", "diff", "--format", "json", *folders]
    result: Json = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    return result


def run(bench: Bench) -> None:
    percent = 20 if "pipe" in bench.renderer["renderer"] else 8
    plain, slow = record(bench, percent)
    chance = random.Random(1)
    alone: Counter[str] = Counter()
    slowed: Counter[str] = Counter()
    for _ in range(COMPARISONS):
        runs = chance.sample(plain, 2 * SIDE)
        alone[compare(bench, runs[:SIDE], runs[SIDE:])["verdict"]] += 1
        diff = compare(bench, runs[:SIDE], chance.sample(slow, SIDE))
        named = any(item["label"] == "heavy" for item in diff["culprits"]["program"][:1])
        slowed[diff["verdict"] if named or diff["verdict"] != "regression" else "misnamed"] += 1
    verdicts = ["regression", "misnamed", "too noisy to tell", "no change", "improvement"]
    title = f"Verdicts of {COMPARISONS} comparisons, drawn from {len(plain)} and {len(slow)} runs"
    table = Table(title, "new side", *verdicts)
    for name, counts in (("the same", alone), (f"one shader {percent}% slower", slowed)):
        table.row(name, *(str(counts[verdict]) for verdict in verdicts))
