#!/usr/bin/env python3
"""Multigrid CG on perf/poisson.lua: its iterations by size and ranks, or its time to solution."""

import argparse
import itertools
import tempfile
from pathlib import Path

import harness
from harness import ROOT, Record

CASE = ROOT / "perf/poisson.lua"

# Cells along an edge, by order: counts with several factors of 2, for about 10 million DoFs.
LARGE = {1: 224, 2: 112, 3: 72, 4: 56, 5: 44, 6: 36, 7: 32, 8: 28}


def kershaw(x: int, t: float, ratio: float) -> float:
    """Where y or z goes on the plane x / 6, in the CEED benchmarks' six layers."""

    def right(s: float) -> float:
        return (2 - ratio) * s if s <= 0.5 else 1 + ratio * (s - 1)

    share = (0, 0, 1, 0.5, 0, 1, 1)[x]
    return share * right(t) + (1 - share) * (1 - right(1 - t))


def write_kershaw(path: Path, ratio: float) -> None:
    """Six cells a side. The map is trilinear in each, so refining them gives any finer mesh."""
    lines = ["$MeshFormat", "2.2 0 8", "$EndMeshFormat", "$Nodes", "343"]
    for tag, (z, y, x) in enumerate(itertools.product(range(7), repeat=3), 1):
        lines.append(f"{tag} {x / 6} {kershaw(x, y / 6, ratio)} {kershaw(x, z / 6, ratio)}")
    lines += ["$EndNodes", "$Elements", "216"]
    for tag, (z, y, x) in enumerate(itertools.product(range(6), repeat=3), 1):
        corners = (1 + x + 7 * y + 49 * z + step for step in (0, 1, 8, 7, 49, 50, 57, 56))
        lines.append(f"{tag} 5 2 1 1 {' '.join(map(str, corners))}")
    path.write_text("\n".join([*lines, "$EndElements", ""]))


def solve_orders(
    folder: Path, options: argparse.Namespace, each: Record, *words: object
) -> list[Record]:
    """A value may be a table by order."""
    runs = []
    for order in options.orders:
        values = {key: own[order] if isinstance(own, dict) else own for key, own in each.items()}
        values["order"] = order
        runs.append(harness.solve(CASE, folder / "out", values, "--target", options.target, *words))
    return runs


def iterations(folder: Path, options: argparse.Namespace) -> None:
    rows: list[tuple[str, Record, int]] = [(f"{n}³ box", {"n": n}, 1) for n in options.sides]
    rows += [(f"{rows[-1][0]}, {ranks} ranks", rows[-1][1], ranks) for ranks in (2, 3, 4)]
    for refine in (1, 2):
        mesh = {"file": folder / "kershaw.msh", "mesh.refine": refine}
        rows.append((f"Kershaw 0.3, {6 << refine}³", mesh, 1))
    worst = 0.0
    for label, values, ranks in rows:
        if "n" in values:
            values = values | {"element": options.element}
        elif options.element != "hex":
            continue
        runs = solve_orders(folder, options, values, "-n", ranks)
        harness.print_row(label, [run["totals"]["iterations"] for run in runs])
        worst = max(worst, *(run["totals"]["residual"] for run in runs))
    print(f"\nThe plain residual |b - A u| / |b| is {worst:.1e} at most, on {runs[0]['device']}")


def time(folder: Path, options: argparse.Namespace) -> None:
    for geometry in options.geometries:
        values = {"n": LARGE, "element": options.element, "solver.geometry": f"'{geometry}'"}
        runs = solve_orders(folder, options, values)
        harness.print_row("Million DoFs", [run["dofs"] / 1e6 for run in runs])
        harness.print_row("Iterations", [run["totals"]["iterations"] for run in runs])
        harness.print_row(f"Solve, `{runs[0]['geometry']}`, ms", [1e3 * r["seconds"] for r in runs])
        harness.print_row("Set-up, s", [run["set_up_seconds"] for run in runs])
    print(f"\nOn {runs[0]['device']}")


def main() -> None:
    studies = {"iterations": iterations, "time": time}
    parser = harness.parser(__doc__)
    parser.set_defaults(orders=range(2, 9))
    parser.add_argument("study", choices=studies)
    parser.add_argument("--element", default="hex", choices=["hex", "tet"])
    parser.add_argument("--sides", type=int, nargs="+", default=[4, 8, 24], help="for iterations")
    parser.add_argument("--geometries", nargs="+", default=["auto", "stored"], help="for time")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        write_kershaw(Path(name) / "kershaw.msh", 0.3)
        harness.print_head("Order", options.orders)
        studies[options.study](Path(name), options)


if __name__ == "__main__":
    main()
