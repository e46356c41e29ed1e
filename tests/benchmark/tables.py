"""Results as Markdown tables, under the names of their markers in the manual."""

import re
import statistics

import targets
from results import SIZES

FORMAT = r", (?P<column>GRAY8|GRAY16|RGB|RGBA)"
# A 4K row goes to the first table whose pattern fits its whole name, which also says where in it.
DETAILS = {
    "medians": rf"(?P<row>Median .*){FORMAT}",
    "erosion": rf"(?P<row>Erosion .*){FORMAT}",
    "convolution": rf"(?P<row>(Convolution|Gaussian|Box|Row of|Column of|Sobel,) .*){FORMAT}",
    "methods": r"Size (?P<column>\d+), (?P<row>.*)",
    "equalisation": r"(?P<column>Equalise|CLAHE|Stretch), (?P<row>.*)",
    "conversion": r"(Copy|Luma of|\w+ to ).*",
    "measurement": r".*",
}
# NPP is so slow here that one format has a row of its own, which takes the place of the usual one.
STANDS_FOR = {"Median 31, beside NPP": "Median 31, GRAY8"}
# The rows of these operations belong to the queued parts, which have tables of their own.
QUEUED_ROWS = r"Resize |Tensor |Hiding |Drawing \d+ regions"
QUEUED_ROWS += "|Blobs|Motion|Bilateral|Denoising|Levels|Dark and flat|Colour map"
QUEUED_ROWS += "|Bayer|16-bit Bayer|Warp|Align"


def number(time):
    return "" if time is None else f"{time:.1f}" if time < 99.95 else f"{time:.0f}"


def speed(theirs, ours):
    return f"{number(theirs / ours)}x" if theirs and ours else ""


def table(header, rows, words=(0,)):
    """`words` are the columns that do not hold numbers."""
    if not rows:
        return ""

    def line(cells):
        cells = (" ".join(str(cell).split()).replace("|", r"\|") for cell in cells)
        return "|" + "".join(f" {cell} |" if cell else " |" for cell in cells)

    rule = "|" + "".join("---|" if i in words else "--:|" for i in range(len(header)))
    return "\n".join([line(header), rule, *map(line, rows)])


def mark(verdict):
    return (
        f"**{verdict.status}**"
        if verdict.status in (targets.SHORT, targets.FAILED)
        else verdict.status
    )


def devices(rows):
    return "; ".join(dict.fromkeys(row["device"] for row in rows if "device" in row))


def peers_of(results, wanted):
    return [results.cvcuda.get((target.name, SIZES[target.size]), {}) for target in wanted]


def kernel_hardware(results):
    peers = peers_of(results, targets.KERNELS)
    return devices([*results.kernels.values(), *peers, *results.opencv.values()])


def fastest_peer(row):
    return min(filter(None, (row.get("npp"), row.get("cvcuda"))), default=None)


def kernel_targets(results):
    rows = []
    for target, verdict in zip(targets.KERNELS, targets.judge_kernels(results)):
        row, cpu = (
            results.kernel(target.name, target.size),
            results.opencv_time(target.name, target.size),
        )
        times = [number(row.get(key)) for key in ("time", "copy", "npp", "cvcuda")]
        times += [number(cpu), speed(fastest_peer(row), row.get("time"))]
        if any(times):
            rows.append([verdict.label, *times, verdict.target, verdict.reached, mark(verdict)])
    header = ["Operation", "Time", "Copy", "NPP", "CV-CUDA", "OpenCV", "Speed-up"]
    shown = table([*header, "Target", "Reached", "Verdict"], rows, (0, 7, 8, 9))
    return rows and f"Measured on: {kernel_hardware(results)}.\n\n{shown}"


def queued_targets(results, part):
    rows = []
    for target, verdict in zip(targets.QUEUED[part], targets.judge_queued(results, part)):
        if row := results.queued(part, target.name, target.size):
            times = [number(row[key]) for key in ("time", "copy", "npp", "cvcuda")]
            rows.append([verdict.label, *times, verdict.target, verdict.reached, mark(verdict)])
    header = ["Operation", "Time", "Copy", "NPP", "CV-CUDA", "Target", "Reached", "Verdict"]
    hardware = devices([*vars(results)[part].values(), *peers_of(results, targets.QUEUED[part])])
    return rows and f"Measured on: {hardware}.\n\n{table(header, rows, (0, 5, 6, 7))}"


def differences(row):
    if not row.get("largest"):
        return "0%" if "largest" in row else ""
    return f"{100 * row['differing']:.3g}% ({row['largest']})"


def queued_details(results, part):
    """Our row has the differences of NPP's output."""
    rows = []
    for key, row in vars(results)[part].items():
        peer = results.cvcuda.get(key, {})
        ours = [number(row[time]) for time in ("time", "launched", "copy", "npp")]
        theirs = [number(peer.get("time")), differences(peer), peer.get("route", "")]
        rows.append([row["name"], *ours, differences(row), *theirs])
    header = ["Operation", "Time", "Launched", "Copy", "NPP", "Differs", "CV-CUDA", "Differs"]
    return table([*header, "CV-CUDA's calls"], rows, (0, 8))


def pipelines(results, part):
    found = [
        row
        for row in results.pipelines.values()
        if targets.PART_OF_PIPELINE.get(row["case"], "pipelines") == part
    ]
    rows = [[*verdict[:3], mark(verdict)] for verdict in targets.judge_pipelines(found)]
    clips = dict.fromkeys(
        f" The clip is `{row['clip']}`, with {row['bytes_per_frame'] / 1000:.0f} kB per frame."
        for row in found
        if "clip" in row
    )
    caption = f"Measured on: {devices(found) or 'no device'}.{''.join(clips)}"
    return (
        rows
        and f"{caption}\n\n{table(['Pipeline', 'Target', 'Reached', 'Verdict'], rows, range(4))}"
    )


def sizes(results):
    rows = []
    for target in targets.AT_EVERY_SIZE:
        kernels = [results.kernel(target.name, size) for size in SIZES]
        times = [
            *(row.get(key) for key in ("time", "npp") for row in kernels),
            *(results.opencv_time(target.name, size) for size in SIZES),
        ]
        if any(times[0::3] + times[2::3]):
            rows.append([target.label, *map(number, times)])
    header = [f"{who}{size}" for who in ("", "NPP ", "OpenCV ") for size in SIZES]
    return table(["Operation", *header], rows)


def listing(found):
    rows = [
        [
            place[0],
            *(number(row[key]) for key in ("time", "copy", "npp")),
            speed(row["npp"], row["time"]),
        ]
        for place, row in found
    ]
    return table(["Operation", "Time", "Copy", "NPP", "Speed against NPP"], rows)


def grid(found):
    """NPP's time is in brackets. The copy goes along the side on which the format changes."""
    cells = {(place["row"], place["column"]): row for place, row in found}
    names, columns = (list(dict.fromkeys(key[i] for key in cells)) for i in (0, 1))

    def cell(row):
        return row and number(row["time"]) + (f" ({number(row['npp'])})" if row["npp"] else "")

    def copy(i, key):
        return number(statistics.median(row["copy"] for at, row in cells.items() if at[i] == key))

    rows = [[name, *(cell(cells.get((name, column), "")) for column in columns)] for name in names]
    if "GRAY8" in names:
        return table(["", *columns, "Copy"], [[*row, copy(0, row[0])] for row in rows])
    if "GRAY8" in columns:
        rows.insert(0, ["Copy", *(copy(1, column) for column in columns)])
    return table(["", *columns], rows)


def details(results):
    at_4k = {
        STANDS_FOR.get(name, name): row
        for (name, size), row in sorted(
            results.kernels.items(), key=lambda item: item[0][0] in STANDS_FOR
        )
        if size == SIZES["4K"] and name != "cudaftp" and not re.match(QUEUED_ROWS, name)
    }
    for marker, pattern in DETAILS.items():
        places = list(filter(None, (re.fullmatch(pattern, name) for name in at_4k)))
        found = [(place, at_4k.pop(place[0])) for place in places]
        yield marker, (grid if "<row>" in pattern else listing)(found)


def milliseconds(time):
    return "" if time is None else f"{time / 1000:.{3 if time < 10000 else 1}f}"


def profilometry(results):
    header = [
        "cudaftp",
        "GPU, ms",
        "With glints",
        "With planes",
        "With transfers",
        "Our CPU backend, one core",
        "FFTW's transforms, all cores",
        "Largest difference, rad",
        "Pixels with different order or validity",
        "GPU memory, MB",
    ]
    times = "time", "with_glints", "with_planes", "with_transfers", "cpu"
    rows = [
        [
            f"{row['width']}x{row['height']}",
            *(milliseconds(row.get(name)) for name in times),
            milliseconds(results.fftw.get(tuple(row.get("fft_size", ())))),
            f"{row['largest_difference']:.1e}",
            row["other_pixels"],
            row["memory_mb"],
        ]
        for row in results.kernels.values()
        if row["name"] == "cudaftp"
    ]
    return table(header, rows)


def doubles(results):
    some = sorted(((n, name) for name, n in results.doubles.items() if n >= 0.005), reverse=True)
    rows = [[f"`{name}`", f"{count:.2f}"] for count, name in some]
    rest = [f"The other {len(results.doubles) - len(some)}", "0.00"]
    return table(
        ["Kernel", "FP64 instructions for each pixel"], [*rows, rest] if results.doubles else []
    )


def make_all(results):
    """Those for which there are results."""
    made = {
        "targets": kernel_targets(results),
        "pipelines": pipelines(results, "pipelines"),
        "networks": queued_targets(results, "networks"),
        "network-pipelines": pipelines(results, "networks"),
        "cameras": queued_targets(results, "cameras"),
        "camera-pipelines": pipelines(results, "cameras"),
        "inspection": queued_targets(results, "inspection"),
        "inspection-pipelines": pipelines(results, "inspection"),
        "sizes": sizes(results),
        **dict(details(results)),
        "profilometry": profilometry(results),
        "doubles": doubles(results),
        "network-details": queued_details(results, "networks"),
        "camera-details": queued_details(results, "cameras"),
        "inspection-details": queued_details(results, "inspection"),
    }
    return {marker: text for marker, text in made.items() if text}


def as_text(made):
    return "\n\n".join(f"## {marker.capitalize()}\n\n{text}" for marker, text in made.items())
