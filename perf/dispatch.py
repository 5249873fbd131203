#!/usr/bin/env python3
"""In-order, stream and graph dispatch, for small boundary workloads and for iterated AXPBY."""

import argparse
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

import harness
from harness import ROOT, Record

LIBRARY = ROOT / "build/lib/kerf"
WAYS = {"in_order": "In order", "streams": "Streams", "chain": "Chain", "graph": "Graph"}
STAGES = {
    "Record": ("graph", "record"),
    "Link": ("graph", "link"),
    "Streams: prepare": ("streams", "prepare"),
    "Chain: instantiate": ("chain", "prepare"),
    "Graph: instantiate": ("graph", "prepare"),
    "Graph: first run": ("graph", "first"),
}

Words = list[object]
Cases = dict[str, tuple[int, int, int]]


def toolchain(source: Path, target: str) -> tuple[Words, Words]:
    """The command that compiles kernels like this one, and that which links them to a device."""
    flags = source.read_text().split("Compile with: ")[1].split(" */")[0].split()
    if target.startswith("emu"):
        adapter = "hip_emulator" if source.suffix == ".hip" else "emulator"
        compiler: Words = ["g++", "-x", "c++", "-std=c++17", "-O1", f"-I{LIBRARY}/emulator"]
        return compiler, ["g++", "-fopenmp", LIBRARY / f"libdevice_{adapter}.a"]
    if source.suffix == ".cu":
        return ["nvcc", *flags], ["nvcc", *flags, "-lgomp", LIBRARY / "device/cuda.c"]
    if source.suffix == ".hip":
        rocm = harness.run("hipconfig", "--rocmpath").strip()
        paths = [f"-I{rocm}/include", f"-L{rocm}/lib", "-Wl,--no-as-needed", "-lamdhip64"]
        linker = ["gcc", "-fopenmp", "-D__HIP_PLATFORM_AMD__", LIBRARY / "device/hip.c", *paths]
        return ["hipcc", "-fPIC", *flags], linker
    return ["gcc", *flags], ["gcc", "-fopenmp", LIBRARY / "libdevice_cpu.a"]


def bundle(sources: list[Path]) -> list[Path]:
    """The small kernels share one file, since nvcc starts slowly. HIP's each define a helper."""
    if sources[0].suffix == ".hip":
        return sources
    small = sources[0].with_stem("small")
    small.write_text("".join(f'#include "{s.name}"\n' for s in sources if "robin" not in s.name))
    return [small, *(source for source in sources if "robin" in source.name)]


def build(folder: Path, target: str) -> Path:
    words = ["--element", "tri", "--order", 5, "--target", target, "--library", "--matrices"]
    harness.run(harness.KERF, "gen", ROOT / "perf/robin.lua", *words, "-o", folder)
    sources = sorted(path for path in folder.glob("kerf_*") if path.suffix != ".h")
    compiler, linker = toolchain(sources[0], target)
    include = f"-I{ROOT}/build/include"
    jobs = dict.fromkeys(bundle(sources), compiler)
    for path in (ROOT / "perf/dispatch.c", folder / "descriptors.c"):
        jobs[path] = ["gcc", "-O2"]

    def compile_one(source: Path) -> Path:
        made = folder / f"{source.stem}.o"
        harness.run(*jobs[source], include, "-c", source, "-o", made)
        return made

    objects = harness.in_parallel(compile_one, jobs)
    links = harness.run("pkg-config", "--libs", "hdf5-openmpi").split()
    links = [str(ROOT / "build/lib/libkerf.a"), *links, "-lm"]
    program = folder / "dispatch"
    harness.run(linker[0], include, *objects, *linker[1:], *links, "-o", program)
    return program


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
