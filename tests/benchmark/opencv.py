"""Times OpenCV on the CPU, on the pictures and in the way of tests/check/bench.c."""

import functools
import itertools
import os
import re
import statistics
import time
from pathlib import Path

import cv2
import numpy as np

FRAMES, CALLS, RUNS = 16, 64, 5
SECONDS = 0.3  # For a row. A slower call is timed once.


def picture(fill, width, height):
    rng = np.random.default_rng(1)
    if fill == "flat":
        return np.full((height, width), 128, np.uint8)
    if fill == "noise":
        return rng.integers(0, 256, (height, width), np.uint8)
    if fill == "extremes":
        return np.uint8(255) * rng.integers(0, 2, (height, width), np.uint8)
    y, x = (side.astype(np.int16) for side in np.ogrid[:height, :width])
    if fill == "discs":
        radius = 8 + (x // 92 * 7 + y // 90 * 13) % 32
        return np.uint8(255) * ((x % 92 - 45) ** 2 + (y % 90 - 45) ** 2 <= radius**2)
    shapes = 40 + (x // 7 + y // 5) % 150 + (x // 90 + y // 70) % 2 * 30
    return shapes.astype(np.uint8) + rng.integers(0, 9, (height, width), np.uint8)


def kind_of(name):
    """The fill and the format of a row's frames."""
    fill = next((fill for fill in ("flat", "noise") if name.endswith(fill)), "natural")
    return fill, next((each for each in ("NV12", "GRAY16", "RGB") if each in name), "GRAY8")


@functools.lru_cache(maxsize=1)
def rotation(fill, format, width, height):
    if format == "RGB":
        first = picture(fill, 3 * width, height).reshape(height, width, 3)
    else:
        first = picture(fill, width, height * 3 // 2 if format == "NV12" else height)
    if format == "GRAY16":
        first = first * np.uint16(256) + picture("noise", width, height)
    return [first.copy() for _ in range(FRAMES)]


def picture_for(name, width, height):
    return rotation(*kind_of(name), width, height)[0]


def side_of(name):
    return int(found[1]) if (found := re.search(r" (\d+)\b", name)) else 0


def weights_of(side):
    weights = np.random.default_rng(1).random((side, side), np.float32)
    return weights / weights.sum()


def equalise(frame, out):
    if frame.ndim == 2:
        return cv2.equalizeHist(frame, out)
    colours = cv2.cvtColor(frame, cv2.COLOR_RGB2YCrCb, out)
    cv2.insertChannel(cv2.equalizeHist(cv2.extractChannel(colours, 0)), colours, 0)
    return cv2.cvtColor(colours, cv2.COLOR_YCrCb2RGB, colours)


def measure_statistics(frame, _):
    cv2.meanStdDev(frame)
    cv2.minMaxLoc(frame)
    cv2.calcHist([frame], [0], None, [256], [0, 256])


def ssim(a, b):
    """Wang's, from the core functions: OpenCV has its own only among the contributed modules."""
    a, b = np.float32(a), np.float32(b)
    mean_a, mean_b, squares, product = (
        cv2.GaussianBlur(moment, (11, 11), 1.5)[5:-5, 5:-5]
        for moment in (a, b, a * a + b * b, a * b)
    )
    cross, power = mean_a * mean_b, mean_a * mean_a + mean_b * mean_b
    c1, c2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2
    above = (2 * cross + c1) * (2 * (product - cross) + c2)
    return cv2.mean(above / ((power + c1) * (squares - power + c2)))[0]


def counterpart(name, frames):
    """A function of a frame and of its last output, which it may write into again."""
    side = side_of(name)
    weights, square = weights_of(side), np.ones((side, side), np.uint8)
    clahe = cv2.createCLAHE(2, (8, 8))
    others, template = itertools.cycle(frames[1:] + frames[:1]), frames[0][:64, :64].copy()

    def match(frame, scores):
        scores = cv2.matchTemplate(frame, template, cv2.TM_CCOEFF_NORMED, scores)
        cv2.minMaxLoc(scores)
        return scores

    operations = {
        "NV12 to RGB": lambda frame, out: cv2.cvtColor(frame, cv2.COLOR_YUV2RGB_NV12, out),
        "Convolution": lambda frame, out: cv2.filter2D(frame, -1, weights, out),
        "Gaussian": lambda frame, out: cv2.GaussianBlur(frame, (side, side), 0, out),
        "Box": lambda frame, out: cv2.blur(frame, (side, side), out),
        "Erosion": lambda frame, out: cv2.erode(frame, square, out),
        "Median": lambda frame, out: cv2.medianBlur(frame, side, out),
        "Equalise": equalise,
        "CLAHE": clahe.apply,
        "Statistics": measure_statistics,
        "Integral": cv2.integral,
        "All error measures": lambda frame, _: cv2.PSNR(frame, next(others)),
        "SSIM": lambda frame, _: ssim(frame, next(others)),
        "1000 corners": lambda frame, _: cv2.goodFeaturesToTrack(
            frame, 1000, 0.01, 10, blockSize=side or 3, useHarrisDetector=True, k=0.04
        ),
        "Best match": match,
    }
    (operation,) = (call for start, call in operations.items() if name.startswith(start))
    return operation


def microseconds(operation, frames):
    turns, output = itertools.cycle(frames), None

    def time_calls(calls):
        nonlocal output
        begun = time.perf_counter()
        for frame in itertools.islice(turns, calls):
            output = operation(frame, output)
        return (time.perf_counter() - begun) / calls

    # The first call allocates, which only matters for the fast ones.
    one = time_calls(1)
    if one < SECONDS / 2:
        one = time_calls(1)
    calls = min(int(SECONDS / RUNS / one), CALLS)
    runs = RUNS if calls else int(SECONDS / one) - 1
    times = [time_calls(max(calls, 1)) for _ in range(runs)]
    return 1e6 * statistics.median(times or [one])


def host():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    threads = f"{cv2.getNumThreads()} threads"
    return f"OpenCV {cv2.__version__} with {threads} on {model[1] if model else os.uname().machine}"


def measure(name, width, height):
    frames = rotation(*kind_of(name), width, height)
    taken = microseconds(counterpart(name, frames), frames)
    return {"name": name, "width": width, "height": height, "time": taken, "device": host()}
