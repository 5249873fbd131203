"""Meep's side of the comparisons: meep_models.py MODEL VALUES RESULT.json, with VALUES in JSON.

It runs under the Python that has Meep, and so imports nothing else from this folder.
"""

import json
import math
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import meep
import numpy

Record = dict[str, Any]

LIGHT_SPEED = 29979245800.0  # in cm/s: lengths are in centimetres, and Meep's c is 1


class Face(NamedTuple):
    """Of a box. The components are those of the flux along its axis, u[0] u[1] - u[2] u[3]."""

    side: int
    components: list[int]
    monitor: Any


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


def lit_cell(values: Record, width: float, geometry: list[Any]) -> Any:
    """A wave along z, from a sheet where the layer starts. A width of 0 makes the cell a line."""
    layer = values["layer_cells"] / values["cells"]
    sheet = meep.Source(
        pulse(values, is_integrated=True),  # as it reaches through the layers beside it
        meep.Ex,
        center=meep.Vector3(z=layer - cell_length(values) / 2),
        size=meep.Vector3(width, width),
    )
    axes = meep.ALL if width else meep.Z
    return meep.Simulation(
        cell_size=meep.Vector3(width, width, cell_length(values)),
        dimensions=3,
        resolution=values["cells"],
        geometry=geometry,
        boundary_layers=[meep.PML(layer, direction=axes, R_asymptotic=values["reflection"])],
        sources=[sheet],
        k_point=meep.Vector3(),  # metal walls would bend the wave; the fields stay real
        Courant=0.99 / math.sqrt(3),
        eps_averaging=True,
        subpixel_tol=values["subpixel_tol"],
    )


def cell_length(values: Record) -> float:
    return float(2 + 2 * (values["gap_cells"] + values["layer_cells"]) / values["cells"])


def spectra(simulation: Any, monitor: Any, component: int, count: int) -> Any:
    """The first index is the frequency's."""
    return numpy.array([simulation.get_dft_array(monitor, component, i) for i in range(count)])


def incident_wave(values: Record, frequencies: Any, half: float) -> tuple[Any, dict[int, Any]]:
    """Places along z, and Ex and Hy there. A line of cells gives what the whole empty cell would."""
    line = lit_cell(values, 0, [])
    components = [meep.Ex, meep.Hy]
    monitor = line.add_dft_fields(
        components, frequencies, center=meep.Vector3(), size=meep.Vector3(z=2 * half)
    )
    line.run(until=values["duration"] * LIGHT_SPEED)
    places = line.get_array_metadata(dft_cell=monitor)[2]
    return places, {c: spectra(line, monitor, c, len(frequencies)) for c in components}


def add_face(simulation: Any, frequencies: Any, half: float, axis: int, side: int) -> Face:
    across, along = (axis + 1) % 3, (axis + 2) % 3
    e, h = (meep.Ex, meep.Ey, meep.Ez), (meep.Hx, meep.Hy, meep.Hz)
    components = [e[across], h[along], e[along], h[across]]
    centre = meep.Vector3(*(side * half * (i == axis) for i in range(3)))
    size = meep.Vector3(*(2 * half * (i != axis) for i in range(3)))
    monitor = simulation.add_dft_fields(components, frequencies, center=centre, size=size)
    return Face(side, components, monitor)


def sphere(values: Record) -> Record:
    """The scattering cross-sections of a sphere of radius 1, from the flux out of a box."""
    count = values["count"]
    frequencies = numpy.linspace(*values["band"], count) / LIGHT_SPEED
    half = 1 + 1.5 / values["cells"]
    places, incident = incident_wave(values, frequencies, half)
    ball = meep.Sphere(1, material=meep.Medium(epsilon=values["eps_r"]))
    simulation = lit_cell(values, cell_length(values), [ball])
    faces = [add_face(simulation, frequencies, half, x, side) for x in range(3) for side in (-1, 1)]
    simulation.run(until=values["duration"] * LIGHT_SPEED)
    power = numpy.zeros(count)
    for side, components, monitor in faces:
        _, _, z, weights = simulation.get_array_metadata(dft_cell=monitor)
        fields = [spectra(simulation, monitor, c, count) for c in components]
        for component, field in zip(components, fields, strict=True):
            if component in incident:
                field -= [[numpy.interp(z, places, row)] for row in incident[component]]
        flux = fields[0] * fields[1].conj() - fields[2] * fields[3].conj()
        power += side * (weights * flux.real).sum(axis=(1, 2))
    intensity = (incident[meep.Ex] * incident[meep.Hy].conj()).real[:, len(places) // 2]
    return {"scattering_cm2": list(power / intensity)}


MODELS: dict[str, Callable[[Record], Record]] = {"cylinder": cylinder, "sphere": sphere}


def main() -> None:
    model, values, path = sys.argv[1:]
    meep.verbosity(0)
    start = time.perf_counter()
    result = MODELS[model](json.loads(values))
    facts = {"seconds": time.perf_counter() - start, "version": meep.__version__}
    Path(path).write_text(json.dumps(result | facts))


if __name__ == "__main__":
    main()
