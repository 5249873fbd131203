#!/usr/bin/env python3
"""Scattering on 43,700 triangles of degree 5: the assembly, the whole solve, and further angles."""

import argparse
import tempfile
import time
from pathlib import Path

import harness
from harness import ROOT, Record

CASE = ROOT / "perf/coated.lua"


def measure(folder: Path, options: argparse.Namespace) -> tuple[Record, float, float]:
    """The summary, and the wall times of meshing with compiling, and of the solver's process."""
    values: Record = {"solver.replays": options.replays, "parallel.executor": options.executor}
    if options.cell_size:
        values["mesh.cell_size"] = options.cell_size
    start = time.perf_counter()
    solver = harness.build(CASE, folder / "solver", values, "--target", options.target)
    built = time.perf_counter()
    harness.run(solver, "-o", folder / "out", OMP_NUM_THREADS=str(options.threads))
    return harness.summary(folder / "out"), built - start, time.perf_counter() - built


def report(run: Record, building: float, wall: float, replays: int) -> None:
    first, *later = run["solves"]
    totals = run["totals"]
    further = [solve["solve_seconds"] for solve in later]
    solving = run["seconds"] - sum(further)
    whole = wall - sum(further) - replays * totals["replay_seconds"]
    print(f"{run['cells']} triangles, {run['dofs']} DoFs, {run['matrix_entries']} entries\n")
    harness.print_head("Step", ["Time"])
    rows = {
        f"Assembly, warm: the median of {replays} replays, ms": 1e3 * totals["replay_seconds"],
        "Assembly, the first time, ms": 1e3 * first["assembly_seconds"],
        "Meshing and compiling, s": building,
        "Set-up, s": run["set_up_seconds"],
        "Transfers, s": first["transfer_seconds"],
        "Analysis, s": totals["analysis_seconds"],
        "Factorisation, s": first["factor_seconds"],
        "The first angle, from assembly to solution, s": solving,
        "The whole solve: the process without replays or further angles, s": whole,
        "Each further angle, at most, s": max(further),
        "That over the first angle": max(further) / solving,
    }
    for label, value in rows.items():
        harness.print_row(label, [value])
    widths = [own["scattering_m"] for own in run["results"]["width"]]
    spread = max(widths) / min(widths) - 1
    print(f"\nThe wire is round, and its width varies by {spread:.1e} with the angle")
    print(f"The residual is {totals['residual']:.1e} at most, on {run['device']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", default="auto")
    parser.add_argument("--threads", type=int, default=2, help="on the host")
    parser.add_argument("--replays", type=int, help="of the assembly: 5, or 201 on a named GPU")
    parser.add_argument("--executor", default="graph", choices=["graph", "streams", "in_order"])
    parser.add_argument("--cell-size", type=float, help="for another mesh")
    options = parser.parse_args()
    if not options.replays:  # a GPU's clocks need a while to rise
        options.replays = 201 if options.target.startswith(("cuda", "hip")) else 5
    with tempfile.TemporaryDirectory() as name:
        report(*measure(Path(name), options), options.replays)


if __name__ == "__main__":
    main()
