#!/usr/bin/env python3
"""Prehandling on perf/prehandled.lua: its rate, beside multigrid's, and its error by precision."""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import harness
import plot
from harness import KERF, ROOT, Record

CASE = ROOT / "perf/prehandled.lua"

# An error may be so many times that of an exact solve.
ALLOWANCE = 1.3

MODES: dict[str, Record] = {
    "f64": {"solver.precision": "f64"},
    "f32": {"solver.precision": "f32"},
    "tf32": {"solver.precision": "tf32", "solver.remedy": "split"},
    "tf32-refine": {"solver.precision": "tf32", "solver.remedy": "refine"},
    "tf32-plain": {"solver.precision": "tf32", "solver.remedy": "none"},
    "f16": {"solver.precision": "f16", "solver.remedy": "split"},
    "f16-refine": {"solver.precision": "f16", "solver.remedy": "refine"},
    "f16-plain": {"solver.precision": "f16", "solver.remedy": "none"},
}


class Grid(NamedTuple):
    dimension: int
    fine: int
    coarse: int
    length: int
    error: float  # of an exact solve, which `tables` checks
    figure: float  # the published MDoF/s, or the tolerance that multigrid tries first

    def values(self) -> Record:
        return {key: getattr(self, key) for key in ("dimension", "fine", "coarse", "length")}

    def label(self) -> str:
        stretch = f", stretched {self.length}:1" if self.length > 1 else ""
        return f"{self.fine}{'²' if self.dimension == 2 else '³'} from {self.coarse}{stretch}"

    def unknowns(self) -> int:
        return int((self.fine - 1) ** self.dimension)


PUBLISHED = [
    Grid(2, 1024, 16, 1, 3.6135e-8, 2860),
    Grid(2, 2048, 32, 1, 9.0344e-9, 2220),
    Grid(3, 128, 8, 1, 4.6443e-7, 1160),
    Grid(3, 256, 16, 1, 1.1611e-7, 680),
]
COMPARED = [
    Grid(2, 1024, 16, 1, 3.6135e-8, 1e-6),
    Grid(3, 128, 8, 1, 4.6443e-7, 1e-3),
    Grid(2, 1024, 16, 16, 1.3836e-7, 1e-6),
    Grid(3, 128, 8, 16, 1.8022e-6, 3e-5),
]


def attempt(folder: Path, values: Record, target: str) -> Record | str:
    """Gives the summary, or else the last line of the complaint."""
    words = [str(KERF), "run", str(CASE), "-o", str(folder), "--target", target]
    done = subprocess.run(
        words + harness.settings(values), capture_output=True, text=True, check=False
    )
    return done.stderr.splitlines()[-1] if done.returncode else harness.summary(folder)


class Timing(NamedTuple):
    run: Record
    rate: float  # in millions of unknowns a second
    excess: float  # the worst error of any right side, over that of an exact solve


def measure(folder: Path, grid: Grid, values: Record, dofs: float, target: str) -> Timing:
    count = max(1, round(dofs / grid.fine**grid.dimension))
    run = harness.solve(CASE, folder, grid.values() | values | {"count": count}, "--target", target)
    with (folder / "right_sides.csv").open() as table:
        errors = [float(row["l2_error"]) for row in csv.DictReader(table)]
    worst = max(error / (1 - k / (2 * count)) for k, error in enumerate(errors))
    return Timing(run, 1e-6 * count * grid.unknowns() / run["seconds"], worst / grid.error)


def rate(folder: Path, options: argparse.Namespace) -> None:
    harness.print_head(
        "Mesh",
        ["Mode", "Sides", "Iterations", "Error", "MDoF/s", "Published", "With loads and errors"]
        + ["Set-up, s", "Matrices, GB", "All, GB"],
    )
    for mode in options.modes:
        for grid in (PUBLISHED[row - 1] for row in options.rows):
            run, speed, excess = measure(folder, grid, MODES[mode], options.dofs, options.target)
            sides, facts = run["right_sides"], run["prehandled"]
            harness.print_row(
                grid.label(),
                [mode, sides["count"], "+".join(map(str, facts["passes"]))]
                + [f"{excess:.2f}×" + ("" if excess <= ALLOWANCE else " TOO LARGE")]
                + [round(speed), grid.figure, round(speed * run["seconds"] / sides["wall_seconds"])]
                + [run["set_up_seconds"], 1e-9 * facts["matrix_bytes"], 1e-9 * run["device_bytes"]],
            )
    print(f"\nOn {run['device']}")


def multigrid(folder: Path, options: argparse.Namespace) -> None:
    """Multigrid takes one right side at a time, so a few of them give its rate."""
    harness.print_head(
        "Mesh", ["Solver", "Tolerance", "Iterations", "Error", "MDoF/s", "Set-up, s"]
    )
    for grid in (COMPARED[row - 1] for row in options.rows):
        timing = measure(folder, grid, {}, options.dofs / 4, options.target)
        timings = {"prehandled, remedy " + timing.run["prehandled"]["remedy"]: timing}
        for tenths in range(4):
            # A box of these cells is halved for multigrid's levels as far as it goes.
            values: Record = {
                "solver.type": "multigrid",
                "solver.max_iterations": 1000,
                "coarse": grid.fine,
            }
            values["solver.tolerance"] = grid.figure / 10**tenths
            dofs = 4 * grid.unknowns()
            timings["multigrid"] = measure(folder, grid, values, dofs, options.target)
            if timings["multigrid"].excess <= ALLOWANCE:
                break
        for name, (run, speed, excess) in timings.items():
            tolerance = run.get("prehandled", {}).get("tolerance", values["solver.tolerance"])
            harness.print_row(
                grid.label(),
                [name, tolerance, run["totals"]["iterations"], f"{excess:.2f}×"]
                + [round(speed) if speed > 100 else speed, run["set_up_seconds"]],
            )
    print(f"\nOn {run['device']}")


def whole_system(precision: str, basis: str, eps: float) -> Record:
    """The tolerances lie near the rounding of each precision."""
    tolerances = {
        "f64": 1e-10,
        "f32": 1e-7 if basis == "nodal" else 3e-6 if eps else 3e-8,
        "f16": 1e-4,
    }
    values: Record = {"coarse": 2 if eps else 4, "eps": eps, "solver.variant": "whole"}
    values |= {"solver.precision": precision, "solver.remedy": "none", "solver.basis": basis}
    values |= {"solver.tolerance": tolerances[precision], "solver.max_iterations": 5000}
    return values | ({"solver.preconditioner": "symmetric_gauss_seidel"} if eps else {})


def errors(folder: Path, options: argparse.Namespace) -> None:
    def wholes(basis: str, eps: float) -> dict[str, Record]:
        curves = {"f64": whole_system("f64", basis, eps)}
        for precision in ("f32", "f16"):
            curves[f"{precision}, nodal"] = whole_system(precision, "nodal", eps)
            curves[f"{precision}, prehandled"] = whole_system(precision, basis, eps)
        return curves

    modes = ("f64", "f32", "tf32-plain", "tf32", "tf32-refine", "f16")
    plots = {
        "poisson": ("Poisson, the whole system", wholes("hierarchical", 0), 1024),
        "convection": ("Convection-diffusion, eps = 0.1", wholes("generating", 0.1), 256),
        "schur": ("The Schur complement", {m: MODES[m] | {"coarse": 16} for m in modes}, 1024),
    }
    for name, (title, ways, finest) in plots.items():
        sizes = [1 << level for level in range(5 if name == "schur" else 4, finest.bit_length())]
        curves: dict[str, plot.Points] = {}
        harness.print_head(title, sizes)
        for way, values in ways.items():
            runs = [attempt(folder, values | {"fine": size}, options.target) for size in sizes]
            found = [run if isinstance(run, str) else run["totals"]["l2_error"] for run in runs]
            harness.print_row(way, ["fails" if isinstance(e, str) else e for e in found])
            curves[way] = [(n, e) for n, e in zip(sizes, found) if not isinstance(e, str)]
        path = options.plots / f"prehandled_{name}.svg"
        plot.write_errors(path, f"{title}: L2 error", "cells along an edge", curves)
        print()


def tables(folder: Path, options: argparse.Namespace) -> None:
    """Every row of the method's tables. They are tests, of which CI runs the small ones."""
    del folder
    programs = ["build/tests/prehandled_tables", "build/tests/validation_prehandled"]
    harness.run("ninja", "-C", ROOT, *programs)
    every = {"KERF_TEST_LONG": "1", "KERF_TEST_LARGE": "1", "KERF_TEST_TARGET": options.target}
    codes = [subprocess.call([ROOT / name], cwd=ROOT, env=os.environ | every) for name in programs]
    sys.exit(max(codes))


def main() -> None:
    studies = {"rate": rate, "multigrid": multigrid, "errors": errors, "tables": tables}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("--target", default="auto")
    parser.add_argument("--modes", nargs="+", default=["f16", "tf32"], choices=MODES)
    parser.add_argument("--rows", type=int, nargs="+", default=[1, 2, 3, 4], choices=[1, 2, 3, 4])
    parser.add_argument("--dofs", type=float, default=2**28, help="in all right sides together")
    parser.add_argument("--plots", type=Path, default=Path("."), help="the folder for them")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        studies[options.study](Path(name) / "out", options)


if __name__ == "__main__":
    main()
