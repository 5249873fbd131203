#!/usr/bin/env python3
"""Solves a box of over 2^31 unknowns on one device, and checks it against a small one."""

import argparse
import csv
import sys
import tempfile
from pathlib import Path

import harness

TOLERANCE = 1e-12


def trace(folder: Path, corner: int) -> list[float]:
    """The electric field at every step."""
    with (folder / f"p{corner}.csv").open() as file:
        return [float(row[key]) for row in csv.DictReader(file) for key in ("Ex", "Ey", "Ez")]


def deviation(found: list[float], expected: list[float]) -> float:
    return max(abs(a - b) for a, b in zip(found, expected, strict=True)) / max(map(abs, expected))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", default="auto")
    parser.add_argument("--bricks", type=int, default=108)
    options = parser.parse_args()
    case = harness.ROOT / "perf/corners.lua"
    with tempfile.TemporaryDirectory() as name:
        small, large = Path(name) / "small", Path(name) / "large"
        expected = harness.solve(case, small, {}, "--target", options.target)
        run = harness.solve(case, large, {"bricks": options.bricks}, "--target", options.target)
        probes = max(deviation(trace(large, i), trace(small, i)) for i in range(8))
    energy = abs(run["totals"]["energy_j"] / expected["totals"]["energy_j"] - 1)
    print(f"{run['dofs']:,} DoFs on {run['device']}: {run['gdofs_per_s']:.3g} GDoF/s")
    print(f"{run['device_bytes'] / 1e9:.3g} GB there, {run['peak_host_bytes'] / 1e9:.3g} GB host")
    print(f"Against the small box: probes {probes:.1e} of their peak, energy {energy:.1e}")
    if not max(probes, energy) <= TOLERANCE:
        sys.exit(f"They differ by more than {TOLERANCE}")


if __name__ == "__main__":
    main()
