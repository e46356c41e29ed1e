"""Curves over time, as an SVG file."""

import html
import itertools
import math
from collections.abc import Iterator, Sequence

Curve = Sequence[tuple[float, float]]
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
LEFT, WIDTH, TOP, HEIGHT, PANEL, LINE = 70, 800, 35, 200, 280, 20


def ticks(low: float, high: float) -> list[float]:
    """Round numbers that span the range."""
    span = high - low or abs(high) / 10 or 1
    unit = 10.0 ** math.floor(math.log10(span / 6))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= span / 6)
    first = math.floor(low / step)
    return [i * step for i in range(first, max(math.ceil(high / step), first + 1) + 1)]


def text(x: float, y: float, words: str, style: str = "") -> str:
    printable = "".join(letter if letter.isprintable() else "\ufffd" for letter in words)
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{html.escape(printable)}</text>'


def panel(title: str, curves: Sequence[Curve], top: int) -> Iterator[str]:
    values = [value for curve in curves for _, value in curve]
    finite = [value for value in values if math.isfinite(value)] or [0]
    levels = ticks(min(finite), max(finite))
    end = max(time for curve in curves for time, _ in curve) or 1
    times = [time for time in ticks(0, end) if time <= end]
    labels = [f"{level:.8g}" for level in levels] if set(finite) & set(values) else ["", ""]
    if math.inf in values:
        levels, labels = [*levels, 2 * levels[-1] - levels[-2]], [*labels, "∞"]

    def x(time: float) -> float:
        return LEFT + WIDTH * time / end

    def y(value: float) -> float:
        return top + HEIGHT * max(levels[-1] - value, 0) / (levels[-1] - levels[0])

    yield text(LEFT, top - 12, title, 'font-weight="bold"')
    for level, label in zip(levels, labels):
        yield f'<path d="M{LEFT} {y(level):.1f}h{WIDTH}" stroke="#ddd"/>'
        yield text(LEFT - 8, y(level) + 4, label, 'text-anchor="end"')
    for time in times:
        yield text(x(time), top + HEIGHT + LINE, f"{time:.8g} s", 'text-anchor="middle"')
    for curve, colour in zip(curves, itertools.cycle(COLOURS)):
        # A long video has many frames to a pixel. Their extremes keep every dip in sight.
        points = []
        known = ((x(time), y(value)) for time, value in curve if not math.isnan(value))
        for column, group in itertools.groupby(known, lambda point: round(point[0])):
            heights = [height for _, height in group]
            points += [f"{column},{height:.1f}" for height in (min(heights), max(heights))]
        yield (
            f'<polyline points="{" ".join(points)}" fill="none" stroke="{colour}"'
            ' stroke-width="1.5" stroke-linecap="round" stroke-linejoin="round"/>'
        )


def draw(names: Sequence[str], panels: dict[str, list[Curve]]) -> str:
    """Each panel has a curve of (seconds, value) for each name."""
    legend = len(panels) * PANEL + LINE
    width, height = LEFT + WIDTH + 40, legend + LINE * len(names)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for i, (title, curves) in enumerate(panels.items()):
        lines += panel(title, curves, TOP + i * PANEL)
    for i, (name, colour) in enumerate(zip(names, itertools.cycle(COLOURS))):
        lines.append(text(LEFT, legend + i * LINE, name, f'fill="{colour}"'))
    return "\n".join([*lines, "</svg>\n"])
