"""Prints a trace's slices as JSON lines: slices.py perfetto|chrome FILE.

Fails on what a viewer would silently get wrong. The protobuf goes through protoc, and its fields
are taken by number, so that glprof's own .proto is not what vouches for it.
"""

import json
import struct
import subprocess
import sys


def decode(path):
    with open(path, "rb") as file:
        text = subprocess.run(
            ["protoc", "--decode_raw"], stdin=file, capture_output=True, text=True, check=True
        ).stdout
    stack = [{}]
    for line in map(str.strip, text.splitlines()):
        if line == "}":
            stack.pop()
        elif line.endswith(" {") and ":" not in line:
            stack[-1].setdefault(int(line[:-2]), []).append({})
            stack.append(stack[-1][int(line[:-2])][-1])
        else:
            number, value = line.split(": ", 1)
            parsed = value[1:-1] if value.startswith('"') else int(value, 0)
            stack[-1].setdefault(int(number), []).append(parsed)
    return stack[0][1]


def first(message, number):
    return message.get(number, [None])[0]


def perfetto(path):
    tracks, used, names, open_slices, slices = {}, set(), {}, {}, []
    packets = decode(path)
    assert first(packets[0], 13) == 1, "the first packet must clear the interning state"
    for packet in packets:
        assert first(packet, 10) == 1, "a packet without a sequence is dropped"
        for name in (first(packet, 12) or {}).get(2, []):
            names[first(name, 1)] = first(name, 2)
        if (track := first(packet, 60)) and first(track, 5):
            tracks[first(track, 1)] = first(track, 2)
        if not (event := first(packet, 11)):
            continue
        kind, uuid, time = first(event, 9), first(event, 11), first(packet, 8)
        used.add(uuid)
        if kind == 2:
            begun = open_slices[uuid].pop()
            begun["ns"] = time - begun["start"]
        elif kind in (1, 3):
            name = first(event, 23) or names[first(event, 10)]
            flow = first(event, 47) or first(event, 48)
            slices.append(dict(track=tracks[uuid], uuid=uuid, name=name, start=time, flow=flow))
            slices[-1] |= dict(category=first(event, 22), ns=None)
            if kind == 1:
                open_slices.setdefault(uuid, []).append(slices[-1])
        else:
            assert struct.unpack("d", struct.pack("Q", first(event, 44)))[0] >= 0
    assert used == set(tracks), "a track is empty"
    assert not any(open_slices.values()), "a slice never ends"
    return slices


def chrome(path):
    with open(path, encoding="utf-8") as file:
        events = json.load(file)["traceEvents"]
    tracks = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
    return [
        dict(track=tracks[e["tid"]], uuid=e["tid"], name=e["name"], start=int(e["ts"] * 1000))
        | dict(flow=e.get("bind_id"), category=e["cat"])
        | dict(ns=int(e["dur"] * 1000) if e["ph"] == "X" else None)
        for e in events
        if e["ph"] in "Xi"
    ]


def main():
    ends = {}
    for each in {"perfetto": perfetto, "chrome": chrome}[sys.argv[1]](sys.argv[2]):
        if each["ns"] is not None:
            stack, end = ends.setdefault(each["uuid"], []), each["start"] + each["ns"]
            while stack and stack[-1] <= each["start"]:
                stack.pop()
            assert not stack or end <= stack[-1], f"{each} overlaps its neighbour"
            each["depth"] = len(stack)
            stack.append(end)
        print(json.dumps(each))


main()
