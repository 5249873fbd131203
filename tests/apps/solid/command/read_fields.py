"""Reads a solid's fields with VTK, and prints as JSON the range of each component of each.

The field `gradient` is the displacement over the position along x, where that is not zero.

Usage: read_fields.py FILE...
"""

import json
import sys

from vtkmodules.vtkIOXML import vtkXMLPUnstructuredGridReader, vtkXMLUnstructuredGridReader


def ranges_of(path: str) -> dict[str, list[list[float]]]:
    in_pieces = path.endswith(".pvtu")
    reader = vtkXMLPUnstructuredGridReader() if in_pieces else vtkXMLUnstructuredGridReader()
    reader.SetFileName(path)
    reader.Update()
    grid = reader.GetOutput()
    ranges = {}
    for data in (grid.GetPointData(), grid.GetCellData()):
        for array in map(data.GetArray, range(data.GetNumberOfArrays())):
            components = range(array.GetNumberOfComponents())
            ranges[array.GetName()] = [list(array.GetRange(k)) for k in components]
    shift = grid.GetPointData().GetArray("displacement")
    places = ((i, grid.GetPoint(i)[0]) for i in range(grid.GetNumberOfPoints()))
    slopes = [shift.GetComponent(i, 0) / x for i, x in places if x != 0]
    ranges["gradient"] = [[min(slopes), max(slopes)]]
    return ranges


if __name__ == "__main__":
    print(json.dumps({"files": [ranges_of(path) for path in sys.argv[1:]]}))
