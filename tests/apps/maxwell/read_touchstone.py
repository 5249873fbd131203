"""read_touchstone.py FOLDER...: scikit-rf must find in each Touchstone file what its summary says."""

import json
import sys
from pathlib import Path

import numpy
import skrf


def check(folder: Path) -> None:
    summary = json.loads((folder / "summary.json").read_text())
    sweep = summary["results"]["ports"]["sweep"]
    network = skrf.Network(str(folder / summary["results"]["ports"]["file"]))
    s = [[[complex(x["re"], x["im"]) if x else 0 for x in row] for row in at["s"]] for at in sweep]
    guides = [port["type"] == "waveguide" for port in summary["case"]["ports"]]
    references = numpy.where(guides, 1, [at["reference_ohm"] for at in sweep])
    numpy.testing.assert_array_equal(network.f, [at["frequency_hz"] for at in sweep])
    numpy.testing.assert_array_equal(network.s, s)
    numpy.testing.assert_allclose(network.z0, references, rtol=1e-11)  # the file has 12 digits


for name in sys.argv[1:]:
    check(Path(name))
print("read", len(sys.argv[1:]))
