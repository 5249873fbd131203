"""Reads two runs' frames with VTK, and requires the same cells and values in any order.

Usage: read_pieces.py WHOLE.pvd PIECES.pvd
"""

import json
import sys
from pathlib import Path
from xml.etree import ElementTree

from vtkmodules.vtkIOXML import vtkXMLPUnstructuredGridReader, vtkXMLUnstructuredGridReader


def cells_of(path: Path) -> list[str]:
    in_pieces = path.suffix == ".pvtu"
    reader = vtkXMLPUnstructuredGridReader() if in_pieces else vtkXMLUnstructuredGridReader()
    reader.SetFileName(str(path))
    reader.Update()
    grid = reader.GetOutput()
    arrays = [grid.GetPoints().GetData(), *map(grid.GetPointData().GetArray, "EH")]
    cells = []
    for index in range(grid.GetNumberOfCells()):
        cell = grid.GetCell(index)
        points = map(cell.GetPointId, range(cell.GetNumberOfPoints()))
        values = [array.GetTuple(point) for point in points for array in arrays]
        material = grid.GetCellData().GetArray("material").GetValue(index)
        cells.append(json.dumps([cell.GetCellType(), material, values]))
    return sorted(cells)


def frames_of(collection: Path) -> dict[str, Path]:
    entries = ElementTree.parse(collection).iter("DataSet")
    return {entry.attrib["timestep"]: collection.parent / entry.attrib["file"] for entry in entries}


def main() -> None:
    wholes, pieces = (frames_of(Path(name)) for name in sys.argv[1:])
    assert wholes.keys() == pieces.keys()
    for time, whole in wholes.items():
        cells = cells_of(pieces[time])
        assert cells == cells_of(whole), f"{pieces[time]} differs"
        print(f"{pieces[time].name}: {len(cells)} cells")


if __name__ == "__main__":
    main()
