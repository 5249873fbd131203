#!/usr/bin/env python3
"""Solids: multigrid's iterations, the Jacobian's rate or its resources, and a Newton step's time."""

import argparse
import csv
import json
import math
import re
import shutil
import subprocess
import sys
import tempfile
from array import array
from collections.abc import Callable
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import harness
from harness import ROOT, Record

CASE = ROOT / "perf/solid.lua"
BY_HAND = ROOT / "perf/neo_hookean_by_hand.lua"


class Material(NamedTuple):
    label: str
    model: str  # empty for the baseline
    keep: str
    constants: tuple[float, ...]


LAME = (1.5, 1.0)  # Poisson's ratio is 0.3
BASELINE = Material("Neo-Hookean by hand", "", "state", LAME)
MATERIALS = [
    BASELINE,
    Material("Neo-Hookean, state", "neo_hookean", "state", LAME),
    Material("Neo-Hookean, tangent", "neo_hookean", "tangent", LAME),
    Material("Ogden, three terms", "ogden", "fewest", (2.0, 0.63, 0.0012, -0.01, 1.3, 5.0, -2.0)),
]
Job = tuple[Material, int]


def side_for(dofs: float, order: int) -> int:
    return harness.box_side(dofs / 3, order)


def generate(folder: Path, options: argparse.Namespace, job: Job) -> Path:
    """The physics is that of the solver's own term, as apps/solid/terms.c writes it."""
    material, order = job
    folder = folder / f"{MATERIALS.index(material)}-{order}"
    folder.mkdir()
    law = f'include("material").read("{material.model}", include("{material.model}"))'
    given = f'points = {order + 1}, keep = "{material.keep}", length = 3, law = {law}'
    text = f'return include("solid").body {{ {given} }}\n'
    (folder / "body.lua").write_text(text if material.model else BY_HAND.read_text())
    knobs = [word for knob in options.knobs for word in ("--knob", knob)]
    words = ["--order", order, "--target", options.target, *knobs, "--library", "-o", folder]
    harness.run(harness.KERF, "gen", folder / "body.lua", *words)
    return folder


def multiply(program: Path, job: Job, dofs: float) -> Record:
    side = side_for(dofs, job[1])
    text = harness.run(program, side, program.with_name("product"), *job[0].constants)
    record: Record = json.loads(text)
    return record


def deviation(one: Path, other: Path) -> float:
    """Of the two programs' last products, beside the size of the first."""
    first, second = (array("d", own.with_name("product").read_bytes()) for own in (one, other))
    return math.dist(first, second) / math.hypot(*first)


def check(programs: dict[Job, Path], dofs: float) -> float:
    """Every product is finite, and every neo-Hookean one is the baseline's."""
    worst = 0.0
    for job, program in programs.items():
        multiply(program, job, dofs)
        own = deviation(programs[BASELINE, job[1]], program)
        if not math.isfinite(own) or job[0].constants == LAME and own > 1e-12:
            sys.exit(f"{job[0].label} at order {job[1]} differs from the baseline by {own:.1e}")
        worst = max(worst, own if job[0].constants == LAME else 0)
    return worst


def print_rows(runs: dict[Job, Record], columns: dict[str, Callable[[Record], object]]) -> None:
    for title, column in columns.items():
        for material in MATERIALS:
            cells = [column(run) for (own, _), run in runs.items() if own == material]
            harness.print_row(f"{material.label}: {title}", cells)


def jacobian(folder: Path, options: argparse.Namespace) -> None:
    def build(job: Job) -> Path:
        sources = generate(folder, options, job)
        return harness.link(sources, options.target, "body", ["solid.c", "timing.c"])

    jobs = [(material, order) for order in options.orders for material in MATERIALS]
    programs = dict(zip(jobs, harness.in_parallel(build, jobs), strict=True))
    worst = check(programs, min(options.dofs, 20e3))
    runs = {job: multiply(program, job, options.dofs) for job, program in programs.items()}
    # A bench measures the limits with three vectors of its size. They should outgrow the caches
    # as far as the least of the products does.
    length = min(30_000_000, *(run["bytes"] // 24 for run in runs.values()))
    limits = harness.bench("bp1", 4, options.target, "--dofs", length)
    bandwidth, peak = limits["peak_gbytes_per_s"], limits["peak_gflops_per_s"]
    for (_, order), run in runs.items():
        run["roof"] = max(run["bytes"] / bandwidth, run["flops"] / peak) / 1e9
        run["baseline"] = runs[BASELINE, order]["seconds"]
    harness.print_head("Order", options.orders)
    harness.print_row("Million DoFs", [runs[BASELINE, p]["dofs"] / 1e6 for p in options.orders])
    columns: dict[str, Callable[[Record], object]] = {
        "GDoF/s": lambda run: run["dofs"] / run["seconds"] / 1e9,
        "share of the roofline": lambda run: f"{run['roof'] / run['seconds']:.0%}",
        "time over the baseline's": lambda run: f"{run['seconds'] / run['baseline']:.2f}",
        "values a point": lambda run: run["stored"],
        "flops a DoF": lambda run: round(run["flops"] / run["dofs"]),
        "bytes a DoF": lambda run: round(run["bytes"] / run["dofs"]),
    }
    print_rows(runs, columns)
    print(f"\nOn {limits['device']}, with {bandwidth:.4g} GB/s and {peak:.4g} GFLOP/s")
    print(f"The generated neo-Hookean products are within {worst:.1e} of the baseline's")


def examine(source: Path) -> Record:
    """What ptxas reports. The counts of instructions are a thread's, and need nvdisasm."""
    binary, flags = source.with_suffix(".cubin"), harness.compile_flags(source)
    command = ["nvcc", *flags, "-Xptxas", "-v", "-cubin", str(source), "-o", str(binary)]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    registers = int(re.findall(r"Used (\d+) registers", log)[0])
    launch = re.findall(r"dim3\((\d+)\), arguments, (\d+)", source.read_text())[0]
    warps, shared = int(launch[0]) // 32, int(launch[1])
    # A multiprocessor of sm_90 has four files of 16,384 registers, and 228 KB of shared memory.
    fitting = 4 * (16384 // (256 * math.ceil(registers / 8)))
    found = {
        "registers": registers,
        "bytes spilled": re.findall(r"(\d+) bytes spill stores", log)[0],
        "shared bytes a block": shared,
        "resident warps": warps * min(fitting // warps, 228 * 1024 // (shared + 1024)),
    }
    if shutil.which("nvdisasm"):
        listing = harness.run("nvdisasm", binary)
        names = re.findall(r"^\s+/\*\w+\*/\s+(?:@\S+ )?([A-Z]\w*)", listing, re.MULTILINE)
        found["instructions"] = len(names) - names.count("NOP")
        found["those in fp64"] = sum(name in ("DFMA", "DMUL", "DADD") for name in names)
    return found


def resources(folder: Path, options: argparse.Namespace) -> None:
    """Of the Jacobian on an H100. It needs nvcc, and no GPU."""

    def work(job: Job) -> Record:
        return examine(next(generate(folder, options, job).glob("kerf_body_jacobian_*.cu")))

    options.target = "cuda:sm_90"
    jobs = [(material, order) for order in options.orders for material in MATERIALS]
    runs = dict(zip(jobs, harness.in_parallel(work, jobs), strict=True))
    harness.print_head("Order", options.orders)
    print_rows(runs, {key: itemgetter(key) for key in runs[jobs[0]]})


def solve(folder: Path, options: argparse.Namespace, values: Record) -> Record:
    """The summary, and as `counts` the linear iterations of each Newton step."""
    words = "--target", options.target, "-n", options.ranks
    run = harness.solve(CASE, folder / "out", values, *words)
    with (folder / "out/convergence.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["iteration"] != "0"]
    return run | {"counts": [int(row["linear_iterations"]) for row in rows]}


def iterations(folder: Path, options: argparse.Namespace) -> None:
    """The sizes are about a tenth of each other."""
    harness.print_head("Element", ["Order", "DoFs", "Iterations in each Newton step"])
    for element, order in [*(("hex", order) for order in options.orders), ("tet", 2)]:
        for share in (1 / 150, 1 / 12, 1):
            side = side_for(share * options.dofs, order)
            values = {"element": element, "order": order, "n": side}
            run = solve(folder, options, values | {"solver.linear_tolerance": 1e-8})
            harness.print_row(element, [order, run["dofs"], ", ".join(map(str, run["counts"]))])
    print(f"\nOn {run['device']}")


def newton(folder: Path, options: argparse.Namespace) -> None:
    """With the default tolerances. A step's time is the mean, with a share of the coarsest set-up."""
    sizes = [{"order": order, "n": side_for(options.dofs, order)} for order in options.orders]
    runs = [solve(folder, options, values) for values in sizes]
    harness.print_head("Order", options.orders)
    harness.print_row("Million DoFs", [run["dofs"] / 1e6 for run in runs])
    harness.print_row("Newton steps", [len(run["counts"]) for run in runs])
    harness.print_row("Linear iterations in all", [sum(run["counts"]) for run in runs])
    harness.print_row("A Newton step, s", [run["seconds"] / len(run["counts"]) for run in runs])
    harness.print_row("Set-up, s", [run["set_up_seconds"] for run in runs])
    harness.print_row("Device bytes a DoF", [round(r["device_bytes"] / r["dofs"]) for r in runs])
    print(f"\nOn {runs[0]['device']}")


def main() -> None:
    studies = {own.__name__: own for own in (iterations, jacobian, resources, newton)}
    parser = harness.parser(__doc__)
    parser.set_defaults(orders=[2, 3, 4])
    parser.add_argument("study", choices=studies)
    parser.add_argument("--dofs", type=float, help="10e6; for iterations, 500e3 at the most")
    parser.add_argument("--knobs", nargs="+", default=[], help="of the Jacobian, as KEY=VALUE")
    parser.add_argument("--ranks", type=int, default=1, help="for iterations and newton")
    options = parser.parse_args()
    options.dofs = options.dofs or (500e3 if options.study == "iterations" else 10e6)
    with tempfile.TemporaryDirectory() as name:
        studies[options.study](Path(name), options)


if __name__ == "__main__":
    main()
