#!/usr/bin/env python3
"""Error against time for a dielectric sphere's scattering efficiency: kerf and Meep, one core each."""

import math
import sys
import tempfile
from pathlib import Path

import harness
import versus

CASE = harness.ROOT / "perf/sphere.lua"

# The radius is 1 cm, which light takes TRANSIT seconds to cross.
TRANSIT = 1 / 29979245800
EPS_R = 4
SIZES = [0.5 + 0.05 * i for i in range(51)]  # ka
LOWEST, HIGHEST = (size / (2 * math.pi * TRANSIT) for size in (SIZES[0], SIZES[-1]))
SPHERE = {"eps_r": EPS_R, "highest": HIGHEST, "count": len(SIZES)}
GOAL, SPEEDUP = 1e-2, 5

# Each solver has the cheapest settings found to reach the goal; see docs/meep.md.
KERF = SPHERE | {"lowest": LOWEST, "duration": 56 * TRANSIT}
MEEP = SPHERE | {
    "band": [LOWEST, HIGHEST],
    "lowest": -0.7 / 3 * HIGHEST,  # the pulse's, which then peaks about where kerf's does
    "duration": 54 * TRANSIT,
    "gap_cells": 3,
    "layer_cells": 7,
    "reflection": 1e-7,
    "subpixel_tol": 1e-2,
}


def riccati(x: float, terms: int) -> list[tuple[complex, complex]]:
    """x h_n(x) and its slope for n = 1 to terms. The real parts are those of x j_n(x)."""
    before, now = complex(math.cos(x), math.sin(x)), complex(math.sin(x), -math.cos(x))
    result = []
    for n in range(1, terms + 1):
        before, now = now, (2 * n - 1) / x * now - before
        result.append((now, before - n / x * now))
    return result


def mie_efficiency(x: float) -> float:
    """Bohren and Huffman's series. More terms would add only the recurrence's rounding."""
    index, terms = math.sqrt(EPS_R), int(x + 4 * x ** (1 / 3) + 2)
    pairs = zip(riccati(x, terms), riccati(index * x, terms), strict=True)
    total = 0.0
    for n, ((outer, outer_slope), (inner, inner_slope)) in enumerate(pairs, start=1):
        for factor in (index, 1 / index):
            below = factor * inner.real * outer_slope - outer * inner_slope.real
            total += (2 * n + 1) * (below.real / abs(below)) ** 2
    return 2 * total / x**2


def largest_error(areas: list[float]) -> float:
    """Of the cross-sections at SIZES, in square centimetres."""
    pairs = zip(SIZES, areas, strict=True)
    return max(abs(area / (math.pi * mie_efficiency(size)) - 1) for size, area in pairs)


def run_kerf(
    contest: versus.Contest, curves: versus.Curves, order: int, counts: list[int]
) -> versus.Cost:
    """Gives the cost of compiling."""
    settings = [KERF | {"order": order, "mesh.parameters.cells": cells} for cells in counts]
    compiling = contest.compile(CASE, settings[0])
    for values in settings:
        summary, cost = contest.kerf(CASE, values)
        error = largest_error([1e4 * row["scattering_m2"] for row in summary["results"]["q"]])
        trial = versus.Trial(f"{summary['cells']} cells", error, cost)
        versus.record(curves, f"kerf, order {order}", trial)
    return compiling


def run_meep(contest: versus.Contest, curves: versus.Curves, counts: list[int]) -> versus.Trial:
    """Refines until it reaches the goal or the last grid, and gives that run."""
    for cells in sorted(counts):
        result, cost = contest.meep("sphere", MEEP | {"cells": cells})
        error = largest_error(result["scattering_cm2"])
        trial = versus.Trial(f"{cells} cells a radius", error, cost)
        versus.record(curves, f"Meep {result['version']}", trial)
        if error <= GOAL:
            break
    return trial


def judge(curves: versus.Curves, finest: versus.Trial) -> None:
    ours = versus.time_to_reach(curves, "kerf", GOAL)
    if finest.error <= GOAL:
        theirs, bound = versus.time_to_reach(curves, "Meep", GOAL), ""
    else:
        theirs, bound = finest.cost, "at least "
        print(f"Meep did not reach {GOAL:.0e}, so its finest run's time is only a lower bound")
    wall, cpu = theirs.wall / ours.wall, theirs.cpu / ours.cpu
    print(f"kerf is {bound}{wall:.3g} times as fast, or {bound}{cpu:.3g} times in CPU time")
    if min(wall, cpu) < SPEEDUP:
        sys.exit(f"these runs do not show kerf to be {SPEEDUP} times as fast")


def main() -> None:
    parser = versus.parser(__doc__)
    parser.add_argument("--orders", type=int, nargs="+", default=[2, 3, 4])
    parser.add_argument(
        "--edges", type=int, nargs="+", default=[2, 3], help="kerf's cells along the cube's edge"
    )
    parser.add_argument(
        "--cells",
        type=int,
        nargs="+",
        default=[10, 14, 20, 26, 30, 31, 32, 34],
        help="Meep's, a radius",
    )
    options = parser.parse_args()
    curves: versus.Curves = {}
    with tempfile.TemporaryDirectory() as folder:
        contest = versus.Contest(Path(folder), options.python)
        versus.print_head()
        compiling = [run_kerf(contest, curves, order, options.edges) for order in options.orders]
        finest = run_meep(contest, curves, options.cells)
    versus.print_compiling(options.orders, compiling)
    if options.plot:
        versus.write_plot(options.plot, "Largest error in a sphere's scattering efficiency", curves)
    judge(curves, finest)


if __name__ == "__main__":
    main()
