#!/usr/bin/env python3
"""The CEED benchmark problems in fp64, in GDoF/s, beside libCEED.

On an H100 the ratios are to recorded figures. With --libceed both run here, on one core.
PyPI's wheel of libCEED 0.12 has instructions that some processors lack. There, or for a peer that
is tuned to the machine, build the library and give its path.
"""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean

import harness
import libceed_bp3
from harness import Record

# Measured with libCEED (github.com/CEED/libCEED) at commit 64e0491 and /gpu/cuda/gen, on an
# H100 80GB HBM3: 10M DoFs in a deformed box, stored factors, orders 1 to 8.
LIBCEED_H100 = {
    "bp1": [4.8, 17.4, 22.8, 28.6, 29.5, 32.8, 27.2, 27.9],
    "bp3": [1.25, 6.2, 8.4, 7.6, 10.5, 12.1, 8.8, 12.1],
    "bp4": [2.35, 7.2, 8.9, 8.5, 7.3, 9.0, 8.2, 8.0],
    "bp5": [5.9, 13.1, 18.2, 20.1, 19.9, 20.2, 21.1, 16.4],
}
BP3_ROWS = ["bp3", "bp3,geometry=nodes", "bp3,geometry=cartesian"]


def bench(row: str, order: int, target: str, *words: object) -> Record:
    kernel, *knobs = row.split(",")
    return harness.bench(kernel, order, target, *(f"--knob={knob}" for knob in knobs), *words)


def compile_all(rows: Sequence[str], options: argparse.Namespace) -> None:
    jobs = [(row, order, options.target) for order in reversed(options.orders) for row in rows]
    harness.compile_benches(bench, jobs)


def print_rates(label: str, rates: Sequence[float]) -> None:
    harness.print_row(label, [*rates, geometric_mean(rates)])


def print_ratios(label: str, rates: Sequence[float], others: Sequence[float]) -> None:
    print_rates(label, [rate / other for rate, other in zip(rates, others, strict=True)])


def print_device(record: Record) -> None:
    print(f"\n{record['target']} on {record['device']}: ", end="")
    print(f"{record['peak_gflops_per_s']:.0f} GFLOP/s, {record['peak_gbytes_per_s']:.0f} GB/s")


def against_records(options: argparse.Namespace) -> None:
    rows, dofs = options.rows or ["bp1", "bp4", "bp5", *BP3_ROWS], options.dofs or "10M"
    compile_all(rows, options)
    harness.print_head("Order", [*options.orders, "Geometric mean"])
    for row in rows:
        records = [bench(row, order, options.target, "--dofs", dofs) for order in options.orders]
        rates = [record["gdofs_per_s"] for record in records]
        print_rates(row, rates)
        recorded = LIBCEED_H100.get(row.split(",")[0])
        if recorded and "H100" in records[0]["device"]:
            others = [recorded[order - 1] for order in options.orders]
            print_ratios("over libCEED, stored, 10M DoFs", rates, others)
    print_device(records[-1])


def against_library(options: argparse.Namespace) -> None:
    path = Path(options.libceed) if options.libceed else libceed_bp3.installed()
    if path is None:
        sys.exit("libCEED is not installed: `pip install libceed`, or give the path of libceed.so")
    library = libceed_bp3.Library(path)
    rows, backends = options.rows or BP3_ROWS, options.backends or library.backends()
    if any(row.split(",")[0] != "bp3" for row in rows):
        sys.exit("--libceed times bp3 alone")
    options.target = "cpu" if options.target == "auto" else options.target
    os.environ["OMP_NUM_THREADS"] = "1"
    compile_all(rows, options)
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    rates: dict[str, list[float]] = {name: [] for name in [*backends, *rows]}
    for order in options.orders:
        for row in rows:
            record = bench(row, order, options.target, "--dofs", options.dofs or "1M")
            rates[row].append(record["gdofs_per_s"])
        box = libceed_bp3.Box(bricks_of(record), order)
        for backend in backends:
            rate = library.rate(backend, box, options.repeats, library.tensor, order + 2)
            rates[backend].append(rate)

    harness.print_head("Order", [*options.orders, "Geometric mean"])
    for backend in backends:
        print_rates(f"libCEED {backend}", rates[backend])
    fastest = [max(column) for column in zip(*(rates[name] for name in backends), strict=True)]
    for row in rows:
        print_rates(row, rates[row])
        print_ratios("over libCEED's fastest", rates[row], fastest)
    print_device(record)
    print(f"One core, {record['dofs']} DoFs at order {order}; libCEED {library.version()}, {path}")


def bricks_of(record: Record) -> tuple[int, int, int]:
    """The box that kerf took, whose first two sides are equal."""
    cells, order = record["cells"], record["order"]
    for side in range(1, cells + 1):
        height, rest = divmod(cells, side * side)
        if rest == 0 and (side * order + 1) ** 2 * (height * order + 1) == record["dofs"]:
            return side, side, height
    sys.exit(f"no box has {cells} cells and {record['dofs']} nodes")


def main() -> None:
    parser = harness.parser(__doc__)
    parser.set_defaults(orders=range(1, 9))
    parser.add_argument("--dofs", help="10M, or 1M with --libceed")
    parser.add_argument("--rows", nargs="+", help="kernels and knobs, as in bp3,geometry=nodes")
    parser.add_argument(
        "--libceed",
        nargs="?",
        const="",
        metavar="LIBRARY",
        help="time BP3 in this libceed.so, or in that of the Python package libceed",
    )
    parser.add_argument("--backends", nargs="+", help="libCEED's; by default, all for the CPU")
    parser.add_argument("--repeats", type=int, default=5, help="of libCEED's timing")
    options = parser.parse_args()
    (against_records if options.libceed is None else against_library)(options)


if __name__ == "__main__":
    main()
