#!/usr/bin/env python3
"""BP1 to BP4 with order + 1 Gauss points along an edge, in GDoF/s, by three kinds of basis.

The given points are the Gauss points too, a cell to a packet, so all three are one operator.
"""

import argparse
import tempfile
from pathlib import Path

import harness
import laplacian
import libceed_bp3
from harness import Record

PROBLEMS = {"bp1": ("mass", 1), "bp2": ("mass", 3), "bp3": ("laplace", 1), "bp4": ("laplace", 3)}
BASES = {"tensor": "tensor", "dense": "dense", "points": "at points"}
PACKET_LIMIT = 216
CHECKED_SIDE = 3
LIBCEED_REPEATS = 9


def build(folder: Path, target: str, problem: str, order: int, basis: str) -> Path:
    physics, copies = PROBLEMS[problem]
    keys = f'copies = {copies}, extra_points = 1, basis = "{basis}"'
    if basis == "points":
        keys += f", packet = {min((order + 1) ** 3, PACKET_LIMIT)}"
    path = folder / f"{problem}_{basis}_{order}.lua"
    path.write_text(f'return {{ volume = include("{physics}").volume, {keys} }}\n')
    return laplacian.build(folder, target, order, "geometry=stored", path)


def run_all(programs: list[Path], side: int) -> list[Record]:
    """One for each basis. It ends the benchmark unless they agree."""
    runs = [laplacian.launch(program, "operator", side, "bent") for program in programs]
    for run in runs:
        laplacian.check_agreement(runs[0], run)
    return runs


def print_libceed(options: argparse.Namespace) -> None:
    library = libceed_bp3.Library(options.libceed)
    backend = "/gpu/cuda/gen" if options.target.startswith("cuda") else "/cpu/self"
    boxes = [libceed_bp3.Box([harness.box_side(options.dofs, p)] * 3, p) for p in options.orders]
    for label, basis in {"tensor": library.tensor, "at points": library.at_points}.items():
        rates = [library.rate(backend, box, LIBCEED_REPEATS, basis, box.order + 1) for box in boxes]
        harness.print_row(f"BP3, {label}, in libCEED's {backend}", rates)


def study(folder: Path, options: argparse.Namespace) -> None:
    cases = [(problem, order) for problem in options.problems for order in options.orders]
    jobs = [(*case, basis) for case in cases for basis in BASES]
    built = iter(harness.in_parallel(lambda job: build(folder, options.target, *job), jobs))
    programs = {case: [next(built) for _ in BASES] for case in cases}
    for case in cases:
        run_all(programs[case], CHECKED_SIDE)

    harness.print_head("Order", options.orders)
    for problem in options.problems:
        nodes = options.dofs / PROBLEMS[problem][1]
        columns = [
            run_all(programs[problem, order], harness.box_side(nodes, order))
            for order in options.orders
        ]
        for i, label in enumerate(BASES.values()):
            harness.print_row(f"{problem.upper()}, {label}", [runs[i]["rate"] for runs in columns])
        shares = [f"{runs[-1]['rate'] / runs[0]['rate']:.0%}" for runs in columns]
        harness.print_row("At points over tensor", shares)
    if options.libceed:
        print_libceed(options)
    print(f"\nGDoF/s at about {options.dofs / 1e6:g} million DoFs, on {columns[0][0]['device']}")


def main() -> None:
    parser = harness.parser(__doc__)
    parser.set_defaults(orders=[2, 3, 4])
    parser.add_argument("--problems", nargs="+", choices=PROBLEMS, default=list(PROBLEMS))
    parser.add_argument("--dofs", type=float, default=10e6, help="10e6 by default")
    parser.add_argument("--libceed", type=Path, metavar="LIBRARY", help="time BP3 in it too")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        study(Path(name), options)


if __name__ == "__main__":
    main()
