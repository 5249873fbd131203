#!/usr/bin/env python3
"""What comes before the first step, in seconds: compiling, and setting up a million cells."""

import tempfile
import time
from pathlib import Path

import harness


def timed(*words: object, **environment: str) -> float:
    start = time.perf_counter()
    harness.run(*words, **environment)
    return time.perf_counter() - start


def time_builds(folder: Path, target: str, orders: list[int]) -> None:
    case = folder / "cavity.lua"
    case.write_text(harness.run(harness.KERF, "new", "maxwell"))
    harness.print_head("Order", orders)
    for label in ("Generate, compile and link", "The same, cached"):
        command = [harness.KERF, "build", case, "--target", target, "--set"]
        cache = str(folder / "cache")
        harness.print_row(label, [timed(*command, f"order={p}", KERF_CACHE=cache) for p in orders])


def time_import(folder: Path, target: str, cells: float) -> None:
    mesh, size = folder / "cavity.msh", harness.cavity_cell_size(cells)
    harness.run("gmsh", "-3", "-clmax", size, "-o", mesh, harness.CAVITY.with_suffix(".geo"))
    values = harness.settings({"file": mesh, "order": 1, "time.steps": 1})
    command = [harness.KERF, "run", harness.CAVITY, "--target", target, "-o", folder / "out"]
    harness.run(*command, *values)
    seconds = timed(*command, *values)
    run = harness.summary(folder / "out")
    print(f"\n{run['cells']} cells from a text MSH file, at order 1, with the step estimate and")
    print(f"one step: {seconds:.2f} s on {run['device']}")


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--cells", type=float, default=1e6, help="0 leaves the large mesh out")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        time_builds(Path(folder), options.target, options.orders)
        if options.cells:
            time_import(Path(folder), options.target, options.cells)


if __name__ == "__main__":
    main()
