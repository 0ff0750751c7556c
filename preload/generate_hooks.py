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
CLAUSES = (
    "vertices instances groups list style stateful note before after when stall ends boundary"
    " copies pixels listed cropped"
).split()
CONTEXT_VARIABLES = (
    "struct context *context = hook.context;\n"
    "struct tracker *tracker = &context->tracker; (void)tracker;"
)
COUNT_REGISTERS = {"0": "0", "a1": "esi", "a2": "edx", "a3": "ecx"}
OTHER_EXPORTS = "dlsym dlclose exec* fexecve wait* *longjmp* __asan_default_options glprof_*"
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
    def has_fast_path(self) -> bool:
        returns = self.function.result != "void"
        return self.section in WORK_FLAGS and not returns and "after" not in self.clauses

    @property
    def joins_plainly(self) -> bool:
        return self.has_fast_path and self.clauses.get("style") not in ("LIST", "BEGIN")

    @property
    def vertices(self) -> str:
        """With all instances; for a dispatch, its work groups."""
        if self.section == "Dispatch" and "groups" in self.clauses:
            return f"(int64_t)({self.clauses['groups']})"
        each = self.clauses.get("vertices", "0")
        instances = self.clauses.get("instances")
        return f"(int64_t){each} * max64({instances}, 1)" if instances else each

    @property
    def ability(self) -> str:
        """What an experiment can do to the call."""
        stateful = "stateful" in self.clauses or self.clauses.get("style") in ("LIST", "BEGIN")
        if stateful or self.section not in ("Draw", "Dispatch"):
            return "ABLE_TO_CROP" if "cropped" in self.clauses else "ABLE_ONLY_TO_CALL"
        counted = re.fullmatch(r"a\d+", self.clauses.get("vertices", ""))
        return "ABLE_TO_SHRINK" if counted else "ABLE_TO_SKIP"

    @property
    def count_register(self) -> Optional[str]:
        """Where a thunk finds the vertices, or 0 for none. None if it has to leave them to C."""
        return COUNT_REGISTERS.get(self.vertices) if self.joins_plainly else None

    @property
    def join(self) -> Optional[str]:
        """The condition that takes the fast path, for a hook that has one."""
        if not self.has_fast_path:
            return None
        arguments = "thread.fast_path, hook_signature(index, site)"
        if self.joins_plainly:
            return f"fast_path_join({arguments}, {self.vertices})"
        if self.clauses["style"] == "BEGIN":
            return f"fast_path_join_block({arguments})"
        number = self.clauses.get("list", 0)
        return f"lists_are_whole() && fast_path_join_list({arguments}, {number})"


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


def recent_function(prototype: str) -> Function:
    result, name, listed = re.findall(r"(\w+) (\w+)\((.*)\)", prototype)[0]
    pairs = [parameter.rsplit(" ", 1) for parameter in listed.split(", ")]
    return Function(name, result, [pair[0] for pair in pairs], [pair[1] for pair in pairs])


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
        elif line.startswith("#") or not line:
            continue
        elif section == "recent":
            function = recent_function(line)
            registry.setdefault(function.name, function)
        else:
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
    if "listed" in clauses:
        before.append(f"NOTE_IF_LISTED({clauses['listed']})")
    if "before" in clauses:
        before.append(clauses["before"])
    if "boundary" in clauses:
        before.append(f"hook_boundary_begin(&hook, BOUNDARY_{clauses['boundary']})")
    if "stall" in clauses:
        before.append("hook_stall_begin(&hook)")
        after.append(f"hook_stall_end(&hook, STALL_{clauses['stall']})")
    if "boundary" in clauses:
        surface = "(uintptr_t)a1" if clauses["boundary"] == "SWAP" else "0"
        after.append(f"hook_boundary_end(&hook, BOUNDARY_{clauses['boundary']}, {surface})")
    if "copies" in clauses:
        before.append(f"bool copies = copies_on_gpu(tracker, {clauses['copies']})")
        before.append("struct call call = hook_call(&hook, 0, 0, 0, 0)")
        before.append("if (copies) { recorder_call_begin(context->recorder, &call); }")
        after.append("if (copies) { recorder_call_end(context->recorder, &call); }")
    if hook.section in WORK_FLAGS:
        sizes = ", ".join(clauses.get(key, "0") for key in ("vertices", "groups", "instances"))
        before.append(f"struct call call = hook_call(&hook, {clauses.get('list', 0)}, {sizes})")
        before.append(f"hook_work_begin(&hook, &call, {hook.ability})")
        after += ["recorder_call_end(context->recorder, &call)", "hook_work_end(&hook)"]
    if "after" in clauses:
        after.append(clauses["after"])
    if "pixels" in clauses:
        last = f"a{len(hook.function.types) - 1}"
        fields = "$width, $height?1, $depth?1, $format?0, $type?0, $imageSize?0"
        pixels = f"(struct pixels){{{last}, {fields}}}"
        code = f"pixels_uploaded(tracker, {clauses['pixels']}, $level, {pixels})"
        after.append(substitute(code, hook.function))
    return before, after


def tail_call(function: Function, call: str) -> str:
    return f"{{ {call}; return; }}" if function.result == "void" else f"{{ return {call}; }}"


def note(hook: Hook) -> str:
    code, listed = hook.clauses["note"], hook.clauses.get("listed")
    return (f"NOTE_IF_LISTED({listed});" if listed else "") + (
        f"struct tracker *tracker = thread.tracker; if (LIKELY(tracker != NULL)) {{ {code}; }}"
    )


def treated_call(hook: Hook, real: str) -> str:
    """The call of the real function, as an experiment wants it."""
    if hook.ability in ("ABLE_ONLY_TO_CALL", "ABLE_TO_CROP"):
        return f"{real};"
    shrink = ""
    if hook.ability == "ABLE_TO_SHRINK":
        limits = {hook.clauses["vertices"]: "SHRUNK_VERTICES", hook.clauses.get("instances"): "1"}
        shrink = "".join(f"{a} = {a} > {most} ? {most} : {a};" for a, most in limits.items() if a)
    return (
        f"if (hook.treatment == TREAT_SHRINK) {{ {shrink} }}\n"
        f"while (hook.treatment != TREAT_SKIP) {{ {real}; hook_call_made(&hook); }}"
    )


def slow_path(hook: Hook, real: str) -> list[str]:
    function, clauses = hook.function, hook.clauses
    if "note" in clauses:
        return [note(hook), tail_call(function, real)]
    before, after = guarded_steps(hook)
    enter = "hook_enter_anywhere" if hook.section == "window" else "hook_enter"
    applies = f"({clauses.get('when', 'true')}) && {enter}(&hook, index, real, site)"
    returns = function.result != "void"
    timed = (
        "struct fast_path *path = thread.fast_path;\n"
        f"if (fast_path_join_timed(path, hook_signature(index, site), {hook.vertices})) {{\n"
        f"int64_t began = clock_ticks(); {real}; hook_add_ticks(path, began); return; }}"
    )
    switch = ""
    if hook.join is not None and hook.category == "RENDER":
        switches = f"hook_switch(hook_signature(index, site), {clauses.get('list', 0)})"
        if not hook.joins_plainly:  # it has no way to join while calls are timed
            switches = f"!(thread.fast_path->expected & SIGNATURE_TIMED) && {switches}"
        switch = f"if ({switches} && {hook.join}) {tail_call(function, real)}"
    return [
        switch,
        timed if hook.joins_plainly else "",
        "struct hook hook;",
        f"if (!({applies})) {tail_call(function, real)}",
        "" if hook.section == "window" else CONTEXT_VARIABLES,
        *(f"{step};" for step in before),
        "hook_pause(&hook);",
        f"{function.result} result = {real};" if returns else treated_call(hook, real),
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
    swaps = int(hook.clauses.get("boundary") == "SWAP")
    return f'\t{{"{name}", {entry}, HOOK_ROLE_{role}, {swaps}}},\n'


def main(hooks_list: str, gl_xml: str, folder: str) -> None:
    hooks = read_hooks(Path(hooks_list), read_registry(Path(gl_xml)))
    names = [hook.function.name for hook in hooks]
    bodies: dict[str, str] = {}
    thunks = ""
    for hook in hooks:
        body_name = bodies.setdefault(body(hook), f"hook_{hook.function.name}")
        joins, count = int(hook.count_register is not None), hook.count_register or 0
        thunks += f"thunks {hook.function.name}, {body_name}, {joins}, {count}\n"
    ids = "".join(f"\tHOOK_{name},\n" for name in names)
    rows = "".join(table_row(hook) for hook in hooks)
    exports = "".join(f"\t\t{name};\n" for name in [*names, *OTHER_EXPORTS.split()])
    files = {
        "hook_ids.h": f"#pragma once\nenum hook_id {{\n{ids}\tHOOK_COUNT\n}};\n",
        "hook_table.c": '#include "preload/link/hook_table.h"\n'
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
