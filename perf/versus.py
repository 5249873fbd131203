"""What the comparisons with Meep share: timed runs of both on one core, a table and a plot."""

import argparse
import json
import os
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import harness
import plot
from harness import Record

MODELS = harness.ROOT / "perf/meep_models.py"


class Cost(NamedTuple):
    """Seconds of a whole command, with the processes that it starts."""

    wall: float
    cpu: float


class Trial(NamedTuple):
    setting: str
    error: float
    cost: Cost


Curves = dict[str, list[Trial]]


def parser(description: str | None) -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(description=description)
    result.add_argument("--python", default="/usr/bin/python3", help="the one that has Meep")
    result.add_argument("--plot", type=Path, help="an SVG file to write")
    return result


def timed(work: Callable[[], object]) -> Cost:
    def clocks() -> tuple[float, float]:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), usage.ru_utime + usage.ru_stime

    before = clocks()
    work()
    return Cost(*(now - then for now, then in zip(clocks(), before, strict=True)))


class Contest:
    """Keeps this process, and all that it starts, to one core. kerf's cache starts empty."""

    def __init__(self, folder: Path, python: str) -> None:
        self.folder, self.python = folder, python
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        os.environ.update(
            OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", KERF_CACHE=str(folder / "cache")
        )
        # Also brings Meep's files into memory, as compiling does kerf's.
        harness.run(python, "-c", "import meep")

    def compile(self, case: Path, values: Record) -> Cost:
        """What the first run of a configuration adds. Call it before timing that configuration."""
        words = [harness.KERF, "build", case, "--target", "cpu", *harness.settings(values)]
        return timed(lambda: harness.run(*words))

    def kerf(self, case: Path, values: Record) -> tuple[Record, Cost]:
        """Gives the summary. The output folder stays until the next call."""
        output = self.folder / "kerf.out"
        cost = timed(lambda: harness.solve(case, output, values, "--target", "cpu"))
        return harness.summary(output), cost

    def meep(self, model: str, values: Record) -> tuple[Record, Cost]:
        """Gives what that function of meep_models.py returns."""
        path = self.folder / "meep.json"
        cost = timed(lambda: harness.run(self.python, MODELS, model, json.dumps(values), path))
        return json.loads(path.read_text()), cost


def print_head() -> None:
    harness.print_head("Solver", ["Setting", "Error", "Wall, s", "CPU, s"])


def record(curves: Curves, name: str, trial: Trial) -> None:
    curves.setdefault(name, []).append(trial)
    harness.print_row(name, [trial.setting, f"{trial.error:.1e}", *trial.cost])


def print_compiling(orders: list[int], costs: list[Cost]) -> None:
    print()
    harness.print_head("kerf's first compile, at order", orders)
    harness.print_row("Wall, s", [cost.wall for cost in costs])
    harness.print_row("CPU, s", [cost.cpu for cost in costs])
    print()


def time_to_reach(curves: Curves, solver: str, error: float) -> Cost:
    """Of the quickest run that is so accurate, among the curves whose names start with `solver`."""
    trials = [trial for name in curves if name.startswith(solver) for trial in curves[name]]
    costs = [trial.cost for trial in trials if trial.error <= error]
    if not costs:
        sys.exit(f"no run of {solver} reached {error:.0e}; add a finer one")
    best = min(costs)
    print(f"{solver} reaches {error:.0e} in {best.wall:.3g} s, or {best.cpu:.3g} s of CPU time")
    return best


def write_plot(path: Path, title: str, curves: Curves) -> None:
    points = {name: [(t.cost.wall, t.error) for t in trials] for name, trials in curves.items()}
    plot.write_errors(path, title, "Wall time on one core, in seconds", points)
