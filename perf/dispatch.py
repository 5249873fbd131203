#!/usr/bin/env python3
"""In-order, stream and graph dispatch, for small boundary workloads and for iterated AXPBY."""

import argparse
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

import harness
from harness import ROOT, Record

WAYS = {"in_order": "In order", "streams": "Streams", "chain": "Chain", "graph": "Graph"}
STAGES = {
    "Record": ("graph", "record"),
    "Link": ("graph", "link"),
    "Streams: prepare": ("streams", "prepare"),
    "Chain: instantiate": ("chain", "prepare"),
    "Graph: instantiate": ("graph", "prepare"),
    "Graph: first run": ("graph", "first"),
}

Cases = dict[str, tuple[int, int, int]]


def build(folder: Path, target: str) -> Path:
    words = ["--element", "tri", "--order", 5, "--target", target, "--library", "--matrices"]
    harness.run(harness.KERF, "gen", ROOT / "perf/robin.lua", *words, "-o", folder)
    return harness.link(folder, target, "robin", ["dispatch.c", "timing.c"])


def microseconds(seconds: float) -> str:
    return f"{1e6 * seconds:,.{1 if seconds < 1e-4 else 0}f}"


def print_tables(label: str, results: dict[str, Record]) -> None:
    print("\nMicroseconds to completion, and in brackets to queue:\n")
    harness.print_head(label, [*WAYS.values(), "In order / streams", "In order / graph"])
    for name, result in results.items():
        runs = [result[way] for way in WAYS]
        times = [f"{microseconds(run['done'])} ({microseconds(run['queued'])})" for run in runs]
        gains = [result["in_order"]["done"] / result[way]["done"] for way in ("streams", "graph")]
        harness.print_row(name, [*times, *(f"{gain:.2f}" for gain in gains)])
    print("\nMicroseconds that are paid once:\n")
    harness.print_head(label, list(STAGES))
    for name, result in results.items():
        harness.print_row(name, [microseconds(result[way][key]) for way, key in STAGES.values()])


def compare(program: Path, words: Sequence[object], title: str, label: str, cases: Cases) -> None:
    """The program checks every result, and fails if one is wrong."""
    sizes = [size for case in cases.values() for size in case]
    lines = harness.run(program, *words, *sizes).splitlines()
    results = {name: json.loads(line) for name, line in zip(cases, lines, strict=True)}
    print(f"\n{title}, on {json.loads(lines[0])['device']}")
    print_tables(label, results)


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", default="auto")
    parser.add_argument("--terms", type=int, nargs="+", default=[4, 8, 16, 32, 64])
    parser.add_argument("--faces", type=int, default=40, help="of each term")
    parser.add_argument("--widths", type=int, nargs="+", default=[1, 4, 16, 64])
    parser.add_argument("--depths", type=int, nargs="+", default=[1, 4, 16, 64])
    parser.add_argument("--entries", type=int, default=4096, help="of each vector")
    parser.add_argument("--samples", type=int, help="201 for boundaries, and 31 for AXPBY")
    return parser.parse_args()


def main() -> None:
    options = read_options()
    boundaries = {
        f"{count}{note}": (count, options.faces, gap)
        for note, gap in (("", 1), (", touching", 0))
        for count in options.terms
    }
    grids = {
        f"{width} x {depth}": (width, depth, options.entries)
        for width in options.widths
        for depth in options.depths
    }
    with tempfile.TemporaryDirectory() as name:
        program = build(Path(name), options.target)
        title = f"Robin terms of {options.faces} faces of degree 5, in complex double"
        compare(program, ["boundary", options.samples or 201], title, "Workloads", boundaries)
        title = f"AXPBY on vectors of {options.entries} doubles"
        compare(program, ["axpby", options.samples or 31], title, "Width x depth", grids)


if __name__ == "__main__":
    main()
