"""Fails if a page links to nothing, or gives a command an option that it lacks."""

import functools
import re
import subprocess
import sys
from pathlib import Path


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@functools.cache
def help_of(*command):
    return subprocess.check_output(["glprof", *command, "--help"], text=True)


def faults(page):
    text = page.read_text()
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"{path}#{anchor}"
    commands = "|".join(re.findall(r"^  ([a-z]+)", help_of(), re.MULTILINE))
    for command, words in re.findall(rf"(?:glprof |`)({commands}) ([^`\n]*)", text):
        for option in re.findall(r"(?<!\S)--[a-z-]+", words.split(" -- ")[0]):
            if option != "--help" and not re.search(rf"^  {option}\s", help_of(command), re.M):
                yield f"{command} {option}"


found = [f"{page}: {fault}" for page in sys.argv[1:] for fault in faults(Path(page))]
sys.exit("\n".join(found) or None)
