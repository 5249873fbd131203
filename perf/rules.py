#!/usr/bin/env python3
"""Finds compact quadrature rules, and prints generator/element/rules.inc. Needs NumPy.

    OMP_NUM_THREADS=1 python3 perf/rules.py >generator/element/rules.inc

A rule is made of orbits under a small group of the simplex's symmetries, which divides both the
equations and the unknowns. It starts as too many random orbits. Levenberg-Marquardt makes it exact,
and then orbits are struck out for as long as it can be made exact again.

An orbit's unknowns are the logarithms of its weight times its barycentric coordinates, so weights
stay positive and points inside.
"""

import sys
from dataclasses import dataclass
from itertools import product
from math import factorial
from typing import Any

import numpy as np

Array = Any
MARGIN = 1e-4  # the least barycentric coordinate
STEP = 1e-30  # of the complex-step derivative


def jacobi(degree: int, u: Array, w: Array) -> Array:
    """[n][a][point]: w^n P_n(u / w) for the weight (1 - u)^a."""
    a = np.arange(2 * degree + 3)[:, None]
    rows = [np.ones_like(a * u), ((a + 2) * u + a * w) / 2]
    for m in range(2, degree + 1):
        s = 2 * m + a
        divisor = 2 * m * (s - m) * (s - 2)
        ahead = (s - 1) * s * (s - 2) / divisor * u + (s - 1) * a * a / divisor * w
        behind = 2 * (m + a - 1) * (m - 1) * s / divisor * (w * w)
        rows.append(ahead * rows[-1] - behind * rows[-2])
    return np.array(rows)


def images(points: Array, copies: int) -> list[Array]:
    """Three copies turn a triangle, and four exchange a tetrahedron's vertices in pairs."""
    v = np.arange(points.shape[1])
    return [points[:, (v + c) % 3 if copies == 3 else v ^ c] for c in range(copies)]


@dataclass
class Moments:
    """The orthonormal polynomials that the group leaves alone, on a simplex of measure 1."""

    degree: int
    powers: Array  # [mode][axis]
    invariant: Array = None  # [equation][mode]

    def modes(self, points: Array) -> Array:
        values, below, total = 1, points[:, 0], 0
        for d, power in enumerate(self.powers.T):
            above = points[:, d + 1]
            factor = jacobi(self.degree, above - below, above + below)[power, 2 * total + d]
            below, total = below + above, total + power
            values = values * factor * np.sqrt((2 * total + d + 1) / (d + 1))[:, None]
        return values

    def terms(self, logs: Array) -> Array:
        scaled = np.exp(logs)
        weights = scaled.sum(axis=1)
        return self.modes(scaled / weights[:, None]) * weights

    def misfit(self, logs: Array) -> Array:
        sums = self.terms(logs).sum(axis=1)
        sums[0] -= 1
        return self.invariant @ sums

    def slopes(self, logs: Array) -> Array:
        size = logs.shape[1]
        moved = (logs[:, None] + 1j * STEP * np.eye(size)).reshape(-1, size)
        return self.invariant @ (self.terms(moved).imag / STEP)


def make_moments(dimension: int, degree: int, copies: int, random: Any) -> Moments:
    powers = [p for p in product(range(degree + 1), repeat=dimension) if sum(p) <= degree]
    moments = Moments(degree, np.array(powers))
    points = random.dirichlet([0.6] * (dimension + 1), 3 * len(powers) // copies + 20)
    means = sum(moments.modes(image) for image in images(points, copies))
    vectors, sizes, _ = np.linalg.svd(means, full_matrices=False)
    moments.invariant = vectors[:, sizes > 1e-10 * sizes[0]].T.copy()
    return moments


def solve(moments: Moments, logs: Array) -> Array:
    """An exact rule near this one, or None once progress stalls."""
    misfit, damping, history = moments.misfit(logs), 0.1, []
    while (size := np.linalg.norm(misfit)) > 1e-14:
        history.append(size)
        if len(history) > 12 and size > 0.85 * history[-12]:
            return None
        slopes = moments.slopes(logs)
        gram = slopes @ slopes.T
        for _ in range(8):
            shifted = gram + (damping * size**2 + 1e-15) * np.eye(len(gram))
            step = (slopes.T @ np.linalg.solve(shifted, misfit)).reshape(logs.shape)
            trial = logs - np.clip(step, -1, 1)
            if np.linalg.norm(trial_misfit := moments.misfit(trial)) < size:
                logs, misfit, damping = trial, trial_misfit, damping / 3
                break
            damping *= 5
    return logs


def inside(logs: Array) -> bool:
    scaled = np.exp(logs)
    return bool((scaled / scaled.sum(axis=1)[:, None]).min() > MARGIN)


def eliminate(moments: Moments, random: Any) -> list[Array]:
    """The rules met on one way down from a random start."""
    size = moments.powers.shape[1] + 1
    least = -(-len(moments.invariant) // size)
    count = 3 * least // 2 + 2
    logs = solve(moments, np.log(random.dirichlet([1] * size, count) / count))
    rules = []
    while logs is not None:
        rules.append(logs)
        if len(logs) == least:
            break
        lightest = np.argsort(np.linalg.norm(moments.terms(logs), axis=0))[:8]
        trials = (solve(moments, np.delete(rules[-1], orbit, axis=0)) for orbit in lightest)
        logs = next((trial for trial in trials if trial is not None), None)
    return [rule for rule in rules if inside(rule)]


def search(dimension: int, order: int) -> tuple[int, Array]:
    """The smallest rule of degree 2 order that some starts lead to, and its orbits' size."""
    random = np.random.default_rng(order)
    found = []
    for copies in [dimension + 1] + [1] * (dimension == 2 or order <= 4):
        moments = make_moments(dimension, 2 * order, copies, random)
        for _ in range(12 if order <= 3 else 4):
            found += [(copies, rule) for rule in eliminate(moments, random)]
    return min(found, key=lambda pair: pair[0] * len(pair[1]))


def main() -> None:
    print("/* Printed by perf/rules.py, which says how to make it again. See quadrature.c. */")
    for dimension, order in product((2, 3), range(1, 9)):
        copies, logs = search(dimension, order)
        print(f"dimension {dimension}, order {order}: {copies * len(logs)} points", file=sys.stderr)
        for scaled in np.exp(logs):
            weight = scaled.sum() / copies / factorial(dimension)
            point = ", ".join(f"{x:.17f}" for x in scaled[1:] / scaled.sum())
            print(f"{{{dimension}, {order}, {copies}, {weight:.16e}, {{{point}}}}},", flush=True)


if __name__ == "__main__":
    main()
