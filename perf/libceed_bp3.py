"""BP3 in libCEED, through its C interface, so that any build of the library can be timed."""

import ctypes
import importlib.util
import itertools
import math
import os
import re
import statistics
import sys
import time
from array import array
from collections.abc import Callable, Sequence
from ctypes import byref, c_double, c_int, c_ssize_t, c_void_p
from pathlib import Path
from typing import Any

HOST, COPY_VALUES, GAUSS = 0, 0, 0
FACTORS = 6
GPU_BATCH = 20  # products between two waits for the device


def installed() -> Path | None:
    """The library inside this Python's package `libceed`."""
    spec = importlib.util.find_spec("libceed")
    return Path(spec.origin).parent / "lib/libceed.so" if spec and spec.origin else None


def address(values: "array[Any]") -> c_void_p:
    return c_void_p(values.buffer_info()[0])


class Box:
    """Cells of size 1, with cells and nodes in rows, as in libCEED's examples."""

    def __init__(self, bricks: Sequence[int], order: int) -> None:
        self.bricks, self.order = bricks, order
        self.cells = bricks[0] * bricks[1] * bricks[2]
        nx, ny, nz = (count * order + 1 for count in bricks)
        self.nodes = nx * ny * nz
        edge = range(order + 1)
        own = [(k * ny + j) * nx + i for k in edge for j in edge for i in edge]
        xs, ys, zs = (range(0, count * order, order) for count in bricks)
        firsts = ((z * ny + y) * nx + x for z in zs for y in ys for x in xs)
        self.indices = array("i", (first + node for first in firsts for node in own))

    def vertices(self) -> "array[float]":
        """[node][coordinate], for order 1."""
        xs, ys, zs = (range(count + 1) for count in self.bricks)
        return array("d", (value for z in zs for y in ys for x in xs for value in (x, y, z)))


Fields = dict[bytes, Sequence[c_void_p]]
Basis = Callable[[Box, int], c_void_p]  # makes the operator, with so many points along an edge


class Library:
    def __init__(self, path: Path) -> None:
        try:
            self.c = ctypes.CDLL(str(path))
        except OSError as error:
            sys.exit(f"--libceed: {error}")
        os.environ["CEED_ERROR_HANDLER"] = "store"
        self.path = path
        self.made: list[tuple[str, c_void_p]] = []
        self.ceed = c_void_p()

    def call(self, name: str, *arguments: object) -> None:
        if getattr(self.c, "Ceed" + name)(*arguments) != 0:
            message = ctypes.c_char_p(b"")
            if self.ceed:
                self.c.CeedGetErrorMessage(self.ceed, byref(message))
            sys.exit(f"libCEED: Ceed{name} failed. {(message.value or b'').decode()}")

    def make(self, kind: str, how: str, *arguments: object) -> c_void_p:
        handle = c_void_p()
        self.call(kind + how, self.ceed, *arguments, byref(handle))
        self.made.append((kind, handle))
        return handle

    def constant(self, name: str) -> c_void_p:
        return c_void_p.in_dll(self.c, "CEED_" + name)

    def version(self) -> str:
        parts, release = [c_int() for _ in range(3)], ctypes.c_bool()
        self.call("GetVersion", *map(byref, parts), byref(release))
        return ".".join(str(part.value) for part in parts) + ("" if release else " and later work")

    def backends(self) -> list[str]:
        """Those for the CPU that the library names and can start. CeedRegistryGetList crashes."""
        names = set(re.findall(rb"/cpu/self/(?!memcheck)\w+/\w+", self.path.read_bytes()))
        return sorted(name.decode() for name in names if self.starts(name))

    def starts(self, backend: bytes) -> bool:
        ceed = c_void_p()
        return not (self.c.CeedInit(backend, byref(ceed)) or self.c.CeedDestroy(byref(ceed)))

    def vector(self, values: "array[float]") -> c_void_p:
        vector = self.make("Vector", "Create", c_ssize_t(len(values)))
        self.call("VectorSetArray", vector, HOST, COPY_VALUES, address(values))
        return vector

    def restriction(self, box: Box, components: int) -> c_void_p:
        indices = array("i", (components * index for index in box.indices))
        sizes = box.cells, (box.order + 1) ** 3, components, 1, c_ssize_t(components * box.nodes)
        return self.make("ElemRestriction", "Create", *sizes, HOST, COPY_VALUES, address(indices))

    def operator(self, function: bytes, fields: Fields, how: str = "Create") -> c_void_p:
        physics = self.make("QFunction", "CreateInteriorByName", function)
        operator = self.make("Operator", how, physics, None, None)
        for name, field in fields.items():
            self.call("OperatorSetField", operator, name, *field)
        return operator

    def apply(self, operator: c_void_p, u: c_void_p, out: c_void_p) -> None:
        self.call("OperatorApply", operator, u, out, self.constant("REQUEST_IMMEDIATE"))

    def seconds(self, operator: c_void_p, u: c_void_p, out: c_void_p, on_cuda: bool) -> float:
        count, start = GPU_BATCH if on_cuda else 1, time.perf_counter()
        for _ in range(count):
            self.apply(operator, u, out)
        if on_cuda and self.c.cudaDeviceSynchronize() != 0:
            sys.exit("libCEED's kernel failed")
        return (time.perf_counter() - start) / count

    def product(self, box: Box, points: int, factors: Sequence[c_void_p], how: str) -> c_void_p:
        basis = self.make("Basis", "CreateTensorH1Lagrange", 3, 1, box.order + 1, points, GAUSS)
        field = self.restriction(box, 1), basis, self.constant("VECTOR_ACTIVE")
        fields: Fields = {b"du": field, b"qdata": factors, b"dv": field}
        return self.operator(b"Poisson3DApply", fields, how)

    def tensor(self, box: Box, points: int) -> c_void_p:
        corners = Box(box.bricks, 1)
        size = c_ssize_t(box.cells * points**3 * FACTORS)
        strides = byref(c_int.in_dll(self.c, "CEED_STRIDES_BACKEND"))
        stored = self.make(
            "ElemRestriction", "CreateStrided", box.cells, points**3, FACTORS, size, strides
        )
        factors = self.make("Vector", "Create", size)
        shape = self.make("Basis", "CreateTensorH1Lagrange", 3, 3, 2, points, GAUSS)
        active, no_basis = self.constant("VECTOR_ACTIVE"), self.constant("BASIS_NONE")
        weights = self.constant("ELEMRESTRICTION_NONE"), shape, self.constant("VECTOR_NONE")
        geometry = self.restriction(corners, 3), shape, active
        set_up = self.operator(
            b"Poisson3DBuild",
            {b"dx": geometry, b"weights": weights, b"qdata": (stored, no_basis, active)},
        )
        self.apply(set_up, self.vector(corners.vertices()), factors)
        return self.product(box, points, (stored, no_basis, factors), "Create")

    def at_points(self, box: Box, points: int) -> c_void_p:
        """The given points are the Gauss points. A cell is half the reference cube along an edge."""
        line, weights = array("d", [0] * points), array("d", [0] * points)
        self.call("GaussQuadrature", points, address(line), address(weights))
        places, factors = array("d"), array("d")
        for indices in itertools.product(range(points), repeat=3):
            places.extend(line[i] for i in reversed(indices))
            factors.extend([math.prod(weights[i] for i in indices) / 2] * 3 + [0] * 3)
        count, first = box.cells * points**3, box.cells + 1
        offsets = array("i", range(first, first + count + 1, points**3)) + array("i", range(count))

        def restriction(components: int) -> c_void_p:
            sizes = box.cells, count, components, c_ssize_t(count * components)
            given = HOST, COPY_VALUES, address(offsets)
            return self.make("ElemRestriction", "CreateAtPoints", *sizes, *given)

        stored = restriction(FACTORS), self.constant("BASIS_NONE"), self.vector(factors * box.cells)
        operator = self.product(box, points, stored, "CreateAtPoints")
        places *= box.cells
        self.call("OperatorAtPointsSetPoints", operator, restriction(3), self.vector(places))
        return operator

    def coordinate(self, box: Box) -> "array[float]":
        """x at each node."""
        nodes = array("d", [0] * (box.order + 1))
        self.call("LobattoQuadrature", len(nodes), address(nodes), None)
        row = [cell + (1 + node) / 2 for cell in range(box.bricks[0]) for node in nodes[:-1]]
        return array("d", [*row, box.bricks[0]]) * (box.nodes // (len(row) + 1))

    def rate(self, backend: str, box: Box, repeats: int, basis: Basis, points: int) -> float:
        """The median in GDoF/s, once the energy of u = x has come out as the volume."""
        self.call("Init", backend.encode(), byref(self.ceed))
        operator, x = basis(box, points), self.coordinate(box)
        u, out, result = self.vector(x), self.vector(x), ctypes.POINTER(c_double)()
        self.apply(operator, u, out)
        self.call("VectorGetArrayRead", out, HOST, byref(result))
        energy = sum(value * result[i] for i, value in enumerate(x))
        self.call("VectorRestoreArrayRead", out, byref(result))
        if not abs(energy / box.cells - 1) < 1e-8:
            sys.exit(f"libCEED's {backend} gives a volume of {energy}, and not {box.cells}")
        on_cuda = backend.startswith("/gpu/cuda")
        seconds = statistics.median(self.seconds(operator, u, out, on_cuda) for _ in range(repeats))
        while self.made:
            kind, handle = self.made.pop()
            self.call(kind + "Destroy", byref(handle))
        self.call("Destroy", byref(self.ceed))
        return 1e-9 * box.nodes / seconds
