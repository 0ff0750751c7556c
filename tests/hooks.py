"""Holds the library's exports against gl.xml: hooks.py GL_XML LIBRARY HAS_STATIC_ZLIB [LIBRARY]."""

import re
import subprocess
import sys
import unittest
from pathlib import Path
from xml.etree import ElementTree

GL_XML, LIBRARY, HAS_STATIC_ZLIB, *OTHER_LIBRARIES = sys.argv[1:]
STATIC_ZLIB = HAS_STATIC_ZLIB == "1"
REGISTRY = ElementTree.parse(GL_XML).getroot()
COMMANDS = {command.findtext("proto/name") for command in REGISTRY.iterfind("commands/command")}

HOOKS_LIST = Path(__file__).parent.parent / "preload/hooks.list"
RECENT = set(re.findall(r"^void (\w+)\(GL", HOOKS_LIST.read_text(encoding="utf-8"), re.M))

LOOKS_LIKE_WORK = re.compile(
    r"Draw|Dispatch|Clear|Blit|Copy|Barrier|Mipmap|Bitmap|EvalMesh|CallList|Accum|Resolve"
    r"|^glRect|^glBegin$|(Fill|Stroke)Path(Inst|NV)"
)
ONLY_SETS_STATE = re.compile(
    r"DrawBuffer|^glClear(Accum|Color|Depth|Index|Stencil)|StencilClearTag|CopyPath"
    r"|ListDrawCommands|ShadingRateImageBarrier|IsPointIn|ClearValue"
)


def tool(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


EXPORTS = set(tool("nm", "-D", "--defined-only", "--format=just-symbols", LIBRARY).split())


class Exports(unittest.TestCase):
    def test_all_work_is_hooked(self):
        work = {n for n in COMMANDS if LOOKS_LIKE_WORK.search(n) and not ONLY_SETS_STATE.search(n)}
        self.assertGreater(len(work), 200)
        self.assertEqual(work - EXPORTS, set())
        setters = {name for name in EXPORTS if ONLY_SETS_STATE.search(name)}
        # These are watched, since a display list that holds one changes its target.
        self.assertEqual({name for name in setters if not name.startswith("glDrawBuffer")}, set())

    def test_every_alias_of_a_hook_is_hooked(self):
        pairs = [
            {command.findtext("proto/name"), alias.get("name")}
            for command in REGISTRY.iterfind("commands/command")
            for alias in command.iterfind("alias")
        ]
        self.assertEqual([pair for pair in pairs if len(pair & EXPORTS) == 1], [])

    def test_nothing_else_is_exported(self):
        pinned = Path(__file__).with_name("exports.txt").read_text(encoding="utf-8").split()
        self.assertEqual(EXPORTS - COMMANDS - RECENT, set(pinned))

    def test_the_library_needs_libc_alone(self):
        needed = set(
            re.findall(r"NEEDED +(\w+)", tool("objdump", "-p", LIBRARY, OTHER_LIBRARIES[0]))
        )
        parts_of_libc = {"libdl", "libpthread", "ld"}
        allowed = {"libasan", "libubsan", "libtsan"} | (set() if STATIC_ZLIB else {"libz"})
        self.assertEqual(needed - parts_of_libc - allowed, {"libc"})

    def test_no_symbol_is_newer_than_glibc_2_17(self):
        for library in [LIBRARY, *OTHER_LIBRARIES]:
            versions = re.findall(r" GLIBC_(\S+)", tool("objdump", "-p", library))
            self.assertLessEqual(max([*map(int, each.split("."))] for each in versions), [2, 17])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
