"""Reads material points with VTK, and prints each one's id, material, place and stress as CSV.

Usage: read_points.py POINTS.vtu, or POINTS.pvtu
"""

import sys

from vtkmodules.vtkCommonDataModel import VTK_VERTEX
from vtkmodules.vtkIOXML import vtkXMLPUnstructuredGridReader, vtkXMLUnstructuredGridReader


def main() -> None:
    in_pieces = sys.argv[1].endswith(".pvtu")
    reader = vtkXMLPUnstructuredGridReader() if in_pieces else vtkXMLUnstructuredGridReader()
    reader.SetFileName(sys.argv[1])
    reader.Update()
    grid = reader.GetOutput()
    field = grid.GetPointData().GetArray
    assert grid.GetNumberOfCells() == grid.GetNumberOfPoints()
    print("id,material,z,uz,szz")
    for cell in range(grid.GetNumberOfCells()):
        assert grid.GetCellType(cell) == VTK_VERTEX
        point = grid.GetCell(cell).GetPointId(0)
        print(
            field("id").GetValue(point),
            grid.GetCellData().GetArray("material").GetValue(cell),
            grid.GetPoint(point)[2],
            field("displacement").GetTuple(point)[2],
            field("stress").GetTuple(point)[2],
            sep=",",
        )


if __name__ == "__main__":
    main()
