#!/usr/bin/env python3
"""BP3 through libkerf: beside a CSR product, inside whole CG iterations, and across ranks."""

import argparse
import json
import math
import os
import sys
import tempfile
from pathlib import Path

import harness
from harness import Record

MESHES = {"Cartesian": ("flat", "geometry=cartesian"), "Curved": ("bent", "degree=2")}


def build(folder: Path, target: str, order: int, knob: str, physics: Path = Path("bp3")) -> Path:
    folder = folder / f"{physics.stem}-{order}-{knob}"
    words = ["--order", order, "--target", target, "--knob", knob, "--library", "-o", folder]
    harness.run(harness.KERF, "gen", physics, *words)
    return harness.link(folder, target, physics.stem, ["laplacian.c", "cusparse.c", "timing.c"])


def launch(program: Path, mode: str, side: int, mesh: str, ranks: int = 0) -> Record:
    """With no count of ranks, one has all the cores."""
    launcher = ["mpirun", "-n", ranks] if ranks > 1 else []
    threads = "1" if ranks else os.environ.get("OMP_NUM_THREADS", str(os.cpu_count()))
    text = harness.run(*launcher, program, mode, side, mesh, OMP_NUM_THREADS=threads)
    record: Record = json.loads(text)
    record["rate"] = record["dofs"] / record["seconds"] / 1e9
    return record


def check_agreement(one: Record, other: Record) -> None:
    if not math.isclose(one["energy"], other["energy"], rel_tol=1e-9):
        sys.exit(f"the results differ: {one} and {other}")


def csr(folder: Path, options: argparse.Namespace) -> None:
    orders, dofs = options.orders or [1, 2, 3, 4], options.dofs or 2e6
    jobs = [(order, knob) for _, knob in MESHES.values() for order in orders]
    built = harness.in_parallel(lambda job: build(folder, options.target, *job), jobs)
    programs = dict(zip(jobs, built, strict=True))
    harness.print_head("Order", orders)
    for label, (mesh, knob) in MESHES.items():
        pairs = []
        for order in orders:
            where = harness.box_side(dofs, order), mesh
            free = launch(programs[order, knob], "operator", *where)
            pairs.append((free, launch(programs[order, knob], "csr", *where)))
            check_agreement(*pairs[-1])
        harness.print_row(f"{label}, matrix-free", [free["rate"] for free, _ in pairs])
        harness.print_row(f"{label}, CSR", [matrix["rate"] for _, matrix in pairs])
        harness.print_row("Ratio", [free["rate"] / matrix["rate"] for free, matrix in pairs])
    harness.print_row("Entries a row", [m["entries"] / m["dofs"] for _, m in pairs])
    print(f"\nGDoF/s at about {dofs / 1e6:g} million DoFs, on {free['device']}")


def cg(folder: Path, options: argparse.Namespace) -> None:
    orders, dofs = options.orders or range(1, 9), options.dofs or 10e6
    built = harness.in_parallel(lambda p: build(folder, options.target, p, "degree=1"), orders)
    runs = [
        launch(program, "cg", harness.box_side(dofs, p), "bent")
        for p, program in zip(orders, built)
    ]
    harness.print_head("Order", orders)
    harness.print_row("CG with Jacobi, stored factors", [run["rate"] for run in runs])
    print(f"\nGDoF/s at about {dofs / 1e6:g} million DoFs, on {runs[0]['device']}")


def scaling(folder: Path, options: argparse.Namespace) -> None:
    """Threads, which exchange nothing, show what the cores and the memory allow."""
    order, counts = (options.orders or [4])[0], options.ranks
    side = harness.box_side(options.dofs or 17e6, order)
    harness.print_head("Ranks", counts)
    for knob, mesh in (("geometry=stored", "bent"), ("geometry=cartesian", "flat")):
        program = build(folder, options.target, order, knob)
        runs = [launch(program, "operator", side, mesh, count) for count in counts]
        for run in runs:
            check_agreement(runs[0], run)
        ideal = [runs[0]["rate"] * count / counts[0] for count in counts]
        threads = launch(program, "operator", side, mesh)
        check_agreement(runs[0], threads)
        harness.print_row(f"`{knob}`, GDoF/s", [run["rate"] for run in runs])
        harness.print_row("Efficiency", [f"{r['rate'] / i:.0%}" for r, i in zip(runs, ideal)])
        harness.print_row("One rank with every core", [""] * (len(counts) - 1) + [threads["rate"]])
    print(f"\nOrder {order}, {runs[0]['dofs'] / 1e6:.3g} million DoFs, on {runs[0]['device']}")


def main() -> None:
    studies = {"csr": csr, "cg": cg, "scaling": scaling}
    parser = harness.parser(__doc__)
    parser.set_defaults(orders=None)
    parser.add_argument("study", choices=studies)
    parser.add_argument("--dofs", type=float, help="2e6 for csr, 10e6 for cg, 17e6 for scaling")
    parser.add_argument("--ranks", type=int, nargs="+", default=[1, 2, 4, 8, 16])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        studies[options.study](Path(name), options)


if __name__ == "__main__":
    main()
