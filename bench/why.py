"""Whether `glprof why` finds the limit that a scene was built to have, and true savings."""

import json
import statistics
import time

import titles
from harness import Bench, Json, Table, json_in, run_text

SCENES = {"lists": "geometry"}
SCENES |= {name: name for name in ("fill", "geometry", "compute", "driver", "program", "capped")}


def why_command(bench: Bench, skip: str) -> list[str]:
    return [str(bench.build / "glprof"), "why", "--json", "--skip", skip, "-o", str(bench.report)]


def holds_zero(answer: Json) -> bool:
    control = next(each for each in answer["experiments"] if each["name"] == "control")
    return bool(control["lowMs"] <= 0 <= control["highMs"])


def limits(bench: Bench) -> None:
    table = Table("Limits", "scene", "right", "control holds 0", "longest run")
    for scene, limit in SCENES.items():
        answers, longest = [], 0.0
        for _ in range(bench.rounds):
            began = time.monotonic()
            command = [*why_command(bench, "1s"), "--", str(bench.build / "bench/limited"), scene]
            answers.append(json_in(run_text(command)))
            longest = max(longest, time.monotonic() - began)
        counts = (sum(each["limit"] == limit for each in answers), sum(map(holds_zero, answers)))
        table.row(scene, *(f"{count} of {len(answers)}" for count in counts), f"{longest:.0f} s")


def shares(bench: Bench) -> None:
    """Shares, since the machine's speed changes between the two measurements."""
    table = Table("Three shaders, each as a share of their sum", "timed alone", "by why")
    for _ in range(bench.rounds):
        text = run_text([*why_command(bench, "1s"), "--", bench.build / "bench/limited", "sum"])
        alone = json.loads(text[text.index('{"aloneMs"') :].splitlines()[0])["aloneMs"]
        saved = [item["savedMs"] for item in json_in(text)["items"]]
        cells = (", ".join(f"{x / sum(xs):.3f}" for x in sorted(xs)) for xs in (alone, saved))
        table.row(*cells)


def openarena(bench: Bench) -> None:
    table = Table("OpenArena", "size", "limits", "first items", "median saving of the first")
    for size in ["320x240"] if bench.is_software else ["320x240", "3840x2160"]:
        command = [*why_command(bench, "50"), "--", *titles.openarena_command(bench, size)]
        answers = [json_in(titles.on_screen(bench, command, {})) for _ in range(bench.rounds)]
        firsts = [answer["items"][0] for answer in answers]
        table.row(
            size,
            ", ".join(answer["limit"] for answer in answers),
            ", ".join(item["title"] for item in firsts),
            f"{statistics.median(item['savedMs'] for item in firsts):.2f} ms",
        )


def run(bench: Bench) -> None:
    parts = {"limits": limits, "shares": shares}
    parts |= {"openarena": openarena} if "openarena" in titles.installed() else {}
    for name in bench.chosen(list(parts)):
        parts[name](bench)
