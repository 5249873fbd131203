#!/usr/bin/env python3
"""kerf's counts of flops and bytes for an evaluation, beside Nsight Compute's counters.

Each row is a kernel with its knobs, such as maxwell or maxwell,schedule=thread,form=blocked.
"""

import argparse
import csv
import json
import math
import re
import shutil
import subprocess
import sys
from pathlib import Path

import harness
from harness import Record

# A wavefront is one pass through the 32 banks of 4 bytes.
WAVEFRONT_BYTES = 128
HEADINGS = [
    "Order",
    "Executed GFLOP",
    "Measured GFLOP",
    "Ratio",
    "Add, 10⁹",
    "Multiply, 10⁹",
    "FMA, 10⁹",
    "Tensor GFLOP",
    "Tensor instructions, 10⁶",
    "Compulsory GB",
    "DRAM GB",
    "Ratio",
    "L1 hits, %",
    "L2 hits, %",
    "Shared GB",
]


def metric_names(precision: str) -> dict[str, str]:
    scalar = "smsp__sass_thread_inst_executed_op_" + ("d" if precision == "f64" else "f")
    return {
        "add": f"{scalar}add_pred_on.sum",
        "multiply": f"{scalar}mul_pred_on.sum",
        "fma": f"{scalar}fma_pred_on.sum",
        "tensor_flops": "sm__ops_path_tensor_src_fp64.sum",
        "tensor_instructions": "sm__inst_executed_pipe_tensor_op_dmma.sum",
        "read": "dram__bytes_read.sum",
        "written": "dram__bytes_write.sum",
        "l1": "l1tex__t_sector_hit_rate.pct",
        "l2": "lts__t_sector_hit_rate.pct",
        "wavefronts": "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum",
    }


def bench_command(row: str, order: int, dofs: str, options: argparse.Namespace) -> list[str]:
    """With no timed launches, the only evaluation is the one that is checked."""
    kernel, *knobs = row.split(",")
    words = [str(harness.KERF), "bench", kernel, f"--order={order}", "--repeats=0", "--json"]
    words += [f"--target={options.target}", f"--precision={options.precision}"]
    words += [f"--element={options.element}"] if options.element else []
    words += [f"--dofs={dofs}"] if dofs else []
    return words + [f"--knob={knob}" for knob in knobs]


def read_launches(log: Path, names: dict[str, str]) -> list[dict[str, float]]:
    """ncu's table has a line for each metric of each launch, among lines of messages."""
    lines = [line for line in log.read_text().splitlines() if line.startswith('"')]
    texts: dict[str, dict[str, str]] = {}
    for line in csv.DictReader(lines):
        if not {"ID", "Metric Name", "Metric Value"} <= line.keys():
            sys.exit(f"ncu's table has no columns for metrics; see {log}")
        texts.setdefault(line["ID"], {})[line["Metric Name"]] = line["Metric Value"]
    if not texts:
        sys.exit(f"ncu profiled no launch of the kernel; see {log}")

    def number(launch: dict[str, str], metric: str) -> float:
        try:
            value = float(launch.get(metric, "").replace(",", ""))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            sys.exit(f"ncu gave no value for {metric}; see {log}, and `ncu --query-metrics`")
        return value

    return [{key: number(each, name) for key, name in names.items()} for each in texts.values()]


def profile(row: str, order: int, options: argparse.Namespace) -> list[object]:
    names = metric_names(options.precision)
    log = options.output / (re.sub(r"[^\w=,.-]", "_", f"{row}-p{order}") + ".csv")
    log.unlink(missing_ok=True)
    command = ["ncu", "--target-processes", "all", "--clock-control", "none", "--csv"]
    command += ["--print-units", "base", "--metrics", ",".join(names.values())]
    command += ["--kernel-name", f"regex:^kerf_{row.split(',')[0]}_[a-z]+_p{order}_"]
    command += ["--log-file", str(log), *bench_command(row, order, options.dofs, options)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    records = [line for line in done.stdout.splitlines() if line.startswith("{")]
    if done.returncode != 0 or not records or not log.exists():
        messages = done.stdout + done.stderr + (log.read_text() if log.exists() else "")
        sys.exit(f"{' '.join(command)} ended with status {done.returncode}:\n{messages}")
    log.with_suffix(".json").write_text(records[0] + "\n")
    return [order, *compare(json.loads(records[0]), read_launches(log, names))]


def compare(record: Record, launches: list[dict[str, float]]) -> list[float]:
    """Counts are summed over the launches of an evaluation, and hit rates averaged."""
    total = {key: sum(launch[key] for launch in launches) for key in launches[0]}
    flops = total["add"] + total["multiply"] + 2 * total["fma"] + total["tensor_flops"]
    moved = total["read"] + total["written"]
    return [
        1e-9 * record["executed_flops"],
        1e-9 * flops,
        flops / record["executed_flops"],
        *(1e-9 * total[key] for key in ("add", "multiply", "fma", "tensor_flops")),
        1e-6 * total["tensor_instructions"],
        1e-9 * record["compulsory_bytes"],
        1e-9 * moved,
        moved / record["compulsory_bytes"],
        total["l1"] / len(launches),
        total["l2"] / len(launches),
        1e-9 * WAVEFRONT_BYTES * total["wavefronts"],
    ]


def main() -> None:
    parser = harness.parser(__doc__)
    parser.set_defaults(target="cuda")
    parser.add_argument("--rows", nargs="+", default=["maxwell"])
    parser.add_argument("--element")
    parser.add_argument("--precision", choices=["f64", "f32"], default="f64")
    parser.add_argument("--dofs", default="", help="by default, that of kerf bench")
    parser.add_argument("-o", "--output", type=Path, required=True, help="for ncu's own output")
    options = parser.parse_args()
    if not shutil.which("ncu"):
        sys.exit("there is no ncu on PATH; install Nsight Compute")
    try:
        options.output.mkdir(parents=True, exist_ok=True)
    except OSError as fault:
        sys.exit(f"-o: {fault}; name another folder")

    jobs = [(row, order) for row in options.rows for order in options.orders]
    harness.in_parallel(lambda job: harness.run(*bench_command(*job, "20k", options)), jobs)
    harness.print_head("Kernel", HEADINGS)
    for row, order in jobs:
        harness.print_row(row.replace(",", ", "), profile(row, order, options))


if __name__ == "__main__":
    main()
