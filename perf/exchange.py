#!/usr/bin/env python3
"""The cost of the halo exchange on one device, and of the executors.

A periodic box of order 5 sends its whole surface to its own rank through MPI. Joining those faces
directly gives the time with no exchange.
"""

import argparse
import json
import tempfile
from collections import defaultdict
from pathlib import Path

import harness
from harness import Record

CASE = harness.ROOT / "perf/periodic_box.lua"
MODES = ("none", "blocking", "nonblocking", "overlap")
EXECUTORS = ("in_order", "streams", "graph")
TRACED_STEPS = 4


class Box:
    def __init__(self, target: str, folder: Path, dofs: float) -> None:
        self.target, self.folder = target, folder
        self.bricks = round((dofs / 6 / harness.cell_dofs(5)) ** (1 / 3))
        self.dofs = 6 * harness.cell_dofs(5) * self.bricks**3
        self.faces = 12 * self.bricks**2
        self.steps = 32 * min(100, max(1, round(2e8 / self.dofs)))

    def stage_seconds(self, mode: str, **parallel: object) -> float:
        if mode != "none":
            parallel |= {"exchange": mode, "loopback": "true"}
        values: Record = {f"parallel.{key}": value for key, value in parallel.items()}
        values |= {"bricks": self.bricks, "time.steps": self.steps}
        run = harness.solve(CASE, self.folder, values, "--target", self.target)
        return float(run["seconds"] / run["steps"] / 4)

    def task_seconds(self) -> dict[str, float]:
        """What each kind of task takes in a stage, when nothing overlaps it."""
        self.stage_seconds("nonblocking", executor="streams", timeline=TRACED_STEPS)
        totals: dict[str, float] = defaultdict(float)
        for event in json.loads((self.folder / "timeline.json").read_text())["traceEvents"]:
            time = event.get("dur", event.get("ts", 0) * (1 if event["ph"] == "e" else -1))
            totals[event["name"].split()[0]] += 1e-6 * time / (4 * TRACED_STEPS)
        names = ("maxwell", "pack", "download", "send", "upload", "unpack")
        return {name: totals[name] for name in names}


def time_modes(boxes: list[Box]) -> list[Record]:
    records: list[Record] = [
        {"dofs": box.dofs, "faces": box.faces, "tasks": box.task_seconds()}
        | {"stage": {mode: box.stage_seconds(mode) for mode in MODES}}
        for box in boxes
    ]
    harness.print_head("Million DoFs", [box.dofs / 1e6 for box in boxes])
    for mode in MODES:
        harness.print_row(f"{mode}, µs a stage", [round(1e6 * r["stage"][mode]) for r in records])
    stages = [record["stage"] for record in records]
    hidden = [(s["nonblocking"] - s["overlap"]) / (s["nonblocking"] - s["none"]) for s in stages]
    harness.print_row("Hidden by overlap", [f"{share:.0%}" for share in hidden])
    for name in records[0]["tasks"]:
        harness.print_row(f"{name}, µs", [round(1e6 * r["tasks"][name]) for r in records])
    return records


def time_executors(boxes: list[Box]) -> None:
    harness.print_head("Million DoFs", [box.dofs / 1e6 for box in boxes])
    for mode in ("none", "overlap"):
        for executor in EXECUTORS:
            times = [1e6 * box.stage_seconds(mode, executor=executor) for box in boxes]
            harness.print_row(f"{executor}, exchange {mode}, µs a stage", times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", default="auto")
    parser.add_argument("--dofs", type=float, nargs="+", default=[1e6, 15e6, 60e6, 240e6])
    parser.add_argument("--small-dofs", type=float, nargs="*", default=[0.1e6, 1e6])
    parser.add_argument("--save", type=Path, help="a JSON file of the times, for perf/model.py")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        records = time_modes([Box(options.target, Path(name), dofs) for dofs in options.dofs])
        device = harness.summary(Path(name))["device"]
        if options.save:
            options.save.write_text(
                json.dumps({"device": device, "runs": records}, indent=1) + "\n"
            )
        print(f"\n{device}\n")
        if options.small_dofs:
            time_executors([Box(options.target, Path(name), dofs) for dofs in options.small_dofs])


if __name__ == "__main__":
    main()
