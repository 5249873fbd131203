"""Reads a frame with VTK, and prints its points as rows of x, y, z, E and H."""

import sys

from vtkmodules.vtkIOXML import vtkXMLPUnstructuredGridReader, vtkXMLUnstructuredGridReader


def main() -> None:
    in_pieces = sys.argv[1].endswith(".pvtu")
    reader = vtkXMLPUnstructuredGridReader() if in_pieces else vtkXMLUnstructuredGridReader()
    reader.SetFileName(sys.argv[1])
    reader.Update()
    grid = reader.GetOutput()
    arrays = [grid.GetPoints().GetData(), *map(grid.GetPointData().GetArray, "EH")]
    print("x,y,z,Ex,Ey,Ez,Hx,Hy,Hz")
    for point in range(grid.GetNumberOfPoints()):
        print(",".join(repr(value) for array in arrays for value in array.GetTuple(point)))


if __name__ == "__main__":
    main()
