"""Reads a frame with VTK, and prints the named field's value at the point nearest to x, y and z."""

import sys

from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridReader


def main() -> None:
    reader = vtkXMLUnstructuredGridReader()
    reader.SetFileName(sys.argv[1])
    reader.Update()
    grid = reader.GetOutput()
    point = grid.FindPoint([float(word) for word in sys.argv[3:]])
    print(repr(grid.GetPointData().GetArray(sys.argv[2]).GetValue(point)))


if __name__ == "__main__":
    main()
