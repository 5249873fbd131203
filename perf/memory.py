#!/usr/bin/env python3
"""The peak memory of the largest rank, in MB, as ranks are added with the same share each.

At order 1 the mesh weighs most against the fields, so anything of global size would show.
"""

import argparse
import tempfile
from pathlib import Path

import harness
from harness import Record

BOX = harness.ROOT / "perf/periodic_box.lua"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranks", type=int, nargs="+", default=[2, 4, 8, 16])
    parser.add_argument("--cells", type=float, default=60e3, help="for each rank")
    options = parser.parse_args()
    common = {"order": 1, "time.steps": 2, "checkpoint.every_steps": 2}

    with tempfile.TemporaryDirectory() as name:

        def peak(case: Path, values: Record, ranks: int, *words: str) -> int:
            command = ["--target", "cpu", "-n", ranks, *words]
            run = harness.solve(case, Path(name), common | values, *command, OMP_NUM_THREADS="1")
            return round(float(run["peak_host_bytes"]) / 1e6)

        rows: dict[str, list[int]] = {"Periodic box": [], "Resumed": [], "Gmsh mesh": []}
        for ranks in options.ranks:
            box = {"bricks": round((options.cells * ranks / 6) ** (1 / 3))}
            size = {"cell_size": harness.cavity_cell_size(options.cells * ranks)}
            rows["Periodic box"].append(peak(BOX, box, ranks))
            rows["Resumed"].append(peak(BOX, box | {"time.steps": 4}, ranks, "--restart"))
            rows["Gmsh mesh"].append(peak(harness.CAVITY, size, ranks))
    harness.print_head("Ranks", options.ranks)
    for label, row in rows.items():
        harness.print_row(label, row)


if __name__ == "__main__":
    main()
