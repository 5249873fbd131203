"""What the benchmarks share: running kerf, and printing Markdown tables."""

import argparse
import json
import math
import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Semaphore
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parent.parent
KERF = ROOT / "build/bin/kerf"
CAVITY = ROOT / "perf/loaded_cavity.lua"
COMPILERS = Semaphore(os.cpu_count() or 1)  # among all the programs that are linked at once

Record = dict[str, Any]
Words = list[object]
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


def compile_benches(bench_one: Callable[..., object], jobs: Iterable[Sequence[object]]) -> None:
    """Fills the cache, by bench_one(*job, *words) on a small mesh.

    With one repeat, since a program that only checks has other kernels than one that times.
    """
    in_parallel(lambda job: bench_one(*job, "--dofs", "20k", "--repeats", 1), jobs)


def compile_flags(source: Path) -> list[str]:
    return source.read_text().split("Compile with: ")[1].split(" */")[0].split()


def toolchain(source: Path, target: str) -> tuple[Words, Words]:
    """The command that compiles kernels like this one, and that which links them to a device."""
    flags, library = compile_flags(source), ROOT / "build/lib/kerf"
    emulated = target.startswith("emu:")
    if source.suffix == ".c":
        narrow = ["-mno-avx512f", "-Wno-psabi"] if emulated else []
        return ["gcc", *flags, *narrow], ["gcc", "-fopenmp", library / "libdevice_cpu.a"]
    if emulated:
        adapter = "hip_emulator" if source.suffix == ".hip" else "emulator"
        flags = ["-x", "c++", "-std=c++17", "-O1", "-fno-strict-aliasing", f"-I{library}/emulator"]
        return ["g++", *flags], ["g++", "-fopenmp", library / f"libdevice_{adapter}.a"]
    if source.suffix == ".cu":
        return ["nvcc", *flags], ["nvcc", *flags, library / "device/cuda.c", "-lgomp"]
    rocm = run("hipconfig", "--rocmpath").strip()
    linker: Words = ["gcc", "-fopenmp", "-O2", "-D__HIP_PLATFORM_AMD__", library / "device/hip.c"]
    paths = [f"-I{rocm}/include", f"-L{rocm}/lib", f"-Wl,-rpath,{rocm}/lib,--no-as-needed"]
    return ["hipcc", "-fPIC", *flags], [*linker, *paths, "-lamdhip64"]


def bundle(sources: list[Path], kernel: str) -> list[Path]:
    """The small kernels share one file, since nvcc starts slowly. HIP's each define a helper."""
    if sources[0].suffix == ".hip":
        return sources
    small = sources[0].with_stem("small")
    small.write_text("".join(f'#include "{s.name}"\n' for s in sources if kernel not in s.name))
    return [small, *(source for source in sources if kernel in source.name)]


def link(folder: Path, target: str, kernel: str, own: Sequence[str]) -> Path:
    """Builds files of perf/ with what `kerf gen --library` wrote, as docs/operators.md says."""
    sources = sorted(source for source in folder.glob("kerf_*") if source.suffix != ".h")
    compiler, linker = toolchain(sources[0], target)
    paths = [f"-I{ROOT}", f"-I{ROOT}/build/include"]
    jobs = dict.fromkeys(bundle(sources, kernel), compiler)
    for source in (*(ROOT / "perf" / name for name in own), folder / "descriptors.c"):
        jobs[source] = ["gcc", "-O2", "-fopenmp"]

    def compile_one(source: Path) -> Path:
        made = folder / f"{source.stem}.o"
        with COMPILERS:
            run(*jobs[source], *paths, "-c", source, "-o", made)
        return made

    files = [*in_parallel(compile_one, jobs), ROOT / "build/lib/libkerf.a"]
    links = run("pkg-config", "--libs", "hdf5-openmpi").split()
    program = folder / Path(own[0]).stem
    run(linker[0], *paths, *files, *linker[1:], *links, "-lm", "-o", program)
    return program


def build(case: Path, solver: Path, values: Record, *words: object) -> Path:
    """Makes a solver binary for a case with these settings."""
    run(KERF, "build", case, "-o", solver, *settings(values), *words)
    return solver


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


def box_side(nodes: float, order: int) -> int:
    """The hexahedra along the edge of a cube that has about so many nodes."""
    return max(1, round((math.pow(nodes, 1 / 3) - 1) / order))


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
