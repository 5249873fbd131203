"""Efficiency against the number of ranks, and error against time, as SVG."""

import math
from pathlib import Path

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#555555")
LEFT, RIGHT, TOP, BOTTOM = 50, 590, 35, 275
HIGHEST = 1.2

Curve = dict[int, float]
Points = list[tuple[float, float]]


def text(x: float, y: float, words: object, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{words}</text>'


def level(y: float, label: str) -> list[str]:
    return [
        f'<path d="M{LEFT} {y:.1f}H{RIGHT}" stroke="#ddd"/>',
        text(LEFT - 8, y + 4, label, "end"),
    ]


def draw(path: Path, title: str, unit: str, axes: list[str], curves: dict[str, Points]) -> None:
    """The points are places on the page."""
    height = BOTTOM + 50 + 18 * len(curves)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 620 {height}" width="620"',
        ' font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="white"/>',
        text((LEFT + RIGHT) / 2, 20, title),
        text((LEFT + RIGHT) / 2, BOTTOM + 34, unit),
        *axes,
    ]
    for i, (name, points) in enumerate(curves.items()):
        colour, key = COLOURS[i % len(COLOURS)], (LEFT + 4.0, BOTTOM + 48.0 + 18 * i)
        joined = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        lines.append(f'<polyline points="{joined}" fill="none" stroke="{colour}"/>')
        for x, y in [*points, key]:
            lines.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.5" fill="{colour}"/>')
        lines.append(text(key[0] + 10, key[1] + 4, name, "start"))
    path.write_text("\n".join([*lines, "</svg>\n"]))


def write(path: Path, title: str, unit: str, curves: dict[str, Curve]) -> None:
    counts = sorted({count for curve in curves.values() for count in curve})

    def place(count: int, efficiency: float) -> tuple[float, float]:
        along = math.log2(count / counts[0]) / max(1, math.log2(counts[-1] / counts[0]))
        return LEFT + along * (RIGHT - LEFT), BOTTOM - efficiency / HIGHEST * (BOTTOM - TOP)

    axes: list[str] = []
    for percent in range(0, 121, 20):
        axes += level(place(counts[0], percent / 100)[1], f"{percent}%")
    axes += [text(place(count, 0)[0], BOTTOM + 17, count) for count in counts]
    placed = {name: [place(*point) for point in curve.items()] for name, curve in curves.items()}
    draw(path, title, unit, axes, placed)


def decades(values: list[float]) -> range:
    """The powers of ten that enclose the values."""
    return range(math.floor(math.log10(min(values))), math.floor(math.log10(max(values))) + 2)


def write_errors(path: Path, title: str, unit: str, curves: dict[str, Points]) -> None:
    """Points are (cost, error), and both axes are logarithmic."""
    across, up = (decades([p[i] for curve in curves.values() for p in curve]) for i in (0, 1))

    def place(cost: float, error: float) -> tuple[float, float]:
        along = (math.log10(cost) - across[0]) / (len(across) - 1)
        above = (math.log10(error) - up[0]) / (len(up) - 1)
        return LEFT + along * (RIGHT - LEFT), BOTTOM - above * (BOTTOM - TOP)

    axes: list[str] = []
    for power in up:
        axes += level(place(1, 10.0**power)[1], f"1e{power}")
    for power in across:
        x, _ = place(10.0**power, 1)
        axes.append(f'<path d="M{x:.1f} {TOP}V{BOTTOM}" stroke="#ddd"/>')
        axes.append(text(x, BOTTOM + 17, f"{10.0**power:g}"))
    placed = {name: [place(*point) for point in curve] for name, curve in curves.items()}
    draw(path, title, unit, axes, placed)
