"""Real programs, where they are installed. Each run returns the title's own frame time."""

import re
import shutil
import statistics
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from harness import Bench, run_text

Title = Callable[[Bench, Mapping[str, str]], float]
PEAK_FILE = "BENCH_PEAK_FILE"  # in a run's environment: where to write its peak resident kB
ENGINE = Path("/usr/lib/ioquake3/ioquake3")
GAME = Path("/usr/lib/openarena")


def on_screen(command: Sequence[str | Path], env: Mapping[str, str]) -> str:
    settings = [f"{name}={value}" for name, value in env.items()]
    screen = ["xvfb-run", "-a", "-s", "-screen 0 800x600x24"]
    timer = ["/usr/bin/time", "-f", "%M", "-o", env[PEAK_FILE]] if PEAK_FILE in env else []
    return run_text([*screen, *timer, "env", "vblank_mode=0", *settings, *command])


def glmark2(_: Bench, env: Mapping[str, str]) -> float:
    scenes = ["build", "texture", "shading", "ideas:speed=0.0001", "desktop", "shadow"]
    options = [word for scene in scenes for word in ("-b", f"{scene}:duration=0.5")]
    times = re.findall(r"FrameTime: ([\d.]+) ms", on_screen(["glmark2", *options], env))
    return statistics.geometric_mean(map(float, times))


def openarena(bench: Bench, env: Mapping[str, str]) -> float:
    """The start of a timedemo, which draws the same frames in every run."""
    settings = {
        "com_basegame": "baseoa", "fs_basepath": str(GAME), "com_homepath": ".openarena",
        "com_legacyprotocol": "71", "com_protocol": "71", "net_enabled": "0", "s_initsound": "0",
        "r_mode": "3", "r_fullscreen": "0", "r_picmip": "3", "cl_renderer": "opengl1",
        "com_introplayed": "1", "timedemo": "1", "com_speeds": "1",
    }  # fmt: skip
    options = [word for pair in settings.items() for word in ("+set", *pair)]
    command: list[str | Path] = [
        ENGINE,
        *options,
        "+demo",
        "demo088-test1",
        "+wait",
        "240",
        "+quit",
    ]
    log = on_screen(command, {**env, "HOME": str(bench.scratch), "SDL_AUDIODRIVER": "dummy"})
    return statistics.fmean(map(float, re.findall(r"frame:\d+ all: *(\d+)", log)[-60:]))


def installed() -> dict[str, Title]:
    titles: dict[str, Title] = {}
    if shutil.which("xvfb-run") and shutil.which("glmark2"):
        titles["glmark2"] = glmark2
    if shutil.which("xvfb-run") and ENGINE.exists() and GAME.exists():
        titles["openarena"] = openarena
    return titles
