#!/usr/bin/env python3
"""Local against global time stepping: the seconds that each takes to the same time."""

import argparse
import tempfile
from pathlib import Path

import harness
from harness import Record

SPECK = harness.ROOT / "perf/speck.lua"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", default="auto")
    parser.add_argument("--ranks", type=int, default=1)
    parser.add_argument("--case", type=Path, default=SPECK)
    parser.add_argument("settings", nargs="*", metavar="KEY=VALUE")
    options = parser.parse_args()
    values: Record = dict(setting.split("=", 1) for setting in options.settings)
    words = ("--target", options.target, "-n", options.ranks)
    with tempfile.TemporaryDirectory() as folder:
        runs = [
            harness.solve(options.case, Path(folder), values | {"time.stepping": way}, *words)
            for way in ("global", "auto")
        ]
    print(f"{runs[0]['dofs'] / 1e6:.3g} million DoFs on {runs[0]['device']}\n")
    harness.print_head("Stepping", ["global", "auto"])
    harness.print_row("Cells by level", [run.get("cells_by_level", "all") for run in runs])
    for label, key in (("Steps", "steps"), ("Seconds", "seconds"), ("GDoF/s", "gdofs_per_s")):
        harness.print_row(label, [run[key] for run in runs])
    if "l2_error" in runs[0]["totals"]:
        harness.print_row("L2 error", [f"{run['totals']['l2_error']:.4e}" for run in runs])
    harness.print_row("Gain", [runs[0]["seconds"] / run["seconds"] for run in runs])


if __name__ == "__main__":
    main()
