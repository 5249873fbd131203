#!/usr/bin/env python3
"""Single kernels under each value of a knob, in GDoF/s, beside the device's measured limits.

By default it sets the fully unrolled curl, flux and lift against the blocked forms.
"""

import harness
from harness import Record


def counted_fraction(record: Record) -> float:
    """Of the FMA peak, counting the dense method's 4 Np + 8 Nfp flops a DoF."""
    order = record["order"]
    flops = 4 * harness.cell_dofs(order) // 6 + 4 * (order + 1) * (order + 2)
    return float(record["gdofs_per_s"] * flops / record["peak_gflops_per_s"])


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("--kernels", nargs="+", default=["curl", "flux", "lift"])
    parser.add_argument("--dofs", default="20M")
    parser.add_argument(
        "--knobs",
        nargs="+",
        default=["form=blocked", "form=unrolled"],
        help="settings such as schedule=thread,form=blocked, or the word default",
    )
    options = parser.parse_args()

    def bench(kernel: str, knobs: str, order: int, *words: object) -> Record:
        flags = [f"--knob={knob}" for knob in knobs.split(",") if knob != "default"]
        return harness.bench(kernel, order, options.target, *flags, *words)

    rows = [(kernel, knobs) for kernel in options.kernels for knobs in options.knobs]
    jobs = [(*row, order) for order in reversed(options.orders) for row in rows]
    harness.compile_benches(bench, jobs)

    harness.print_head("Order", options.orders)
    for kernel, knobs in rows:
        records = [bench(kernel, knobs, order, "--dofs", options.dofs) for order in options.orders]
        harness.print_row(f"{kernel}, {knobs}", [record["gdofs_per_s"] for record in records])
        if kernel == "maxwell":
            harness.print_row("counted flops over the peak", map(counted_fraction, records))
    last = records[-1]
    print(f"\n{last['target']} on {last['device']}: ", end="")
    print(f"{last['peak_gflops_per_s']:.0f} GFLOP/s, {last['peak_gbytes_per_s']:.0f} GB/s")


if __name__ == "__main__":
    main()
