"""What the benchmarks share: running scenes and titles, reading reports, printing ratios."""

import gzip
import json
import os
import statistics
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass
class Bench:
    build: Path
    scratch: Path
    rounds: int
    seconds: float
    only: Sequence[str]
    renderer: Json = field(default_factory=dict)

    @property
    def report(self) -> Path:
        return self.scratch / "report.jsonl.gz"

    @property
    def is_software(self) -> bool:
        return "pipe" in self.renderer["renderer"]

    def chosen(self, names: Sequence[str]) -> list[str]:
        """Those that --only names, or all if it names none of them."""
        return [name for name in names if name in self.only] or list(names)

    def profiled(self, **settings: str) -> dict[str, str]:
        """The environment that records to `report` with these settings."""
        return {
            "LD_PRELOAD": str(self.build / "libglprof.so"),
            "GLPROF_OUTPUT": str(self.report),
            "GLPROF_LOG": "warn",
            **{f"GLPROF_{name.upper()}": value for name, value in settings.items()},
        }

    def scene(
        self,
        name: str,
        env: Mapping[str, str] | None = None,
        mode: str = "plain",
        length: str | None = None,
        prefix: Sequence[str] = (),
    ) -> Json:
        arguments = [name, self.renderer["steps"], length or f"{self.seconds}s", mode]
        return run_json([*prefix, self.build / "bench/scene", *arguments], env)

    def summary(self, *arguments: str | Path) -> Json:
        return run_json([self.build / "glprof", "summary", "--json", *arguments])

    def frames(self) -> list[Json]:
        with gzip.open(self.report, "rt", encoding="utf-8") as lines:
            return [json.loads(line) for line in lines]

    def interleave(self, variants: Mapping[str, Callable[[], Any]]) -> dict[str, list[Any]]:
        """Runs each variant once a round, in an order that rotates, so that drift hits all."""
        names = list(variants)
        results: dict[str, list[Any]] = {name: [] for name in names}
        for turn in range(self.rounds):
            for name in names[turn % len(names) :] + names[: turn % len(names)]:
                results[name].append(variants[name]())
        return results


def run_text(
    command: Sequence[str | Path],
    env: Mapping[str, str] | None = None,
    statuses: Sequence[int] = (0,),
) -> str:
    done = subprocess.run(
        command,
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
        check=False,
    )
    if done.returncode not in statuses:
        raise RuntimeError(f"{command[0]} ended with {done.returncode}: {done.stderr[-500:]}")
    return done.stdout + "\n" + done.stderr


def run_json(
    command: Sequence[str | Path],
    env: Mapping[str, str] | None = None,
    statuses: Sequence[int] = (0,),
) -> Json:
    return json_in(run_text(command, env, statuses))


def json_in(text: str) -> Json:
    result: Json = json.JSONDecoder().raw_decode(text, text.index("{"))[0]
    return result


def ratio(values: Iterable[float], bases: Iterable[float]) -> str:
    """The median of the rounds' ratios, and half the range between their quartiles."""
    ratios = [value / base for value, base in zip(values, bases)]
    low, middle, high = statistics.quantiles(ratios * 2, n=4, method="inclusive")
    return f"{middle:.3f} ±{(high - low) / 2:.3f}"


class Table:
    """A Markdown table that appears row by row."""

    def __init__(self, title: str, *headings: str) -> None:
        print(f"\n{title}\n")
        self.row(*headings)
        self.row(*["---"] * len(headings))

    @staticmethod
    def row(*cells: str) -> None:
        print("| " + " | ".join(cells) + " |", flush=True)
