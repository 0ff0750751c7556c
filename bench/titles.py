"""Real programs, where they are installed."""

import os
import shlex
import shutil
import struct
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from harness import Bench, run_text

Play = Callable[[Bench, Mapping[str, str]], str]
PEAK_FILE = "BENCH_PEAK_FILE"  # in a run's environment: where to write its peak resident kB
WARM_UP = 50  # frames
FRAMES = 600
# A command that starts the engine with its game data.
OPENARENA = shlex.split(
    os.environ.get(
        "BENCH_OPENARENA", "/usr/lib/ioquake3/ioquake3 +set fs_basepath /usr/lib/openarena"
    )
)
NEVERBALL = ["/usr/games/neverball", "--replay", "/usr/share/games/neverball/gui/demo1.nbr"]
DSDA_DOOM = Path("/usr/games/dsda-doom")
MINETEST = "/usr/games/minetest"
FREEDOOM = Path("/usr/share/games/doom/freedoom1.wad")


def on_screen(
    bench: Bench,
    command: Sequence[str | Path],
    env: Mapping[str, str],
    statuses: Sequence[int] = (0,),
) -> str:
    """SDL titles need no X server if SDL_VIDEODRIVER is offscreen, as on a headless GPU."""
    quiet = {"HOME": str(bench.scratch), "SDL_AUDIODRIVER": "dummy", "vblank_mode": "0"}
    settings = [f"{name}={value}" for name, value in (quiet | dict(env)).items()]
    screen = [] if is_offscreen() else ["xvfb-run", "-a", "-s", "-screen 0 800x600x24"]
    timer = ["/usr/bin/time", "-f", "%M", "-o", env[PEAK_FILE]] if PEAK_FILE in env else []
    return run_text([*screen, *timer, "env", *settings, *command], statuses=statuses)


def is_offscreen() -> bool:
    return os.environ.get("SDL_VIDEODRIVER") == "offscreen"


def openarena_command(bench: Bench, size: str = "320x240", frames: int = FRAMES) -> list[str]:
    """The start of a timedemo, which draws the same frames in every run."""
    width, height = size.split("x")
    settings = {
        "com_basegame": "baseoa", "com_legacyprotocol": "71",
        "com_protocol": "71", "net_enabled": "0", "timedemo": "1",
    }  # fmt: skip
    saved = {
        "r_mode": "-1", "r_customwidth": width, "r_customheight": height, "r_fullscreen": "0",
        "s_initsound": "0", "com_introplayed": "1", "cl_renderer": "opengl1", "r_picmip": "0",
    }  # fmt: skip
    if bench.is_software:
        saved |= {"r_picmip": "3", "r_vertexLight": "1", "r_texturemode": "GL_NEAREST"}
        saved |= {"cg_forceModel": "1"}
    home = bench.scratch / f"openarena-{size}"
    folder = home / "baseoa"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "autoexec.cfg").write_text("".join(f"seta {k} {v}\n" for k, v in saved.items()))
    settings["fs_homepath"] = str(home)
    options = [word for pair in settings.items() for word in ("+set", *pair)]
    script = ["+demo", "demo088-test1", "+wait", str(2 * frames), "+quit"]
    return [*OPENARENA, *options, *script]


def play_openarena(
    bench: Bench, env: Mapping[str, str], size: str = "320x240", frames: int = FRAMES
) -> str:
    return on_screen(bench, openarena_command(bench, size, frames), env)


def dsda_doom_command(bench: Bench, size: str = "480x360", frames: int = FRAMES) -> list[str]:
    """The start of Freedoom's first demo: a header of 13 bytes, and 4 for each frame."""
    wad = FREEDOOM.read_bytes()
    count, directory = struct.unpack_from("<ii", wad, 4)
    lumps = struct.iter_unpack("<ii8s", wad[directory : directory + 16 * count])
    start = next(start for start, _, name in lumps if name.rstrip(b"\0") == b"DEMO1")
    demo = bench.scratch / "demo.lmp"
    demo.write_bytes(wad[start : start + 13 + 4 * (WARM_UP + frames)] + b"\x80")
    options = ["-vidmode", "gl", "-window", "-geom", size, "-nosound"]
    return [str(DSDA_DOOM), "-iwad", str(FREEDOOM), *options, "-timedemo", str(demo)]


def play_dsda_doom(
    bench: Bench, env: Mapping[str, str], size: str = "480x360", frames: int = FRAMES
) -> str:
    return on_screen(bench, dsda_doom_command(bench, size, frames), env)


def neverball_command(bench: Bench, size: str = "320x240", anisotropy: int = 8) -> list[str]:
    options = "fullscreen 0\nvsync 0\nwidth {}\nheight {}\nplayer test\n".format(*size.split("x"))
    options += f"aniso {anisotropy}\n"
    for home in (".neverball", ".neverball-dev"):
        (bench.scratch / home).mkdir(exist_ok=True)
        (bench.scratch / home / "neverballrc").write_text(options)
    return NEVERBALL


def play_neverball(
    bench: Bench, env: Mapping[str, str], size: str = "320x240", frames: int = FRAMES
) -> str:
    """A replay, under a clock that moves in steps."""
    preload = f"{env.get('LD_PRELOAD', '')} {bench.build}/bench/libturns.so"
    steps = {"LD_PRELOAD": preload, "TURNS_STEP": "1", "TURNS_FRAMES": str(frames)}
    return on_screen(bench, neverball_command(bench, size), {**env, **steps})


def godot_command(bench: Bench, size: str = "320x240") -> list[str]:
    """It draws one picture over and over."""
    script = Path(__file__).with_name("boxes.gd").resolve()
    options = ["--path", str(bench.scratch), "--audio-driver", "Dummy", "--resolution", size]
    return ["godot3", *options, "--script", str(script)]


def minetest_command(bench: Bench, size: str = "480x360", shadows: bool = True) -> list[str]:
    """A player who stands still. The world takes about ten seconds to appear."""
    width, height = size.split("x")
    settings = {
        "screen_w": width, "screen_h": height, "fixed_map_seed": "1", "enable_sound": "false",
        "fps_max": "1000", "fps_max_unfocused": "1000", "pause_on_lost_focus": "false",
        "viewing_range": "80", "time_speed": "0", "enable_dynamic_shadows": str(shadows).lower(),
        "bind_address": "127.0.0.1", "update_last_checked": "disabled",
    }  # fmt: skip
    world = bench.scratch / "world"
    shutil.rmtree(world, ignore_errors=True)
    world.mkdir()
    (world / "world.mt").write_text("gameid = minetest\nbackend = sqlite3\n")
    config = bench.scratch / "minetest.conf"
    config.write_text("".join(f"{name} = {value}\n" for name, value in settings.items()))
    return [MINETEST, "--config", str(config), "--world", str(world), "--name", "p", "--go"]


def installed() -> dict[str, Play]:
    """Those that draw the same frames in every run."""
    has_screen = is_offscreen() or shutil.which("xvfb-run")
    candidates: list[tuple[str, Play, object]] = [
        ("dsda-doom", play_dsda_doom, DSDA_DOOM.exists()),
        ("neverball", play_neverball, shutil.which(NEVERBALL[0])),
        ("openarena", play_openarena, shutil.which(OPENARENA[0])),
    ]
    return {name: play for name, play, present in candidates if has_screen and present}
