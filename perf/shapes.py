#!/usr/bin/env python3
"""The rate of a Runge-Kutta stage on each shape, straight and curved, in GDoF/s."""

import harness

SHAPES = ["tet", "hex", "prism", "pyramid", "tri", "quad"]
KERNELS = {"straight": "maxwell", "curved": "maxwell_curved"}


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=SHAPES)
    parser.add_argument("--dofs", default="60M")
    options = parser.parse_args()

    def rate(shape: str, form: str, order: int, *words: object) -> float:
        record = harness.bench(KERNELS[form], order, options.target, "--element", shape, *words)
        return float(record["gdofs_per_s"])

    rows = [(shape, form) for shape in options.shapes for form in KERNELS]
    jobs = [(*row, order) for order in reversed(options.orders) for row in rows]
    harness.compile_benches(rate, jobs)

    harness.print_head("Order", options.orders)
    for shape in options.shapes:
        rates = {
            form: [rate(shape, form, order, "--dofs", options.dofs) for order in options.orders]
            for form in KERNELS
        }
        for form, row in rates.items():
            harness.print_row(f"{shape}, {form}", row)
        shares = [curved / straight for straight, curved in zip(*rates.values(), strict=True)]
        harness.print_row(f"{shape}, curved over straight", [f"{share:.0%}" for share in shares])


if __name__ == "__main__":
    main()
