#!/usr/bin/env python3
"""Set-up as the mesh grows: microseconds of one core a cell, and peak bytes a cell."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import harness

Cost = tuple[float, float]


def cost(cells: int, words: Sequence[object]) -> Cost:
    """Of kerf and all its children. The memory is that of the largest of them."""
    command = [str(word) for word in (harness.KERF, *words)]
    with tempfile.TemporaryFile("w+") as log:
        environment = os.environ | {"OMP_NUM_THREADS": "1"}
        child = subprocess.Popen(command, stdout=log, stderr=log, env=environment)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != 0:
            log.seek(0)
            sys.exit(f"{' '.join(command)} ended with status {child.returncode}:\n{log.read()}")
    return 1e6 * (usage.ru_utime + usage.ru_stime) / cells, 1024 * usage.ru_maxrss / cells


def write_mesh(path: Path, cells: float) -> int:
    """Unstructured tetrahedra, as text. Gives their count."""
    size, geometry = harness.cavity_cell_size(cells), harness.CAVITY.with_suffix(".geo")
    harness.run("gmsh", "-3", "-algo", "hxt", "-clmax", size, "-o", path, geometry)
    with path.open() as lines:
        next(line for line in lines if line.startswith("$Elements"))
        return int(next(lines).split()[1])


def measure(folder: Path, cells: float) -> dict[str, Cost]:
    mesh, prepared = folder / "cavity.msh", folder / "cavity.h5"
    tetrahedra = write_mesh(mesh, cells)
    side = 8 * round(cells ** (1 / 3) / 8)  # so that multigrid can halve it
    bricks, squares = round((cells / 6) ** (1 / 3)), round((cells / 6) ** (1 / 2))
    run, check = ["--target", "cpu", "-o", folder / "out"], ["--target", "cpu"]
    jobs: dict[str, tuple[int, list[object], harness.Record]] = {
        "Import a text MSH file, and cut it in 16": (
            tetrahedra,
            ["mesh", "prepare", harness.CAVITY, "--parts", 16, "-o", prepared],
            {"file": mesh},
        ),
        "Maxwell on that: set up, estimate the step, take one": (
            tetrahedra,
            ["run", harness.CAVITY, *run],
            {"order": 1, "time.steps": 1, "file": prepared},
        ),
        "Poisson on a box of hexahedra: the whole run": (
            side**3,
            ["run", harness.ROOT / "perf/poisson.lua", *run],
            {"order": 1, "n": side},
        ),
        "A solid on a box of tetrahedra: `kerf check`": (
            6 * bricks**3,
            ["check", harness.ROOT / "perf/solid.lua", *check],
            {"order": 1, "n": bricks, "element": "tet"},
        ),
        "Helmholtz on a box of triangles: `kerf check`": (
            6 * squares**2,
            ["check", harness.ROOT / "apps/helmholtz/examples/mirror.lua", *check],
            {"order": 1, "n": squares},
        ),
    }
    return {
        name: cost(count, [*words, *harness.settings(values)])
        for name, (count, words, values) in jobs.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=float, nargs="+", default=[1e5, 1e6, 1e7])
    sizes = parser.parse_args().cells
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder), 1e3)  # compiles
        columns = [measure(Path(folder), cells) for cells in sizes]
    harness.print_head("Cells, about", [f"{cells:,.0f}" for cells in sizes])
    for name in columns[0]:
        costs = [column[name] for column in columns]
        harness.print_row(name, [f"{time:.1f} µs, {size:.0f} B" for time, size in costs])


if __name__ == "__main__":
    main()
