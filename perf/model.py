#!/usr/bin/env python3
"""A MODEL of strong and weak scaling on many GPUs, at order 5. docs/scaling.md explains it.

It joins real METIS cuts with the times that perf/exchange.py saved, and an assumed network.
"""

import argparse
import json
import math
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

import harness
import plot
from harness import Record

CELL_DOFS = harness.cell_dofs(5)
FACE_BYTES = 21 * 4 * 8
PIECE_BYTES = 2 << 20
COUNTS = (1, 4, 16, 64, 256, 1024)
COARSE_CELLS = 1360  # a GPU: after two refinements, 1,024 of them hold 30 billion DoFs


@dataclass
class Part:
    """The most that any rank has."""

    cells: float
    faces: float
    neighbours: int

    def refined(self, times: int) -> "Part":
        return Part(self.cells * 8**times, self.faces * 4**times, self.neighbours)


@dataclass
class Network:
    bytes_per_second: float
    seconds_per_message: float
    staged: bool


class Device:
    """Each task takes a fixed time and a time for its size, by the smallest and largest runs."""

    def __init__(self, runs: list[Record]) -> None:
        self.small, self.large = runs[0], runs[-1]

    def task(self, name: str, faces: float) -> float:
        low, high = self.small["tasks"][name], self.large["tasks"][name]
        along = (faces - self.small["faces"]) / (self.large["faces"] - self.small["faces"])
        return float(low + along * (high - low))

    def kernel(self, cells: float) -> float:
        seconds = cells * CELL_DOFS * self.large["tasks"]["maxwell"] / self.large["dofs"]
        return float(max(self.small["tasks"]["maxwell"], seconds))

    def stage(self, part: Part, wire: float, staged: bool, overlap: bool = True) -> float:
        if part.faces == 0:
            return self.kernel(part.cells)
        copies = [self.task(name, part.faces) for name in ("download", "upload") if staged]
        pieces, slowest = math.ceil(part.faces * FACE_BYTES / PIECE_BYTES), max([wire, *copies])
        exchange = slowest + (wire + sum(copies) - slowest) / pieces
        packing = self.task("pack", part.faces) + self.task("unpack", part.faces)
        if not overlap:
            return packing + exchange + self.kernel(part.cells)
        boundary = min(part.cells, part.faces)
        return packing + max(exchange, self.kernel(part.cells - boundary)) + self.kernel(boundary)

    def efficiency(self, cells_each: float, part: Part, network: Network) -> float:
        wire = part.faces * FACE_BYTES / network.bytes_per_second
        wire += part.neighbours * network.seconds_per_message
        return self.kernel(cells_each) / self.stage(part, wire, network.staged)


def check(device: Device, runs: list[Record]) -> None:
    """Against the runs on one GPU, with MPI's measured copy to its own rank as the wire."""
    harness.print_head("Million DoFs", [run["dofs"] / 1e6 for run in runs])
    for mode in ("nonblocking", "overlap"):
        texts = []
        for run in runs:
            part = Part(run["dofs"] / CELL_DOFS, run["faces"], 1)
            model = device.stage(part, run["tasks"]["send"], True, mode == "overlap")
            texts.append(f"{1e6 * model:.0f} / {1e6 * run['stage'][mode]:.0f}")
        harness.print_row(f"{mode}: model / measured, µs", texts)


def cut(values: Record, count: int, mesh: Path) -> tuple[float, Part]:
    """Gives the mean cells of a part, and the busiest part."""
    words = ["--parts", count, "-o", mesh, *harness.settings(values)]
    text = harness.run(harness.KERF, "mesh", "prepare", harness.CAVITY, *words)
    cells, _, _, work, faces, neighbours = map(float, re.findall(r"\d[\d.]*", text))
    return cells / count, Part(work * cells / count, faces, int(neighbours))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=Path, default=harness.ROOT / "perf/h100.json")
    parser.add_argument("--bandwidth", type=float, default=25e9, help="bytes a second, each GPU")
    parser.add_argument("--latency", type=float, default=3e-6, help="seconds a message")
    parser.add_argument("--plot", type=Path, help="an SVG file")
    options = parser.parse_args()
    runs = json.loads(options.times.read_text())["runs"]
    device = Device(runs)
    check(device, runs)

    with tempfile.TemporaryDirectory() as name:
        largest, other = Path(name) / "largest.h5", Path(name) / "other.h5"
        sizes = {count: harness.cavity_cell_size(COARSE_CELLS * count) for count in COUNTS}
        weak = {count: cut({"cell_size": sizes[count]}, count, largest) for count in COUNTS}
        strong = {count: cut({"file": largest}, count, other) for count in COUNTS[1:]}

    curves: dict[str, plot.Curve] = {}
    print()
    harness.print_head("GPUs", COUNTS)
    for kind, cuts, refine in (("Weak", weak, 2), ("Strong", strong, 2), ("Strong", strong, 1)):
        dofs = {count: cells * 8**refine * CELL_DOFS for count, (cells, _) in cuts.items()}
        fitting = [count for count in cuts if dofs[count] < 3e9]
        label = f"{kind}, {dofs[COUNTS[-1]] * COUNTS[-1] / 1e9:.2g} billion DoFs"
        rows: dict[str, dict[int, object]] = {
            f"{label}: million a GPU": {count: round(dofs[count] / 1e6) for count in fitting},
            "cut faces": {count: round(cuts[count][1].refined(refine).faces) for count in fitting},
            "neighbours": {count: cuts[count][1].neighbours for count in fitting},
        }
        for way, staged in (("pinned", True), ("GPU-aware", False)):
            network = Network(options.bandwidth, options.latency, staged)
            curve = {
                n: device.efficiency(dofs[n] / CELL_DOFS, cuts[n][1].refined(refine), network)
                for n in fitting
            }
            rows[f"efficiency, {way}"] = {n: f"{value:.0%}" for n, value in curve.items()}
            if staged:
                curves[f"{label}, pinned staging"] = curve
        for heading, row in rows.items():
            harness.print_row(heading, [row.get(count, "") for count in COUNTS])
    curves["GmshDG, strong, published for MI250X dies (over 90% at 256)"] = {256: 0.9, 1024: 0.69}
    if options.plot:
        plot.write(options.plot, "A model of scaling on H100s at order 5", "GPUs", curves)


if __name__ == "__main__":
    main()
