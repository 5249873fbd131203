#!/usr/bin/env python3
"""Error against time for TM010 of a Teflon-filled metal cylinder: kerf and Meep, one core each."""

import math
import sys
import tempfile
from pathlib import Path

import harness
import versus

CASE = harness.ROOT / "perf/cylinder.lua"

# In centimetres, hertz and seconds. On the middle plane, a current along z rings TM010 alone.
CAVITY = {
    "radius": 2.74,
    "height": 5.48,
    "eps_r": 2.08,
    "source_x": 0.7,
    "monitor_y": 0.9,
    "lowest": 2e9,
    "highest": 4e9,
    "ring_down": 4e-9,
}
BESSEL_ZERO = 2.404825557695773
EXACT = BESSEL_ZERO * 29979245800 / (2 * math.pi * CAVITY["radius"] * math.sqrt(CAVITY["eps_r"]))
KERF_GOAL, MEEP_GOAL = 1e-4, 1e-2


def run_kerf(
    contest: versus.Contest, curves: versus.Curves, order: int, sizes: list[float]
) -> versus.Cost:
    """Gives the cost of compiling."""
    settings = [CAVITY | {"order": order, "mesh.cell_size": size} for size in sizes]
    compiling = contest.compile(CASE, settings[0])
    for size, values in zip(sizes, settings, strict=True):
        summary, cost = contest.kerf(CASE, values)
        if not summary["results"]["modes"]:
            sys.exit(f"kerf found no mode at order {order}, size {size}: {summary['warnings']}")
        mode = max(summary["results"]["modes"], key=lambda mode: mode["amplitude"])
        setting = f"{size:g} cm, {summary['cells']} cells"
        trial = versus.Trial(setting, abs(mode["frequency_hz"] / EXACT - 1), cost)
        versus.record(curves, f"kerf, order {order}", trial)
    return compiling


def run_meep(contest: versus.Contest, curves: versus.Curves, counts: list[int]) -> None:
    for cells in counts:
        result, cost = contest.meep("cylinder", CAVITY | {"cells": cells})
        trial = versus.Trial(
            f"{cells} cells a radius", abs(result["frequency_hz"] / EXACT - 1), cost
        )
        versus.record(curves, f"Meep {result['version']}", trial)


def main() -> None:
    parser = versus.parser(__doc__)
    parser.add_argument("--orders", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument(
        "--sizes", type=float, nargs="+", default=[3, 2, 1.5, 1], help="kerf's, in cm"
    )
    parser.add_argument(
        "--cells",
        type=int,
        nargs="+",
        default=[10, 14, 20, 24, 28, 29, 30, 40],
        help="Meep's, a radius",
    )
    options = parser.parse_args()
    curves: versus.Curves = {}
    with tempfile.TemporaryDirectory() as folder:
        contest = versus.Contest(Path(folder), options.python)
        versus.print_head()
        compiling = [run_kerf(contest, curves, order, options.sizes) for order in options.orders]
        run_meep(contest, curves, options.cells)
    versus.print_compiling(options.orders, compiling)
    if options.plot:
        versus.write_plot(options.plot, "Error in the frequency of a cylinder's TM010", curves)
    ours = versus.time_to_reach(curves, "kerf", KERF_GOAL)
    theirs = versus.time_to_reach(curves, "Meep", MEEP_GOAL)
    if ours.wall >= theirs.wall or ours.cpu >= theirs.cpu:
        sys.exit("kerf is not the quicker")


if __name__ == "__main__":
    main()
