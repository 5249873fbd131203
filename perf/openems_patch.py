"""openEMS's side of patch.py: openems_patch.py VALUES RESULT.json, with VALUES in JSON.

It runs under the Python that has openEMS, and so imports nothing else from this folder. Lengths
are in millimetres, and the names are those of apps/maxwell/examples/patch.geo.
"""

import json
import math
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy
from CSXCAD import ContinuousStructure
from openEMS import openEMS
from openEMS.physical_constants import EPS0

Record = dict[str, Any]

GROWTH = 0.25  # of the cells' size, for each millimetre from the metal's nearest edge
LAYER_CELLS = 8

vars(numpy).setdefault("float", float)  # Debian 12's openEMS predates its removal


def lines(edges: list[float], others: list[float], values: Record) -> list[float]:
    """Through every edge and every other place, and finest at the edges."""
    places = sorted({*edges, *others})
    result = places[:1]
    for start, end in pairwise(places):
        x = numpy.linspace(start, end, 2001)
        distance = numpy.min([abs(x - edge) for edge in edges], axis=0)
        density = 1 / numpy.minimum(values["edge_cell"] + GROWTH * distance, values["largest_cell"])
        cells = numpy.append(0, numpy.cumsum((density[1:] + density[:-1]) / 2 * numpy.diff(x)))
        count = math.ceil(cells[-1] - 1e-6)
        result += [*numpy.interp(numpy.arange(1, count) * cells[-1] / count, cells, x), end]
    return result


def add_grid(structure: Any, values: Record) -> None:
    length, width, board = (values[key] / 2 for key in ("length", "width", "board"))
    strip, beyond = values["strip"] / 2, values["margin"] + LAYER_CELLS * values["largest_cell"]
    sides = [-board - beyond, -board, board, board + beyond]
    grid = structure.GetGrid()
    grid.SetDeltaUnit(1e-3)
    grid.SetLines("x", lines([-length, -values["feed"], length], sides, values))
    grid.SetLines("y", lines([-width, -strip, strip, width], [*sides, 0], values))
    grid.SetLines("z", lines([values["height"]], [-beyond, 0, values["height"] + beyond], values))


def add_antenna(structure: Any, values: Record) -> None:
    length, width, board = (values[key] / 2 for key in ("length", "width", "board"))
    height, eps_r = values["height"], values["eps_r"]
    kappa = 2 * math.pi * values["at_frequency"] * EPS0 * eps_r * values["loss_tangent"]
    substrate = structure.AddMaterial("substrate", epsilon=eps_r, kappa=kappa)
    substrate.AddBox([-board, -board, 0], [board, board, height], priority=0)
    metal = structure.AddMetal("metal")
    metal.AddBox([-board, -board, 0], [board, board, 0], priority=10)
    metal.AddBox([-length, -width, height], [length, width, height], priority=10)


def impedances(values: Record, folder: str) -> Record:
    """The input impedance at each of the frequencies."""
    frequencies = numpy.array(values["frequencies"])
    solver, structure = openEMS(NrTS=10**7, EndCriteria=values["decay"]), ContinuousStructure()
    solver.SetGaussExcite(frequencies.mean(), 0.7 * frequencies.mean())
    solver.SetBoundaryCond([f"PML_{LAYER_CELLS}"] * 6)
    solver.SetCSX(structure)
    add_grid(structure, values)
    add_antenna(structure, values)
    x, y = -values["feed"], values["strip"] / 2
    port = solver.AddLumpedPort(1, 50, [x, -y, 0], [x, y, values["height"]], "z", 1, priority=5)
    solver.Run(folder, numThreads=1)
    port.CalcPort(folder, frequencies)
    ohms = port.uf_tot / port.if_tot
    cells = math.prod(structure.GetGrid().GetQtyLines(axis) - 1 for axis in "xyz")
    return {"resistance": list(ohms.real), "reactance": list(ohms.imag), "cells": cells}


def main() -> None:
    values, path = json.loads(sys.argv[1]), Path(sys.argv[2]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        path.write_text(json.dumps(impedances(values, folder)))


if __name__ == "__main__":
    main()
