"""The speeds that the project aims for, and whether a result has reached them."""

from typing import NamedTuple

from results import release

MET, SHORT, FAILED, UNJUDGED = "met", "short", "failed", "not judged"


class Target(NamedTuple):
    label: str
    name: str  # Of the row that `check --bench` prints.
    npp: float | None = None  # At least this many times NPP's speed.
    copies: float | None = None  # At most this many times a copy's time.
    microseconds: float | None = None
    size: str = "4K"
    cvcuda: float | None = None  # At least this many times CV-CUDA's speed.


def filters(kind, limit, sizes, shape=""):
    return [Target(f"{kind} {n}", f"{kind} {n}{shape}, GRAY8", **{limit: sizes[n]}) for n in sizes]


KERNELS = [
    Target("NV12 to RGB", "NV12 to RGB", npp=3, copies=1.3),
    *filters("Convolution", "npp", {3: 1.5, 5: 1.5}),
    *filters("Convolution", "copies", {7: 2.2, 15: 5, 31: 12}),
    *filters("Gaussian", "npp", {5: 2}),
    *filters("Gaussian", "copies", {15: 2, 31: 2.5, 63: 4}),
    *filters("Box", "copies", {63: 5, 255: 5}),
    *filters("Erosion", "copies", {31: 4, 127: 4}, ", square"),
    *filters("Median", "npp", {3: 6, 5: 6, 7: 8, 15: 25}),
    Target("Median 31", "Median 31, beside NPP", npp=300),
    *(
        Target(mode + fill, f"{mode}, GRAY8{fill}", copies=copies)
        for mode, copies in (("Equalise", 3), ("CLAHE", 5))
        for fill in ("", ", flat", ", noise")
    ),
    Target("Equalise, RGB", "Equalise, RGB", copies=2.3),
    Target("CLAHE, GRAY16", "CLAHE, GRAY16", copies=6),
    Target("Statistics with histogram", "Statistics with histogram", npp=5),
    Target("Integral", "Integral", npp=6),
    Target("All error measures", "All error measures (NPP: PSNR alone)", npp=1),
    Target("SSIM", "SSIM", copies=16),
    Target("1000 corners, block 3", "1000 corners", npp=1),
    Target("1000 corners, block 5", "1000 corners, block 5", npp=1),
    Target("Best match of 64x64", "Best match of 64x64", npp=2, size="1080p"),
    Target("cudaftp", "cudaftp", microseconds=800, size="1080p"),
]
# cudaftp has sizes of its own.
AT_EVERY_SIZE = [target for target in KERNELS if target.name != "cudaftp"]


def halving(methods, **limits):
    return [Target(f"RGB to 1080p, {m}", f"Resize to half, {m}, RGB", **limits) for m in methods]


def at_1080p(label, name, **limits):
    return Target(label, f"{name}, NV12", size="1080p", **limits)


NETWORKS = [
    *(
        at_1080p(f"640x640 tensor, {fit}", f"Tensor 640, {fit}, linear", npp=6, cvcuda=2)
        for fit in ("stretched", "letterbox")
    ),
    at_1080p("64 regions to 224x224", "Tensor of 64 regions, 224, linear", copies=1.5),
    *halving(("linear", "area"), npp=1, cvcuda=1),
    *halving(("linear-antialias", "bicubic", "lanczos"), cvcuda=2),
    *(
        at_1080p(name, name, copies=2.5)
        for name in (
            *(f"Hiding 16 regions, {method}" for method in ("pixelate", "blur", "fill")),
            "Drawing 16 regions",
        )
    ),
]

CAMERAS = [
    Target("1,008 blobs, to the list", "Blobs, discs", cvcuda=8),
    Target("Blobs of random pixels", "Blobs, random pixels", cvcuda=1),
    at_1080p("Motion, to the boxes", "Motion", microseconds=60),
    *(Target(f"Bilateral {n}", f"Bilateral {n}, GRAY8", npp=2, cvcuda=2) for n in (5, 9)),
    Target("Denoising NV12, temporal alone", "Denoising, temporal, NV12", copies=4),
    Target("Denoising NV12", "Denoising, NV12", copies=15),
    *(
        Target(f"Levels, {f}", f"Levels, {f}", copies=1.3)
        for f in ("GRAY8", "GRAY16", "NV12", "RGB")
    ),
]
INSPECTION = [
    Target("Bayer to RGB, bilinear", "Bayer to RGB, bilinear", copies=1.25),
    Target("Bayer to RGB, directional", "Bayer to RGB, directional", copies=5),
    *(
        Target(name, name, npp=speed, cvcuda=speed)
        for kind, speed in (("affine", 1.2), ("perspective", 1.5), ("lens", 1.5))
        for name in (f"Warp, {kind}, GRAY8", f"Warp, {kind}, RGB")
    ),
    at_1080p("Aligning NV12, search and warp", "Align, rigid", microseconds=500),
]
# The parts that are timed without launching, as CV-CUDA is.
QUEUED = {"networks": NETWORKS, "cameras": CAMERAS, "inspection": INSPECTION}


class Verdict(NamedTuple):
    label: str
    target: str
    reached: str
    status: str


def title(target):
    return target.label if target.size == "4K" else f"{target.label}, {target.size}"


def judge_kernel(target, row):
    """A row that lacks its peer is not judged, unless it is short of another limit."""
    aims, reached, held = [], [], []

    def limit(aim, value, text, holds):
        aims.append(aim)
        held.append(holds(value) if value else None)
        reached.extend([text.format(value)] if value else [])

    def against(peer, theirs, least):
        limit(f"{least}x {peer}", theirs and theirs / time, "{:.2f}x " + peer, lambda v: v >= least)

    time, copy = row.get("time"), row.get("copy")
    if target.npp:
        against("NPP", row.get("npp"), target.npp)
    if target.cvcuda:
        against("CV-CUDA", row.get("cvcuda"), target.cvcuda)
    if most := target.copies:
        limit(f"{most} copies", copy and time / copy, "{:.2f} copies", lambda v: v <= most)
    if longest := target.microseconds:
        limit(f"{longest} µs", time, "{:.0f} µs", lambda v: v <= longest)
    status = SHORT if False in held else UNJUDGED if None in held else MET
    return Verdict(title(target), "; ".join(aims), "; ".join(reached), status)


# Each of these gives the figures in words, and whether they meet the target, if it applies.


def share(row, baseline, least):
    part = row["rate"] / row["baseline"]
    words = f"{row['rate']:.0f} frames/s, {part:.1%} of {row['baseline']:.0f} {baseline}"
    return words, part >= least


def streams(row, least=0.95):
    words, met = share(row, "decoding alone", least)
    return (words, met) if row["streams"] == 16 else (f"{row['streams']} streams: {words}", None)


def batches(row):
    return streams(row, 0.8) if row["baseline"] else (f"{row['rate']:.0f} frames/s", None)


def watching(row):
    words, met = streams(row)
    return f"{words}; {row['chain_mb']:.0f} MB each", met and row["chain_mb"] <= 100


def inspection(row):
    words = f"{row['rate']:.0f} parts/s; {row['chain_mb']:.0f} MB"
    return words, row["rate"] >= 500 and row["chain_mb"] <= 400


def device_frames(row):
    words = f"{row['rate']:.0f} frames/s; the source alone gives {row['baseline']:.0f}"
    return words, row["rate"] >= 20000 if release(row) >= (1, 28) else None


def round_trip(row):
    return share(row, "for the copies", 0.7)


def conversion(row):
    words, peer = f"{row['rate']:.0f} frames/s", row["baseline"]
    if not peer:
        return f"{words}; no `cudaconvert` loads", None
    return f"{words}, {row['rate'] / peer:.2f}x the {peer:.0f} of `cudaconvert`", row["rate"] > peer


def memory(row):
    growth = row["late_mb"] - row["early_mb"]
    words = f"{row['chain_mb']:.0f} MB; {growth:+.1f} MB after {row['frames']} frames"
    met = row["chain_mb"] <= 100 and growth <= 0
    return words, None if met and row["frames"] < 100000 else met


def host_cores(row):
    added = row["cores"] - row["baseline"]
    words = f"{added:.2f} cores more than the {row['baseline']:.2f} of decoding alone"
    if row["streams"] != 64:
        return f"{row['streams']} cameras: {words}", None
    return words, added <= 0.2 if release(row) >= (1, 28) else None


def latency(row):
    words = (
        f"{row['late']} of {row['frames']} frames late, and {row['baseline']} with decoding alone;"
        f" from decoder to sink, median {row['median_us']} µs,"
        f" 99th percentile {row['percentile_99_us']} µs"
    )
    if (row["streams"], row["seconds"]) != (140, 60):
        return f"{row['streams']} cameras for {row['seconds']:g} s: {words}", None
    return words, row["late"] <= row["baseline"]


PIPELINES = {
    "streams": ("16 decoded 1080p streams", "95% of decoding alone", 1920, streams),
    "device-frames": ("1080p device frames", "20000 frames/s on 1.28", 1920, device_frames),
    "host-cores": ("Host cores for 64 cameras", "0.2 more on 1.28", 1920, host_cores),
    "latency": ("140 cameras for a minute", "No more late than decoding alone", 1920, latency),
    "round-trip": ("4K from the host and back", "70% of bare copies", 3840, round_trip),
    "conversion": ("4K device frames to RGB", "Ahead of `cudaconvert`", 3840, conversion),
    "memory": ("Device memory of a 1080p chain", "100 MB, and flat", 1920, memory),
    "tensors": ("16 decoded 1080p streams to tensors", "95% of decoding alone", 1920, streams),
    "batches": ("The same as stacked batches in Python", "80% of decoding alone", 1920, batches),
    "watching": (
        "16 decoded 1080p streams, denoised, with motion drawn",
        "95% of decoding alone; 100 MB each",
        1920,
        watching,
    ),
    "inspection": ("The inspection line, 2448x2048", "500 parts/s; 400 MB", 2448, inspection),
}
PART_OF_PIPELINE = {
    "tensors": "networks",
    "batches": "networks",
    "watching": "cameras",
    "inspection": "inspection",
}


def departures(row):
    """How a pipeline differs from the one that its target is for."""
    width = PIPELINES[row["case"]][2]
    return [
        *([f"the chain `{row['chain']}`"] if "chain" in row else []),
        *(["the CPU"] if row.get("backend") == "cpu" else []),
        *([f"{row['width']}x{row['height']}"] if row.get("width", width) != width else []),
    ]


def judge_pipeline(row):
    label, target, _, judge = PIPELINES[row["case"]]
    label = f"{label}, GStreamer {row['gstreamer']}"
    if "error" in row:
        return Verdict(label, target, row["error"], FAILED)
    words, met = judge(row)
    if other := departures(row):
        words, met = f"With {', '.join(other)}: {words}", None
    return Verdict(label, target, words, {True: MET, False: SHORT, None: UNJUDGED}[met])


def judge_kernels(results):
    return [judge_kernel(target, results.kernel(target.name, target.size)) for target in KERNELS]


def judge_queued(results, part):
    return [judge_kernel(each, results.queued(part, each.name, each.size)) for each in QUEUED[part]]


def judge_pipelines(rows):
    rows = sorted(rows, key=release, reverse=True)
    return [judge_pipeline(row) for case in PIPELINES for row in rows if row["case"] == case]
