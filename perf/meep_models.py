"""Meep's side of the comparisons: meep_models.py MODEL VALUES RESULT.json, with VALUES in JSON.

It runs under the Python that has Meep, and so imports nothing else from this folder.
"""

import json
import math
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import meep
import numpy

Record = dict[str, Any]

LIGHT_SPEED = 29979245800.0  # in cm/s: lengths are in centimetres, and Meep's c is 1


def pulse(values: Record, **options: Any) -> Any:
    """Like kerf's, it is 20 dB down at the band's edges. Meep cuts its tails shorter."""
    lowest, highest = values["lowest"] / LIGHT_SPEED, values["highest"] / LIGHT_SPEED
    width = math.sqrt(2 * math.log(10)) / (math.pi * (highest - lowest))
    return meep.GaussianSource((lowest + highest) / 2, width=width, **options)


def cylinder(values: Record) -> Record:
    """The strongest resonance. The cell's own metal walls are the end plates, and so are exact."""
    radius, height, cells = values["radius"], values["height"], values["cells"]
    side = 2 * radius * (cells + 1) / cells
    filling = meep.Medium(epsilon=values["eps_r"])
    simulation = meep.Simulation(
        cell_size=meep.Vector3(side, side, height),
        resolution=cells / radius,
        default_material=meep.metal,
        geometry=[meep.Cylinder(radius, material=filling)],
        sources=[meep.Source(pulse(values), meep.Ez, meep.Vector3(values["source_x"]))],
        Courant=0.98 * math.sqrt(values["eps_r"] / 3),  # of the limit in the filling
        eps_averaging=False,  # Meep does not average across metal
    )
    lowest, highest = values["lowest"] / LIGHT_SPEED, values["highest"] / LIGHT_SPEED
    place = meep.Vector3(0, values["monitor_y"])
    monitor = meep.Harminv(meep.Ez, place, (lowest + highest) / 2, highest - lowest)
    simulation.run(
        meep.after_sources(monitor), until_after_sources=values["ring_down"] * LIGHT_SPEED
    )
    if not monitor.modes:
        sys.exit("Harminv found no mode; lengthen ring_down")
    strongest = max(monitor.modes, key=lambda mode: abs(mode.amp))
    return {"frequency_hz": strongest.freq * LIGHT_SPEED}


def lit_cell(values: Record, side: float, width: float, geometry: list[Any]) -> Any:
    """A wave along z, from a sheet that starts at the layer and reaches through those beside it."""
    layer = values["layer_cells"] / values["cells"]
    return meep.Simulation(
        cell_size=meep.Vector3(width, width, side),
        dimensions=3,
        resolution=values["cells"],
        geometry=geometry,
        boundary_layers=[
            meep.PML(layer, direction=meep.ALL if width else meep.Z, R_asymptotic=values["R"])
        ],
        sources=[
            meep.Source(
                pulse(values, is_integrated=True),
                meep.Ex,
                center=meep.Vector3(z=layer - side / 2),
                size=meep.Vector3(width, width),
            )
        ],
        k_point=meep.Vector3(),  # metal walls would bend the wave; the fields stay real
        Courant=0.99 / math.sqrt(3),
        eps_averaging=True,
        subpixel_tol=values.get("tol", 1e-4),
    )


MODELS: dict[str, Callable[[Record], Record]] = {"cylinder": cylinder}


def main() -> None:
    model, values, path = sys.argv[1:]
    meep.verbosity(0)
    start = time.perf_counter()
    result = MODELS[model](json.loads(values))
    facts = {"seconds": time.perf_counter() - start, "version": meep.__version__}
    Path(path).write_text(json.dumps(result | facts))


if __name__ == "__main__":
    main()
