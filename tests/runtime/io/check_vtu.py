"""Reads the files that vtk.c writes with VTK itself, and interpolates inside their cells.

Usage: check_vtu.py COLLECTION.pvd. The file at time p has cells of order p. It holds the vector
"position" and the polynomial "power", and each cell's number as "label".
"""

import random
import sys
from pathlib import Path
from xml.etree import ElementTree

from vtkmodules.vtkCommonCore import reference
from vtkmodules.vtkCommonDataModel import VTK_LAGRANGE_TETRAHEDRON, vtkUnstructuredGrid
from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridReader

# Rounding, magnified by equally spaced nodes. A misplaced node gives errors above 1e-4.
TOLERANCE = 1e-10


def cell_error(grid: vtkUnstructuredGrid, index: int, order: int) -> float:
    """The largest error of the position and the fields at one random point of a cell."""
    cell = grid.GetCell(index)
    assert cell.GetCellType() == VTK_LAGRANGE_TETRAHEDRON
    assert cell.GetNumberOfPoints() == (order + 1) * (order + 2) * (order + 3) // 6
    assert grid.GetCellData().GetArray("label").GetValue(index) == index

    inside = [random.uniform(0.05, 0.3) for _ in range(3)]
    point = [0.0] * 3
    weights = [0.0] * cell.GetNumberOfPoints()
    cell.EvaluateLocation(reference(0), inside, point, weights)

    def interpolate(name: str, component: int) -> float:
        values = grid.GetPointData().GetArray(name)
        nodal = (values.GetComponent(cell.GetPointId(n), component) for n in range(len(weights)))
        return float(sum(weight * value for weight, value in zip(weights, nodal)))

    shares = [1 - sum(inside), *inside]
    x, y, z = straight = [
        sum(share * cell.GetPoints().GetPoint(v)[axis] for v, share in enumerate(shares))
        for axis in range(3)
    ]
    errors = [point[axis] - straight[axis] for axis in range(3)]
    errors += [interpolate("position", axis) - straight[axis] for axis in range(3)]
    errors.append(interpolate("power", 0) - (0.5 * x - 0.3 * y + 0.2 * z) ** order)
    return float(max(map(abs, errors)))


def check_file(path: Path, order: int) -> None:
    reader = vtkXMLUnstructuredGridReader()
    reader.SetFileName(str(path))
    reader.Update()
    grid = reader.GetOutput()
    count = grid.GetNumberOfCells()
    assert grid.GetFieldData().GetArray("TimeValue").GetValue(0) == order
    worst = max(cell_error(grid, index, order) for index in [*range(0, count, 37), count - 1])
    assert worst < TOLERANCE, f"order {order}: error {worst}"
    print(f"order {order}: {count} cells")


def main() -> None:
    random.seed(1)
    collection = Path(sys.argv[1])
    for entry in ElementTree.parse(collection).iter("DataSet"):
        check_file(collection.parent / entry.attrib["file"], int(entry.attrib["timestep"]))


if __name__ == "__main__":
    main()
