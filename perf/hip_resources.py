#!/usr/bin/env python3
"""Prints what the default Maxwell kernel takes of an AMD card, as a Markdown table.

It needs hipcc and no card: every figure comes from the compiler's report or its assembly.
"""

import argparse
import re
import subprocess
import tempfile
from pathlib import Path

import harness

WAVE_WIDTH, SIMDS, LDS_BYTES = 64, 4, 65536


def find(pattern: str, text: str) -> str:
    match = re.search(pattern, text)
    if not match:
        raise SystemExit(f"nothing matches {pattern!r} in:\n{text[:2000]}")
    return match[1]


def compiler_for(architecture: str) -> list[str]:
    attempt = ["hipcc", f"--offload-arch={architecture}", "-fsyntax-only", "-x", "hip", "/dev/null"]
    try:
        knows = subprocess.run(attempt, capture_output=True, check=False).returncode == 0
    except FileNotFoundError:
        raise SystemExit("there is no hipcc on PATH; install the package hipcc") from None
    return ["hipcc"] if knows else ["sh", str(harness.ROOT / "build/lib/kerf/hip_clang.sh")]


def lane_flops(instruction: str) -> float:
    if shape := re.match(r"v_mfma_f\d+_(\d+)x(\d+)x(\d+)", instruction):
        return 2 * int(shape[1]) * int(shape[2]) * int(shape[3]) / WAVE_WIDTH
    if plain := re.match(r"v_(pk_)?(fma|add|sub|mul)[a-z]*_f(32|64)", instruction):
        return (2 if plain[1] else 1) * (2 if plain[2] == "fma" else 1)
    return 0


def lane_bytes_read(instruction: str) -> int:
    read = re.match(r"ds_read(2)?(?:st64)?_[biu](\d+)", instruction)
    return (2 if read[1] else 1) * int(read[2]) // 8 if read else 0


def bytes_per_flop(assembly: str) -> float:
    """Of the run of instructions, with no branch or barrier, that reads LDS and computes most."""
    runs = [(0.0, 0)]
    for text in re.split(r"^\.LBB|s_c?branch|s_barrier", assembly, flags=re.MULTILINE):
        instructions = re.findall(r"^\t(\w+)", text, flags=re.MULTILINE)
        if read := sum(map(lane_bytes_read, instructions)):
            runs.append((sum(map(lane_flops, instructions)), read))
    flops, read = max(runs)
    return read / flops if flops else 0


def describe(source: str, assembly: str) -> dict[str, str]:
    threads = int(find(r"dim3\((\d+)\), arguments", source))
    lds = int(find(r"arguments, (\d+),", source)) + int(find(r"; LDSByteSize: (\d+)", assembly))
    waves = -(-threads // WAVE_WIDTH)
    blocks = SIMDS * int(find(r"; Occupancy: (\d+)", assembly)) // waves
    blocks = min(blocks, LDS_BYTES // lds) if lds else blocks
    form = re.search(r"Knobs: .*form=(\w+)", source)
    return {
        "Schedule": find(r"Knobs: schedule=(\w+)", source) + (f", {form[1]}" if form else ""),
        "Threads a block": str(threads),
        "Vector registers": find(r"; TotalNumVgprs: (\d+)", assembly),
        "LDS bytes a block": f"{lds:,}",
        "Scratch bytes": find(r"; ScratchSize: (\d+)", assembly),
        "Occupancy, waves a SIMD": f"{blocks * waves / SIMDS:.3g}",
        "LDS bytes read a flop": f"{bytes_per_flop(assembly):.2f}",
    }


def measure(request: list[str], compiler: list[str]) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(harness.run(harness.KERF, "gen", *request, "-o", folder).splitlines()[0])
        listing, flags = path.with_suffix(".s"), harness.compile_flags(path)
        harness.run(*compiler, *flags, "--cuda-device-only", "-S", path, "-o", listing)
        return describe(path.read_text(), listing.read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", choices=["hip:gfx90a", "hip:gfx942"], default="hip:gfx90a")
    parser.add_argument("--precision", choices=["f64", "f32"], default="f64")
    parser.add_argument("--kernel", default="maxwell")
    parser.add_argument("--orders", type=int, nargs="+", default=[1, 2, 3, 4, 5, 6])
    parser.add_argument("--knob", action="append", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    compiler = compiler_for(options.target.removeprefix("hip:"))
    request = [options.kernel, "--target", options.target, "--precision", options.precision]
    request += [f"--knob={knob}" for knob in options.knob]
    columns = [measure([*request, f"--order={order}"], compiler) for order in options.orders]
    harness.print_head("Order", options.orders)
    for row in columns[0]:
        harness.print_row(row, [column[row] for column in columns])


if __name__ == "__main__":
    main()
