"""Efficiency against the number of ranks, as SVG."""

import math
from pathlib import Path

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#555555")
LEFT, RIGHT, TOP, BOTTOM = 50, 590, 35, 275
HIGHEST = 1.2

Curve = dict[int, float]


def text(x: float, y: float, words: object, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{words}</text>'


def write(path: Path, title: str, unit: str, curves: dict[str, Curve]) -> None:
    counts = sorted({count for curve in curves.values() for count in curve})

    def place(count: int, efficiency: float) -> tuple[float, float]:
        along = math.log2(count / counts[0]) / max(1, math.log2(counts[-1] / counts[0]))
        return LEFT + along * (RIGHT - LEFT), BOTTOM - efficiency / HIGHEST * (BOTTOM - TOP)

    height = BOTTOM + 50 + 18 * len(curves)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 620 {height}" width="620"',
        ' font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="white"/>',
        text((LEFT + RIGHT) / 2, 20, title),
        text((LEFT + RIGHT) / 2, BOTTOM + 34, unit),
    ]
    for percent in range(0, 121, 20):
        _, y = place(counts[0], percent / 100)
        lines.append(f'<path d="M{LEFT} {y:.1f}H{RIGHT}" stroke="#ddd"/>')
        lines.append(text(LEFT - 8, y + 4, f"{percent}%", "end"))
    lines += [text(place(count, 0)[0], BOTTOM + 17, count) for count in counts]
    for i, (name, curve) in enumerate(curves.items()):
        colour, key = COLOURS[i % len(COLOURS)], (LEFT + 4.0, BOTTOM + 48.0 + 18 * i)
        points = [place(count, value) for count, value in curve.items()]
        joined = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        lines.append(f'<polyline points="{joined}" fill="none" stroke="{colour}"/>')
        for x, y in [*points, key]:
            lines.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.5" fill="{colour}"/>')
        lines.append(text(key[0] + 10, key[1] + 4, name, "start"))
    path.write_text("\n".join([*lines, "</svg>\n"]))
