#!/usr/bin/env python3
"""Write the hooks' C code from hooks.list and gl.xml: generate_hooks.py LIST GL_XML FOLDER."""

import itertools
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Optional
from xml.etree import ElementTree

VENDORS = (
    "AMD ANGLE APPLE ARB ARM ATI EXT IBM IMG INTEL KHR MESA NV NVX OES OVR QCOM SGI SGIS SGIX SUN"
).split()
WORK_FLAGS = {"Draw": "FLAG_DRAW", "Dispatch": "FLAG_DISPATCH", "Clear": "FLAG_CLEAR", "Other": "0"}
CLAUSES = "vertices instances groups list style note before after when stall ends boundary".split()
NOTICE = "/* Generated from hooks.list. */\n"


@dataclass
class Function:
    name: str
    result: str
    types: list[str]
    parameters: list[str]


@dataclass
class Hook:
    function: Function
    section: str
    clauses: dict[str, str]

    @property
    def category(self) -> str:
        name = self.function.name.lower()
        for category, words in (
            ("COMPUTE", "dispatch|compute"),
            ("RENDER", "draw|render"),
            ("BARRIER", "barrier"),
        ):
            if re.search(words, name):
                return category
        return {"Dispatch": "COMPUTE", "Draw": "RENDER"}.get(self.section, "OTHER")

    @property
    def join(self) -> Optional[str]:
        """The condition that takes the hot path, for a hook that has one."""
        clauses = self.clauses
        if self.section not in WORK_FLAGS or self.function.result != "void" or "after" in clauses:
            return None
        arguments = "thread.counter, hook_signature(index, site)"
        if clauses.get("style") == "LIST":
            return f"lists_are_whole() && counter_join_list({arguments}, {clauses.get('list', 0)})"
        if clauses.get("style") == "BEGIN":
            return f"counter_join_block({arguments})"
        return f"counter_join({arguments})"

    @property
    def joins_plainly(self) -> bool:
        return (self.join or "").startswith("counter_join(")


def declared_type(element: ElementTree.Element) -> str:
    text = "".join(element.itertext())
    return text[: text.rindex(element.findtext("name", ""))].strip()


def read_registry(path: Path) -> dict[str, Function]:
    functions = {}
    for command in ElementTree.parse(path).iterfind("commands/command"):
        parameters = command.findall("param")
        name = command.findtext("proto/name", "")
        functions[name] = Function(
            name,
            declared_type(command.findall("proto")[0]),
            [declared_type(parameter) for parameter in parameters],
            [parameter.findtext("name", "") for parameter in parameters],
        )
    return functions


def expand_braces(word: str) -> list[str]:
    choices = [part.split(",") for part in re.split("[{}]", word)]
    return ["".join(parts) for parts in itertools.product(*choices)]


def named_functions(names: str, registry: dict[str, Function]) -> Iterator[Function]:
    for result, name, listed in re.findall(r"(\w+ \*?)(\w+)\(([^)]*)\)", names):
        types = listed.split(", ") if listed else []
        yield Function(name, result.strip(), types, [""] * len(types))
    if "(" not in names:
        # An older registry lacks some names, and so do the drivers of its day.
        for word in names.split():
            for stem, vendor in itertools.product(expand_braces(word), ["", *VENDORS]):
                if stem + vendor in registry:
                    yield registry[stem + vendor]


def substitute(code: str, function: Function) -> str:
    def argument(match: re.Match[str]) -> str:
        name, fallback = match.groups()
        if name.isdigit():
            return f"a{name}"
        if name in function.parameters:
            return f"a{function.parameters.index(name)}"
        if fallback is None:
            sys.exit(f"hooks.list: {function.name} has no parameter {name}")
        return str(fallback)

    return re.sub(r"\$(\w+)(?:\?(\d+))?", argument, code)


def read_hooks(path: Path, registry: dict[str, Function]) -> list[Hook]:
    hooks: dict[str, Hook] = {}
    section = ""
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            section = line.strip("[]")
        elif line and not line.startswith("#"):
            names, _, rest = line.partition(":")
            pieces = re.split(rf"(?:^|;) ({'|'.join(CLAUSES)})=", rest)
            for function in named_functions(names, registry):
                if function.name in hooks or pieces[0]:
                    sys.exit(f"hooks.list: {function.name} is listed twice, or with a bad clause")
                codes = [substitute(code, function) for code in pieces[2::2]]
                hooks[function.name] = Hook(function, section, dict(zip(pieces[1::2], codes)))
    return [hooks[name] for name in sorted(hooks)]


def guarded_steps(hook: Hook) -> tuple[list[str], list[str]]:
    """The statements before and after the real function."""
    clauses = hook.clauses
    before, after = [], []
    if "ends" in clauses:
        before.append(f"if ({clauses['ends']}) {{ hook_end_event(&hook); }}")
    if "before" in clauses:
        before.append(clauses["before"])
    if "boundary" in clauses:
        before.append(f"hook_boundary_begin(&hook, BOUNDARY_{clauses['boundary']})")
    if "stall" in clauses:
        before.append("hook_stall_begin(&hook)")
        after.append(f"hook_stall_end(&hook, STALL_{clauses['stall']})")
    if "boundary" in clauses:
        after.append(f"hook_boundary_end(&hook, BOUNDARY_{clauses['boundary']})")
    if hook.section in WORK_FLAGS:
        sizes = ", ".join(clauses.get(key, "0") for key in ("vertices", "groups", "instances"))
        before.append(f"struct call call = hook_call(&hook, {clauses.get('list', 0)}, {sizes})")
        before.append("recorder_call_begin(context->recorder, &call)")
        after.append("recorder_call_end(context->recorder, &call)")
    if "after" in clauses:
        after.append(clauses["after"])
    return before, after


def tail_call(function: Function, call: str) -> str:
    return f"{{ {call}; return; }}" if function.result == "void" else f"{{ return {call}; }}"


def note(hook: Hook) -> str:
    code = hook.clauses["note"]
    return f"struct context *context = thread.active; if (LIKELY(context != NULL)) {{ {code}; }}"


def slow_path(hook: Hook, real: str) -> list[str]:
    function, clauses = hook.function, hook.clauses
    if "note" in clauses:
        return [note(hook), tail_call(function, real)]
    before, after = guarded_steps(hook)
    enter = "hook_enter_anywhere" if hook.section == "window" else "hook_enter"
    applies = f"({clauses.get('when', 'true')}) && {enter}(&hook, index, real, site)"
    returns = function.result != "void"
    timed = (
        "struct counter *counter = thread.counter;\n"
        "if (counter_join_timed(counter, hook_signature(index, site))) {\n"
        f"int64_t began = clock_ticks(); {real}; hook_add_ticks(counter, began); return; }}"
    )
    return [
        timed if hook.joins_plainly else "",
        "struct hook hook;",
        f"if (!({applies})) {tail_call(function, real)}",
        "struct context *context = hook.context; (void)context;",
        *(f"{step};" for step in before),
        "hook_pause(&hook);",
        f"{function.result} result = {real};" if returns else f"{real};",
        "hook_resume(&hook);",
        *(f"{step};" for step in after),
        "hook_leave(&hook);",
        "return result;" if returns else "",
    ]


def fast_path(hook: Hook, real: str) -> list[str]:
    """It calls nothing but the real function, by a jump, and so needs no stack frame."""
    clauses, finish = hook.clauses, tail_call(hook.function, real)
    load = "gl_function real = hook_known_real(index);"
    if "note" in clauses:
        return [load, f"if (LIKELY(real != NULL)) {{ {note(hook)} {finish} }}"]
    if "when" in clauses:
        return [load, f"if (LIKELY(real != NULL && !({clauses['when']}))) {finish}"]
    if hook.join is not None:
        return [f"if ({hook.join}) {{ {load} {finish} }}"]
    return []


def body(hook: Hook) -> str:
    """The C code of a hook, with @ for its name. Aliases come out alike, and share it."""
    function = hook.function
    declared = [f"{kind} a{i}" for i, kind in enumerate(function.types)]
    arguments = [f"a{i}" for i in range(len(declared))]
    pointer = f"{function.result} (*)({', '.join(function.types) or 'void'})"
    real = f"(({pointer})real)({', '.join(arguments)})"
    slow_parameters = ", ".join([*declared, "unsigned index", "const void *site"])
    lines = [
        f"static __attribute__((noinline)) {function.result} @_slow({slow_parameters}) {{",
        "gl_function real = hook_real(index, site);",
        *slow_path(hook, real),
        "}",
        f"{function.result} @({', '.join(declared) or 'void'}) {{",
        "unsigned index = thread.hook_index;",
        "const void *site = __builtin_return_address(0);",
        *fast_path(hook, real),
        tail_call(function, f"@_slow({', '.join([*arguments, 'index', 'site'])})"),
        "}\n",
    ]
    return "\n".join(lines)


def table_row(hook: Hook) -> str:
    name = hook.function.name
    style = hook.clauses.get("style", "PLAIN")
    flags = WORK_FLAGS.get(hook.section, "0")
    entry = f'{{"{name}()", HOOK_{name}, CATEGORY_{hook.category}, {flags}, CALL_{style}}}'
    role = "WORK" if hook.section in WORK_FLAGS else hook.section.upper()
    return f'\t{{"{name}", {entry}, HOOK_ROLE_{role}}},\n'


def main(hooks_list: str, gl_xml: str, folder: str) -> None:
    hooks = read_hooks(Path(hooks_list), read_registry(Path(gl_xml)))
    names = [hook.function.name for hook in hooks]
    bodies: dict[str, str] = {}
    thunks = ""
    for hook in hooks:
        body_name = bodies.setdefault(body(hook), f"hook_{hook.function.name}")
        thunks += f"thunks {hook.function.name}, {body_name}, {int(hook.joins_plainly)}\n"
    ids = "".join(f"\tHOOK_{name},\n" for name in names)
    rows = "".join(table_row(hook) for hook in hooks)
    exports = "".join(f"\t\t{name};\n" for name in [*names, "dlsym", "dlclose", "glprof_*"])
    files = {
        "hook_ids.h": f"#pragma once\nenum hook_id {{\n{ids}\tHOOK_COUNT\n}};\n",
        "hook_table.c": '#include "preload/hook_table.h"\n'
        f"const struct hook_row hook_table[HOOK_COUNT] = {{\n{rows}}};\n",
        "hook_bodies.c": '#include "preload/handlers.h"\n'
        + "\n".join(code.replace("@", name) for code, name in bodies.items()),
        "hook_thunks.inc": thunks,
        "exports.map": f"{{\n\tglobal:\n{exports}\tlocal: *;\n}};\n",
    }
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        Path(folder, name).write_text(NOTICE + text, encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
