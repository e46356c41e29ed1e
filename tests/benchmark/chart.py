"""Draws our time beside the peers', for each operation that has a target."""

import matplotlib
import tables
import targets
from matplotlib.figure import Figure

SERIES = [
    ("gst-cudavision", "#0072b2", "o"),
    ("NPP or CV-CUDA, the faster", "#e69f00", "s"),
    ("OpenCV, CPU", "#777777", "^"),
]
TICKS = {10: "10 µs", 100: "100 µs", 1e3: "1 ms", 1e4: "10 ms", 1e5: "100 ms", 1e6: "1 s"}
# Text stays text, and equal results give an equal file.
STYLE = {"svg.fonttype": "none", "svg.hashsalt": "speed", "font.size": 9}


def collect(results):
    rows = {}
    for target in targets.AT_EVERY_SIZE:
        row = results.kernel(target.name, target.size)
        if row and not target.name.endswith(("flat", "noise")):
            cpu = results.opencv_time(target.name, target.size)
            rows[targets.title(target)] = row["time"], tables.fastest_peer(row), cpu
    return rows


def add_column(axes, x, heading, cells):
    for y, text in [(-1.3, heading), *enumerate(cells)]:
        axes.text(x, y, text, transform=axes.get_yaxis_transform(), ha="right", va="center")


def plot(rows, hardware):
    figure = Figure(figsize=(9, 8))
    axes = figure.add_axes((0.22, 0.08, 0.53, 0.81), xscale="log", ylim=(len(rows) - 0.5, -0.5))
    for y, times in enumerate(rows.values()):
        known = list(filter(None, times))
        axes.hlines(y, min(known), max(known), color="#cccccc", zorder=1)
    add_column(axes, 1.1, "Ours,\nµs", [tables.number(times[0]) for times in rows.values()])
    for i, (name, color, marker) in enumerate(SERIES):
        if points := [(times[i], y) for y, times in enumerate(rows.values()) if times[i]]:
            axes.scatter(*zip(*points), label=name, color=color, marker=marker, zorder=5 - i)
            if i:
                speeds = [tables.speed(times[i], times[0]) for times in rows.values()]
                add_column(
                    axes, 1.1 + 0.16 * i, f"Against\n{('GPU peer', 'OpenCV')[i - 1]}", speeds
                )

    limits = axes.get_xlim()  # Which ticks would widen.
    axes.set_xticks(list(TICKS), TICKS.values())
    axes.set_xlim(limits)
    axes.set_yticks(range(len(rows)), rows)
    axes.tick_params(which="both", length=0)
    axes.grid(axis="x", color="#e8e8e8")
    axes.set(axisbelow=True, frame_on=False)
    axes.legend(loc="lower center", bbox_to_anchor=(0.4, 1), ncols=3, frameon=False)
    figure.suptitle(
        "Time for a 4K frame, on a logarithmic scale: left is faster", fontweight="bold"
    )
    figure.text(0.5, 0.015, hardware, ha="center", color="#555555", fontsize=8)
    return figure


def draw(results, path):
    hardware = tables.kernel_hardware(results).replace("; OpenCV", "\nOpenCV")
    with matplotlib.rc_context(STYLE):
        plot(collect(results), hardware).savefig(path, metadata={"Date": None, "Creator": None})
