"""Reads the files that vtk.c writes with VTK itself, and interpolates inside their cells.

Usage: check_vtu.py COLLECTION.pvd [bent]. The file at time p has cells of order p. It holds the
vectors "position" and "reference", the polynomial "power", and each cell's number as "label".
Its cells are straight tetrahedra, or else those of a box that is bent as in mesh/fixtures.c.
"""

import random
import sys
from pathlib import Path
from xml.etree import ElementTree

from vtkmodules.vtkCommonCore import reference
from vtkmodules.vtkCommonDataModel import vtkUnstructuredGrid
from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridReader

# Rounding, magnified by equally spaced nodes. A misplaced node gives errors above 1e-4.
TOLERANCE = 1e-10


def bend(point: list[float], dimension: int, degree: int) -> list[float]:
    x, y, z = point
    return [
        x + 0.1 + 1.1 * ((y + z) / 17) ** degree,
        y - 0.3 + 2.3 * ((x - z) / 19) ** degree,
        z + 1.7 * ((x + y) / 23) ** degree if dimension == 3 else z,
    ]


def unbend(point: list[float], dimension: int, degree: int) -> list[float]:
    """The bend is small, so this iteration contracts."""
    guess = point
    for _ in range(200):
        guess = [g + p - b for g, p, b in zip(guess, point, bend(guess, dimension, degree))]
    return guess


def cell_error(grid: vtkUnstructuredGrid, index: int, order: int, bent: bool) -> float:
    """The largest error of the position and the fields at one random point of a cell."""
    cell = grid.GetCell(index)
    dimension, degree = cell.GetCellDimension(), min(order, 3)
    labels = grid.GetCellData().GetArray("label")
    label = labels.GetValue(index)
    halves = [i for i in range(grid.GetNumberOfCells()) if labels.GetValue(i) == label]
    assert halves in ([index], [index, index + 1], [index - 1, index])

    inside = [random.uniform(0.05, 0.3) if axis < dimension else 0.0 for axis in range(3)]
    point = [0.0] * 3
    weights = [0.0] * cell.GetNumberOfPoints()
    cell.EvaluateLocation(reference(0), inside, point, weights)

    def interpolate(name: str, component: int) -> float:
        values = grid.GetPointData().GetArray(name)
        nodal = (values.GetComponent(cell.GetPointId(n), component) for n in range(len(weights)))
        return float(sum(weight * value for weight, value in zip(weights, nodal)))

    # The first vertex, and those at the ends of the axes.
    ends = [0, 1, 2, 3] if cell.GetNumberOfEdges() in (3, 6, 9) else [0, 1, 3, 4]
    corners = [list(cell.GetPoints().GetPoint(v)) for v in ends[: dimension + 1]]
    if bent:
        corners = [unbend(corner, dimension, degree) for corner in corners]
    shares = [1 - sum(inside), *inside]
    x, y, z = exact = [sum(s * c[axis] for s, c in zip(shares, corners)) for axis in range(3)]
    if bent:
        exact = bend(exact, dimension, degree)
    errors = [point[axis] - exact[axis] for axis in range(3)]
    errors += [interpolate("position", axis) - exact[axis] for axis in range(3)]
    r, s, t = inside
    if len(halves) == 2:  # of a pyramid
        inside = [r + s, s, t] if index == halves[0] else [r, r + s, t]
    errors += [interpolate("reference", axis) - inside[axis] for axis in range(3)]
    if not bent:
        errors.append(interpolate("power", 0) - (0.5 * x - 0.3 * y + 0.2 * z) ** order)
    return float(max(map(abs, errors)))


def check_file(path: Path, order: int, bent: bool) -> None:
    reader = vtkXMLUnstructuredGridReader()
    reader.SetFileName(str(path))
    reader.Update()
    grid = reader.GetOutput()
    count = grid.GetNumberOfCells()
    assert grid.GetFieldData().GetArray("TimeValue").GetValue(0) == order
    types = [grid.GetCellType(index) for index in range(count)]
    labels = grid.GetCellData().GetArray("label")
    distinct = dict.fromkeys(labels.GetValue(index) for index in range(count))
    assert list(distinct) == list(range(len(distinct)))
    indices = [*range(0, count, 37), *map(types.index, set(types)), count - 1]
    worst = max(cell_error(grid, index, order, bent) for index in indices)
    assert worst < TOLERANCE, f"order {order}: error {worst}"
    print(f"order {order}: {count} cells of type {', '.join(map(str, sorted(set(types))))}")


def main() -> None:
    random.seed(1)
    collection = Path(sys.argv[1])
    for entry in ElementTree.parse(collection).iter("DataSet"):
        order = int(entry.attrib["timestep"])
        check_file(collection.parent / entry.attrib["file"], order, sys.argv[2:] == ["bent"])


if __name__ == "__main__":
    main()
