"""What the benchmarks share: running kerf, and printing Markdown tables."""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parent.parent
KERF = ROOT / "build/bin/kerf"
CAVITY = ROOT / "perf/loaded_cavity.lua"

Record = dict[str, Any]
Item = TypeVar("Item")
Result = TypeVar("Result")


def run(*words: object, **environment: str) -> str:
    """Gives the command's standard output, or ends the benchmark with its errors."""
    command = [str(word) for word in words]
    done = subprocess.run(
        command, capture_output=True, text=True, check=False, env=os.environ | environment
    )
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} ended with status {done.returncode}:\n{done.stderr}")
    return done.stdout


def bench(kernel: str, order: int, target: str, *words: object) -> Record:
    """Checks a kernel against the reference, and times it."""
    text = run(KERF, "bench", kernel, "--order", order, "--target", target, "--json", *words)
    record: Record = json.loads(text)
    return record


def compile_flags(source: Path) -> list[str]:
    return source.read_text().split("Compile with: ")[1].split(" */")[0].split()


def compile_alone(source: Path, *compiler: str) -> Path:
    run(*compiler, "-c", source, "-o", source.with_suffix(".o"))
    return source.with_suffix(".o")


def link(folder: Path, target: str, kernel: str, own: Sequence[str]) -> Path:
    """Builds files of perf/ with what `kerf gen --library` wrote, as docs/operators.md says.

    The small kernels share one file, since nvcc starts slowly.
    """
    sources = sorted(source for source in folder.glob("kerf_*") if source.suffix != ".h")
    small = folder / f"small{sources[0].suffix}"
    small.write_text("".join(f'#include "{s.name}"\n' for s in sources if kernel not in s.name))
    kernels = [small, *(source for source in sources if kernel in source.name)]
    flags, library = compile_flags(sources[0]), ROOT / "build/lib/kerf"
    if small.suffix == ".c":
        narrow = ["-mno-avx512f", "-Wno-psabi"] if target.startswith("emu:") else []
        compiler, adapter, flags = ["gcc"], library / "libdevice_cpu.a", flags + narrow
    elif target.startswith("emu:"):
        emulator = ["-x", "c++", "-O1", "-fno-strict-aliasing", f"-I{library}/emulator"]
        kernels = [compile_alone(source, "g++", *emulator) for source in kernels]
        archive = "emulator" if small.suffix == ".cu" else "hip_emulator"
        compiler, adapter = ["gcc", "-fopenmp"], library / f"libdevice_{archive}.a"
        flags = ["-O2"]
    elif small.suffix == ".cu":
        compiler, adapter = ["nvcc", "-Xcompiler", "-fopenmp"], library / "device/cuda.c"
    else:
        kernels = [compile_alone(source, "hipcc", "-fPIC", *flags) for source in kernels]
        rocm = run("hipconfig", "--rocmpath").strip()
        compiler, adapter = ["gcc", "-fopenmp"], library / "device/hip.c"
        flags = ["-O2", "-D__HIP_PLATFORM_AMD__", f"-I{rocm}/include", f"-L{rocm}/lib"]
        flags += [f"-Wl,-rpath,{rocm}/lib,--no-as-needed", "-lamdhip64"]
    files = [*(ROOT / "perf" / name for name in own), folder / "descriptors.c", *kernels]
    paths = [f"-I{ROOT}", f"-I{ROOT}/build/include"]
    archives = [library.parent / "libkerf.a", adapter]
    links = run("pkg-config", "--libs", "hdf5-openmpi").split()
    program = folder / Path(own[0]).stem
    run(*compiler, *flags, *paths, *files, *archives, *links, "-lm", "-o", program)
    return program


def summary(folder: Path) -> Record:
    record: Record = json.loads((folder / "summary.json").read_text())
    return record


def solve(case: Path, folder: Path, values: Record, *words: object, **environment: str) -> Record:
    """Runs a case with these settings, and gives its summary."""
    run(KERF, "run", case, "-o", folder, *settings(values), *words, **environment)
    return summary(folder)


def settings(values: Record) -> list[str]:
    return [word for key, value in values.items() for word in ("--set", f"{key}={value}")]


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """For meshing and compiling, never for timing."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(work, items))


def cell_dofs(order: int) -> int:
    return (order + 1) * (order + 2) * (order + 3)


def cavity_cell_size(cells: float) -> float:
    """The cell size that gives the loaded cavity about so many cells."""
    return round(float((4.1 / cells) ** (1 / 3)), 5)


def parser(description: str | None) -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(description=description)
    result.add_argument("--target", default="auto")
    result.add_argument("--orders", type=int, nargs="+", default=range(1, 7))
    return result


def print_row(label: str, cells: Iterable[object]) -> None:
    texts = [f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells]
    print("|", " | ".join([label, *texts]), "|", flush=True)


def print_head(label: str, cells: Sequence[object]) -> None:
    print_row(label, cells)
    print("|---" * (len(cells) + 1) + "|")
