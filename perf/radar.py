#!/usr/bin/env python3
"""The rate of a whole scattering case beside that of the bare kernel.

It is the example's metal sphere, in small tetrahedra: curved cells, a plane wave, a matched layer, and
the far field at 50 frequencies.
"""

import re
import tempfile
from pathlib import Path

import harness
from harness import Record

CASE = harness.ROOT / "apps/maxwell/examples/pec_sphere.lua"
LAYER, VOLUME = 0.19, 3.58**3 - 4.19


def main() -> None:
    parser = harness.parser(__doc__)
    parser.set_defaults(orders=[4])
    parser.add_argument("--dofs", type=float, default=60e6)
    parser.add_argument("--steps", type=int, default=1024)
    options = parser.parse_args()
    for order in options.orders:
        size = harness.cavity_cell_size(options.dofs / harness.cell_dofs(order) / VOLUME / 1.12)
        highest = 3e8 * order / size / 12  # twelve node spacings to a wavelength
        band = f"{{ from = {highest / 10}, to = {highest}, count = 50 }}"
        values: Record = {
            "order": order,
            "mesh": f'{{ file = "sphere_tets.geo", unit = "m", cell_size = {size}, '
            f"parameters = {{ layer = {LAYER} }} }}",
            "sources[1].band": f"{{ {highest / 10}, {highest} }}",
            "monitors": '{ { type = "far_field", name = "back", on = "around", '
            f"frequencies = {band}, theta = {{ 180 }}, phi = {{ 0 }} }} }}",
            "time": f"{{ steps = {options.steps} }}",
        }
        with tempfile.TemporaryDirectory() as name:
            solver, folder = Path(name) / "solver", Path(name) / "out"
            harness.build(CASE, solver, values, "--target", options.target)
            described = harness.run(solver, "--check")
            harness.run(solver, "-o", folder)
            run = harness.summary(folder)
        bare = harness.bench("maxwell", order, options.target, "--dofs", run["dofs"])["gdofs_per_s"]
        print(*re.findall(r"^(?:mesh|layer) .*", described, re.MULTILINE), sep="\n")
        print(
            f"Order {order}, {run['dofs'] / 1e6:.3g} million DoFs on {run['device']}: "
            f"{run['gdofs_per_s']:.3g} GDoF/s, {run['gdofs_per_s'] / bare:.0%} of the bare {bare:.3g}"
        )


if __name__ == "__main__":
    main()
