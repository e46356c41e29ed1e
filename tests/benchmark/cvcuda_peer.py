"""Times CV-CUDA as `check --bench --queued` times our kernels, and prints a line of JSON per row.

A row tries every route to its result, and takes the fastest one whose output is right.

    cvcuda_peer.py [REGEX]
"""

import functools
import itertools
import json
import os
import re
import statistics
import sys
import time
from types import SimpleNamespace

import cv2
import cvcuda
import numpy as np
import torch
from opencv import CALLS, FRAMES, RUNS, counterpart, picture, picture_for, side_of, weights_of
from PIL import Image
from results import SIZES
from targets import AT_EVERY_SIZE

SIDE, PADDING = 640, 114  # Of the tensor.
BARREL = -0.15  # Of the lens, as in tests/check/warps.h.
CYCLES_PER_SECOND = 2.5e9  # No less than the GPU's clock.
LONGEST_RUN = 5000  # In microseconds. Slow operations get fewer calls, and the slowest only one.
LINEAR = cvcuda.Interp.LINEAR

torch.cuda.set_stream(torch.cuda.Stream())
HANDLE = torch.cuda.current_stream().cuda_stream
STREAM = cvcuda.as_stream(HANDLE)


def on_stream(tensor):
    """Unless the interface names the stream, CV-CUDA waits for the whole GPU in every call."""
    interface = {**tensor.__cuda_array_interface__, "version": 3, "stream": HANDLE}
    return SimpleNamespace(tensor=tensor, __cuda_array_interface__=interface)


def wrap(tensor, layout="NHWC"):
    return cvcuda.as_tensor(on_stream(tensor), layout)


def bound(function, *arguments, **options):
    return functools.partial(function, *arguments, **options, stream=STREAM)


def rotation(array):
    return [torch.from_numpy(array[None]).to("cuda", copy=True) for _ in range(FRAMES)]


def microseconds(calls):
    """`calls` has a list for each frame. A spinning kernel runs until Python has queued all."""

    def run(count, hold=0):
        start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        torch.cuda._sleep(int(hold * CYCLES_PER_SECOND))
        begun = time.perf_counter()
        start.record()
        for frame in itertools.islice(turns, count):
            for call in frame:
                call()
        stop.record()
        queueing = time.perf_counter() - begun
        stop.synchronize()
        return 1000 * start.elapsed_time(stop) / count, queueing

    turns = itertools.cycle(calls)
    run(1)
    one, _ = run(1)
    if one > RUNS * LONGEST_RUN:
        return one
    count = max(1, min(int(4 * LONGEST_RUN / one), CALLS))
    hold = 0.005 + 2 * run(count)[1]
    return statistics.median(run(count, hold)[0] for _ in range(RUNS))


def try_route(route, sources, blank, want, full_scale):
    """`route` makes the calls for one source and its output."""
    outputs = rotation(blank)
    taken = microseconds([route(wrap(source), out) for source, out in zip(sources, outputs)])
    errors = np.abs(np.rint(outputs[0][0].cpu().numpy() * (255 / full_scale)) - want)
    if not errors.mean() < 1:
        raise ValueError(f"its output is {errors.mean():.1f} levels off on average")
    return {"time": taken, "differing": float(np.mean(errors > 0)), "largest": int(errors.max())}


def fastest(routes, *job):
    good, tried = [], {}
    for name, route in routes.items():
        try:
            good.append({**try_route(route, *job), "route": name})
            tried[name] = good[-1]["time"]
        except Exception as error:
            tried[name] = repr(error)
    if not good:
        raise RuntimeError(tried)
    return {**min(good, key=lambda row: row["time"]), "tried": tried}


def one(function, *arguments, **options):
    return lambda source, out: [bound(function, wrap(out), source, *arguments, **options)]


def resize_routes(method, size):
    if method == "area":
        return {"resize": one(cvcuda.resize_into, cvcuda.Interp.AREA)}
    if method == "linear":
        fused = cvcuda.resize_crop_convert_reformat_into
        return {
            "resize": one(cvcuda.resize_into, LINEAR),
            "hq_resize": one(cvcuda.hq_resize_into, antialias=False, interpolation=LINEAR),
            "tvresize": one(cvcuda.tvresize_into, LINEAR, False),
            "resize_crop_convert_reformat": one(fused, size, LINEAR, (0, 0)),
        }
    kind = {"bicubic": cvcuda.Interp.CUBIC, "lanczos": cvcuda.Interp.LANCZOS}.get(method, LINEAR)
    return {
        "hq_resize": one(cvcuda.hq_resize_into, antialias=True, interpolation=kind),
        "pillowresize": one(cvcuda.pillowresize_into, cvcuda.Format.RGB8, kind),
        **({} if method == "lanczos" else {"tvresize": one(cvcuda.tvresize_into, kind, True)}),
    }


def with_opencv(kind):
    return lambda frame, size: cv2.resize(frame, size, interpolation=kind)


def with_pillow(kind):
    return lambda frame, size: np.asarray(Image.fromarray(frame).resize(size, kind))


REFERENCES = {
    "linear": with_opencv(cv2.INTER_LINEAR),
    "area": with_opencv(cv2.INTER_AREA),
    "linear-antialias": with_pillow(Image.BILINEAR),
    "bicubic": with_pillow(Image.BICUBIC),
    "lanczos": with_pillow(Image.LANCZOS),
}


@functools.cache
def rgb_frames(width, height):
    frame = picture("natural", 3 * width, height).reshape(height, width, 3)
    return frame, rotation(frame)


def resize(method, size, width, height):
    frame, sources = rgb_frames(width, height)
    want = REFERENCES[method](frame, size)
    return fastest(resize_routes(method, size), sources, np.zeros_like(want), want, 255)


def tensor(rows, width, height):
    """The picture takes so many of the tensor's rows. The padding is there beforehand."""
    frame = picture("natural", width, height * 3 // 2)
    inside = slice((SIDE - rows) // 2, (SIDE + rows) // 2)
    blank = np.full((SIDE, SIDE, 3), PADDING, np.uint8)
    want = blank.copy()
    want[inside] = cv2.resize(cv2.cvtColor(frame, cv2.COLOR_YUV2RGB_NV12), (SIDE, rows))
    large = wrap(torch.zeros((1, height, width, 3), dtype=torch.uint8, device="cuda"))
    small = rotation(blank)[0]

    def to_rgb(source):
        return bound(cvcuda.cvtcolor_into, large, source, cvcuda.ColorConversion.YUV2RGB_NV12)

    def to_floats(source, out, kind):
        fused, size = cvcuda.resize_crop_convert_reformat_into, (SIDE, out.shape[2])
        return bound(fused, wrap(out, "NCHW"), source, size, kind, (0, 0), scale=1 / 255)

    routes = {
        "cvtcolor, resize, resize_crop_convert_reformat": lambda source, out: [
            to_rgb(source),
            bound(cvcuda.resize_into, wrap(small[:, inside]), large, LINEAR),
            to_floats(wrap(small), out, cvcuda.Interp.NEAREST),
        ],
        "cvtcolor, resize_crop_convert_reformat": lambda source, out: [
            to_rgb(source),
            to_floats(large, out[:, :, inside], LINEAR),
        ],
    }
    floats = np.full((3, SIDE, SIDE), PADDING / 255, np.float32)
    return fastest(routes, rotation(frame[..., None]), floats, want.transpose(2, 0, 1), 1)


def bilateral(size, width, height):
    frame = picture("natural", width, height)
    want = cv2.bilateralFilter(frame, size, 25, 3)[..., None]
    settings = size, 25.0, 3.0, cvcuda.Border.REFLECT101
    routes = {
        "bilateral_filter": lambda source, out: [
            bound(cvcuda.bilateral_filter_into, wrap(out), source, *settings)
        ]
    }
    return fastest(routes, rotation(frame[..., None]), np.zeros_like(want), want, 255)


def blobs(fill, width, height):
    """Up to 1024 statistics go to the host, unsorted. It has no 8-connected labels."""
    frame = picture(fill, width, height)
    want = cv2.connectedComponents(frame, connectivity=4)[0] - 1
    sources = [wrap(source) for source in rotation(frame[..., None])]
    black = wrap(torch.zeros(1, dtype=torch.uint8, device="cuda"), "N")
    tried = {}
    for name, order in ("in order", cvcuda.LABEL.SEQUENTIAL), ("fast", cvcuda.LABEL.FAST):
        how = cvcuda.ConnectivityType.CONNECTIVITY_4_2D, order
        room = {"count": True, "stats": True, "max_labels": 2 * want}
        outputs = bound(cvcuda.label, sources[0], *how, **room, bg_label=black)()
        rows = torch.as_tensor(outputs[2].cuda(), device="cuda").view(torch.int32)[0, :1024]
        host = torch.empty(rows.shape, dtype=rows.dtype, pin_memory=True)
        fetch = functools.partial(host.copy_, rows, non_blocking=True)
        calls = [
            [bound(cvcuda.label_into, *outputs, s, *how, bg_label=black), fetch] for s in sources
        ]
        taken = microseconds(calls)
        if torch.as_tensor(outputs[1].cuda(), device="cuda").view(torch.int32).item() == want:
            tried[f"label, {name}"] = taken
    route = min(tried, key=tried.get)
    return {"time": tried[route], "route": route, "tried": tried}


def warp_matrix(kind, width, height):
    """As in tests/check/warps.h."""
    a, b, x, y = 1.19543, 0.10459, width / 2, height / 2
    tilt = [0.01536 / width, 0.01296 / height] if kind == "perspective" else [0, 0]
    return np.array([[a, -b, x - a * x + b * y], [b, a, y - b * x - a * y], [*tilt, 1]])


def warp_map(kind, width, height):
    pixels = np.dstack(np.mgrid[:height, :width][::-1]).astype(float)
    if kind != "lens":
        return cv2.perspectiveTransform(pixels, np.linalg.inv(warp_matrix(kind, width, height)))
    centre = np.array([width, height]) / 2
    squares = np.square(pixels - centre).sum(axis=2, keepdims=True) / np.square(centre).sum()
    return centre + (pixels - centre) * (1 + BARREL * squares)


def warp(kind, channels, width, height):
    """No pixel comes from outside the frame, so any border is right."""
    frame = picture("natural", channels * width, height).reshape(height, width, channels)
    positions = warp_map(kind, width, height).astype(np.float32)
    want = cv2.remap(frame, positions, None, cv2.INTER_LINEAR).reshape(frame.shape)
    table = wrap(torch.from_numpy(positions[None]).to("cuda"))
    matrix = warp_matrix(kind, width, height).astype(np.float32)
    calls = {
        "remap": (cvcuda.remap_into, table, LINEAR, cvcuda.Interp.NEAREST, cvcuda.Remap.ABSOLUTE)
    }
    if kind != "lens":
        calls["warp_perspective"] = cvcuda.warp_perspective_into, matrix, int(LINEAR)
    if kind == "affine":
        calls["warp_affine"] = cvcuda.warp_affine_into, matrix[:2].copy(), int(LINEAR)

    def route(border, function, *arguments):
        key = "border" if function is cvcuda.remap_into else "border_mode"
        options = {key: getattr(cvcuda.Border, border), "border_value": np.zeros(4, np.float32)}
        return lambda source, out: [bound(function, wrap(out), source, *arguments, **options)]

    routes = {
        f"{name}, {border.lower()}": route(border, *call)
        for name, call in calls.items()
        for border in ("CONSTANT", "REPLICATE")
    }
    return fastest(routes, rotation(frame), np.zeros_like(want), want, 255)


def images(tensor, format):
    return cvcuda.as_images([on_stream(tensor.squeeze())], format)


def convolution(side):
    weights = images(torch.from_numpy(weights_of(side)).cuda(), cvcuda.Format.F32)
    anchor = wrap(torch.full((1, 2), -1, dtype=torch.int32, device="cuda"), "NC")

    def route(source, out):
        source = torch.as_tensor(source.cuda(), device="cuda")
        frames = (images(frame, cvcuda.Format.U8) for frame in (out, source))
        return [bound(cvcuda.conv2d_into, *frames, weights, anchor, cvcuda.Border.REPLICATE)]

    return {"conv2d": route}


def separable(name, side, blank, call):
    """call (width, height) gives the function and its arguments for a window of that size."""
    between = wrap(rotation(blank)[0])

    def in_two(source, out):
        (function, *across), (_, *down) = call(side, 1), call(1, side)
        return [
            bound(function, between, source, *across),
            bound(function, wrap(out), between, *down),
        ]

    def in_one(source, out):
        return one(*call(side, side))(source, out)

    return {f"{name}, row and column": in_two, **({name: in_one} if side <= 15 else {})}


def filter_routes(name, blank):
    side, edge = side_of(name), cvcuda.Border.REPLICATE
    sigma = (0.15 * side + 0.35,) * 2
    erode = functools.partial(cvcuda.morphology_into, border=edge)
    return {
        "NV12": lambda: {
            "cvtcolor": one(cvcuda.cvtcolor_into, cvcuda.ColorConversion.YUV2RGB_NV12)
        },
        "Convolution": lambda: convolution(side),
        "Gaussian": lambda: separable(
            "gaussian", side, blank, lambda *size: (cvcuda.gaussian_into, size, sigma, edge)
        ),
        "Box": lambda: separable(
            "averageblur",
            side,
            blank,
            lambda *size: (cvcuda.averageblur_into, size, (-1, -1), edge),
        ),
        "Erosion": lambda: separable(
            "morphology",
            side,
            blank,
            lambda *size: (erode, cvcuda.MorphologyType.ERODE, size, (-1, -1)),
        ),
        "Median": lambda: {"median_blur": one(cvcuda.median_blur_into, (side, side))},
        "Equalise": lambda: {"histogrameq": one(cvcuda.histogrameq_into)},
        "CLAHE": lambda: {"clahe": one(cvcuda.clahe_into, 2.0, (8, 8))},
    }[re.match(r"\w+", name)[0]]()


def filter_frame(name, width, height):
    frame = picture_for(name, width, height)
    want = np.atleast_3d(counterpart(name, [frame])(frame, None))
    blank = np.zeros_like(want)
    return fastest(filter_routes(name, blank), rotation(frame[..., None]), blank, want, 255)


# Its equalising has no luma for RGB, and its CLAHE is for 8 bits.
FILTERS = r"NV12|(Convolution|Gaussian|Box|Erosion|Median) |(Equalise|CLAHE), GRAY8"
ROWS = [
    *(
        (target.name, "4K", functools.partial(filter_frame, target.name))
        for target in AT_EVERY_SIZE
        if re.match(FILTERS, target.name)
    ),
    ("Blobs, discs", "4K", functools.partial(blobs, "discs")),
    ("Blobs, random pixels", "4K", functools.partial(blobs, "extremes")),
    *((f"Bilateral {n}, GRAY8", "4K", functools.partial(bilateral, n)) for n in (5, 9)),
    *(
        (f"Resize to {name}, {method}, RGB", "4K", functools.partial(resize, method, size))
        for name, size in (("half", (1920, 1080)), ("0.356", (1366, 768)))
        for method in REFERENCES
    ),
    ("Tensor 640, stretched, linear, NV12", "1080p", functools.partial(tensor, SIDE)),
    ("Tensor 640, letterbox, linear, NV12", "1080p", functools.partial(tensor, SIDE * 9 // 16)),
    *(
        (f"Warp, {kind}, {format}", "4K", functools.partial(warp, kind, channels))
        for kind in ("affine", "perspective", "lens")
        for format, channels in (("GRAY8", 1), ("RGB", 3))
    ),
]


def main(pattern=""):
    device, failed = f"CV-CUDA {cvcuda.__version__} on {torch.cuda.get_device_name()}", False
    for name, size, measure in ROWS:
        if not re.search(pattern, name):
            continue
        width, height = SIZES[size]
        try:
            row = {"name": name, "width": width, "height": height, **measure(width, height)}
            print(json.dumps({**row, "device": device}), flush=True)
        except Exception as error:
            print(f"{name}: {error!r}", flush=True)
            failed = True
    os._exit(failed)  # No clean-up of the libraries, which a failed kernel may have broken.


if __name__ == "__main__":
    main(*sys.argv[1:])
