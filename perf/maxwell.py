#!/usr/bin/env python3
"""The rate of the Maxwell solver's whole stepping loop, on unstructured meshes, in GDoF/s."""

import tempfile
from pathlib import Path

import harness
from harness import Record

SCHEMES: dict[str, Record] = {
    "Upwind RK4": {"flux": "upwind", "time.scheme": "rk4"},
    "Upwind RK4, fp32": {"flux": "upwind", "time.scheme": "rk4", "precision": "f32"},
    "Centred leapfrog": {"flux": "centered", "time.scheme": "leapfrog"},
}


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--dofs", type=float, default=60e6)
    parser.add_argument("--evaluations", type=int, default=1024)
    parser.add_argument("--schemes", nargs="+", choices=SCHEMES, default=list(SCHEMES))
    parser.add_argument("--curved", action="store_true", help="curve the cells on the ball")
    options = parser.parse_args()
    jobs = [(scheme, order) for scheme in options.schemes for order in options.orders]

    with tempfile.TemporaryDirectory() as folder:

        def build(job: tuple[str, int]) -> Path:
            scheme, order = job
            steps = options.evaluations // (4 if "RK4" in scheme else 1)
            size = harness.cavity_cell_size(options.dofs / harness.cell_dofs(order))
            values = SCHEMES[scheme] | {"order": order, "cell_size": size, "time.steps": steps}
            values["curved"] = str(options.curved).lower()
            solver = Path(folder) / f"solver{jobs.index(job)}"
            return harness.build(harness.CAVITY, solver, values, "--target", options.target)

        runs: dict[str, list[Record]] = {scheme: [] for scheme in options.schemes}
        for (scheme, _), solver in zip(jobs, harness.in_parallel(build, jobs), strict=True):
            harness.run(solver, "-o", solver.with_suffix(".out"))
            runs[scheme].append(harness.summary(solver.with_suffix(".out")))

    first = runs[options.schemes[0]]
    print(f"{first[0]['target']} on {first[0]['device']}\n")
    harness.print_head("Order", options.orders)
    harness.print_row("Million DoFs", [run["dofs"] / 1e6 for run in first])
    for scheme, results in runs.items():
        harness.print_row(f"{scheme}, GDoF/s", [run["gdofs_per_s"] for run in results])
        sizes = [run["device_bytes"] / run["dofs"] for run in results]
        harness.print_row(f"{scheme}, bytes a DoF", sizes)


if __name__ == "__main__":
    main()
