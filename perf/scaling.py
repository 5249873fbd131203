#!/usr/bin/env python3
"""Strong scaling over the cores of one machine, with a rank on each, and the ranks' memory.

Cores that are shared or throttled do not scale by themselves. So each count is also timed with no
exchange: as that many separate runs at once, each with as many cells as a rank has; and with no
memory traffic either, as multiply-adds on that many threads.
"""

import argparse
import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import harness
import plot
from harness import Record

ORDER, STEPS = 5, 16


def build(folder: Path, target: str, dofs: float, ranks: int) -> Path:
    solver = folder / f"solver-{dofs:.0f}-{ranks}"
    size = harness.cavity_cell_size(dofs / harness.cell_dofs(ORDER))
    values = {"order": ORDER, "cell_size": size, "time.steps": STEPS}
    return harness.build(harness.CAVITY, solver, values, "--target", target, "-n", ranks)


def launch(solver: Path, ranks: int, copy: int = 0) -> Record:
    folder = solver.with_suffix(f".{copy}.out")
    launcher = ["mpirun", "-n", ranks] if ranks > 1 else []
    harness.run(*launcher, solver, "-o", folder, OMP_NUM_THREADS="1")
    return harness.summary(folder)


def rate_apart(solver: Path, copies: int) -> float:
    """The slowest sets the pace, as it would in one job."""
    with ThreadPoolExecutor(copies) as pool:
        runs = list(pool.map(lambda copy: launch(solver, 1, copy), range(copies)))
    return float(copies * min(run["gdofs_per_s"] for run in runs))


def peak(target: str, threads: int) -> float:
    words = ["--order", ORDER, "--target", target, "--dofs", "1M", "--json"]
    text = harness.run(harness.KERF, "bench", "maxwell", *words, OMP_NUM_THREADS=str(threads))
    return float(json.loads(text)["peak_gflops_per_s"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", default="cpu")
    parser.add_argument("--ranks", type=int, nargs="+", default=[1, 2, 4, 8, 16])
    parser.add_argument("--dofs", type=float, default=20e6)
    parser.add_argument("--plot", type=Path, help="an SVG file")
    options = parser.parse_args()
    counts: list[int] = options.ranks

    with tempfile.TemporaryDirectory() as name:

        def build_both(count: int) -> tuple[Path, Path]:
            share = build(Path(name), options.target, options.dofs / count, 1)
            return share, build(Path(name), options.target, options.dofs, count)

        runs, apart, peaks = [], [], []
        for count, (share, whole) in zip(counts, harness.in_parallel(build_both, counts)):
            runs.append(launch(whole, count))
            apart.append(rate_apart(share, count) if count > 1 else runs[-1]["gdofs_per_s"])
            peaks.append(peak(options.target, count))

    rates = [run["gdofs_per_s"] for run in runs]
    ideal = [rates[0] * count / counts[0] for count in counts]
    curves = {
        "Efficiency": {n: rate / best for n, rate, best in zip(counts, rates, ideal)},
        "Separate runs": {n: rate / best for n, rate, best in zip(counts, apart, ideal)},
        "Multiply-adds alone": {n: p / peaks[0] * counts[0] / n for n, p in zip(counts, peaks)},
    }
    print(f"{runs[0]['dofs'] / 1e6:.3g} million DoFs on {runs[0]['device']}\n")
    harness.print_head("Ranks", counts)
    harness.print_row("GDoF/s", rates)
    for label, curve in curves.items():
        harness.print_row(label, [f"{value:.0%}" for value in curve.values()])
    harness.print_row("Largest rank, MB", [round(run["peak_host_bytes"] / 1e6) for run in runs])
    if options.plot:
        plot.write(options.plot, f"Measured strong scaling at order {ORDER}", "Ranks", curves)


if __name__ == "__main__":
    main()
