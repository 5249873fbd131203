#!/usr/bin/env python3
"""The patch antenna's resonance: kerf at two orders, and openEMS on grids that are made finer."""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import harness
from harness import Record

CASE = harness.ROOT / "apps/maxwell/examples/patch.lua"
MODEL = harness.ROOT / "perf/openems_patch.py"

# Both solvers are given these. Lengths are in millimetres.
GEOMETRY = {"length": 16, "width": 20, "height": 3, "board": 36, "feed": 5, "strip": 3}
SUBSTRATE = {"eps_r": 2.2, "loss_tangent": 0.01, "at_frequency": 5.4e9}
FREQUENCIES = [4.5e9 + 1e7 * i for i in range(201)]

GRID = {"margin": 15, "largest_cell": 2, "decay": 1e-6}
ORDER_LIMIT, OPENEMS_LIMIT, CONVERGENCE_LIMIT = 0.005, 0.02, 0.01


class Resonance(NamedTuple):
    """Two frequencies, in Hz."""

    peak: float  # of the input resistance
    match: float  # to 50 ohm


def summit(values: list[float]) -> float:
    """Of the parabola through the largest value and its neighbours."""
    i = values.index(max(values))
    if i in (0, len(values) - 1):
        sys.exit("the resonance is outside the sweep")
    before, top, after = values[i - 1 : i + 2]
    offset = (before - after) / (before - 2 * top + after) / 2
    return FREQUENCIES[i] + offset * (FREQUENCIES[i + 1] - FREQUENCIES[i])


def record(solver: str, cells: int, ohms: list[complex]) -> Resonance:
    resistances = [z.real for z in ohms]
    found = Resonance(summit(resistances), summit([-(abs((z - 50) / (z + 50)) ** 2) for z in ohms]))
    harness.print_row(solver, [cells, *(f"{f / 1e9:.4f}" for f in found), max(resistances)])
    return found


def run_kerf(folder: Path, order: int, target: str) -> Resonance:
    values: Record = {f"mesh.parameters.{key}": value for key, value in GEOMETRY.items()}
    values |= {f"materials[1].{key}": value for key, value in SUBSTRATE.items()}
    values |= {"order": order, "frequencies": "{" + ", ".join(map(str, FREQUENCIES)) + "}"}
    summary = harness.solve(CASE, folder / f"order{order}", values, "--target", target)
    inputs = [row["input_impedance_ohm"][0] for row in summary["results"]["ports"]["sweep"]]
    ohms = [complex(z["re"], z["im"]) for z in inputs]
    return record(f"kerf, order {order}", summary["cells"], ohms)


def run_openems(folder: Path, cell: float, python: str) -> Resonance:
    values = {**GEOMETRY, **SUBSTRATE, **GRID, "frequencies": FREQUENCIES, "edge_cell": cell}
    harness.run(python, MODEL, json.dumps(values), folder / "openems.json")
    result = json.loads((folder / "openems.json").read_text())
    ohms = [
        complex(*parts) for parts in zip(result["resistance"], result["reactance"], strict=True)
    ]
    return record(f"openEMS, {cell:g} mm at the edges", result["cells"], ohms)


def extrapolate(coarse: float, middle: float, fine: float) -> float:
    """The limit of a sequence whose errors fall in a constant ratio."""
    ratio = (fine - middle) / (middle - coarse)
    if not 0 < ratio < 0.7:
        sys.exit(f"openEMS does not converge: its changes fall in the ratio {ratio:.2f}")
    return fine + (fine - middle) * ratio / (1 - ratio)


def judge(name: str, found: Resonance, expected: Resonance, limit: float) -> bool:
    gaps = [a / b - 1 for a, b in zip(found, expected, strict=True)]
    print(f"{name}: {gaps[0]:+.2%} in the peak and {gaps[1]:+.2%} in the match; limit {limit:.1%}")
    return max(map(abs, gaps)) < limit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", default="auto")
    parser.add_argument("--order", type=int, default=3, help="kerf runs at this and the next")
    parser.add_argument("--cell", type=float, default=0.125, help="openEMS's finest, in mm")
    parser.add_argument("--python", default="/usr/bin/python3", help="the one that has openEMS")
    parser.add_argument("--keep", type=Path, help="a folder for kerf's results")
    options = parser.parse_args()
    harness.run(options.python, "-c", "import openEMS")
    harness.print_head("Solver", ["Cells", "Peak of R, GHz", "Best match, GHz", "Largest R, ohm"])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        low, high = (
            run_kerf(options.keep or folder, options.order + i, options.target) for i in (0, 1)
        )
        theirs = [run_openems(folder, options.cell * k, options.python) for k in (8, 4, 2, 1)]
    limit = Resonance(*(extrapolate(*series) for series in zip(*theirs[1:], strict=True)))
    harness.print_row("openEMS, extrapolated", ["", *(f"{f / 1e9:.4f}" for f in limit), ""])
    print()
    verdicts = [
        judge("Raising kerf's order", high, low, ORDER_LIMIT),
        judge("openEMS's finest grid against its limit", theirs[-1], limit, CONVERGENCE_LIMIT),
        judge(f"kerf at order {options.order} against that limit", low, limit, OPENEMS_LIMIT),
    ]
    if not all(verdicts):
        sys.exit("a figure is over its limit")


if __name__ == "__main__":
    main()
