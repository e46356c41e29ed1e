"""What the tests of measuring elements share."""

import tempfile
from pathlib import Path

import cv2
import numpy as np

import frames
from support import feed, read_results

# Gives fed frames timestamps, 40 ms apart. The queue keeps the parser from reading the file itself.
TIMED = "queue ! rawvideoparse use-sink-caps=true"


def luma(format, picture):
    if format not in frames.RGB:
        return picture[0]
    red, green, blue = (component.astype(int) for component in picture[:3])
    return ((299 * red + 587 * green + 114 * blue + 500) // 1000).astype(picture[0].dtype)


def texture(height, width, seed=0, full=255, sigma=2):
    """Smooth blobs over most of the scale, whose scores do not tie."""
    noise = cv2.GaussianBlur(np.random.default_rng(seed).random((height, width)), (0, 0), sigma)
    scaled = cv2.normalize(noise, None, 0.1 * full, 0.9 * full, cv2.NORM_MINMAX)
    return np.rint(scaled).astype("u1" if full == 255 else "<u2")


def textured(format, height, width, seed=0):
    full = (1 << frames.FORMATS[format].depth) - 1
    shapes = frames.shapes(format, height, width)
    return [texture(*shape, seed + i, full) for i, shape in enumerate(shapes)]


def measure_series(elements, format, pictures, tags="", backend="cpu"):
    """For each element of one pipeline, its results."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, str(i)) for i in range(len(elements))]
        stages = [f"{e} backend={backend} location={path}" for e, path in zip(elements, paths)]
        feed(" ! ".join([*stages, "fakesink"]), format, pictures, tags)
        return [read_results(path) for path in paths]


def measure_all(element, *arguments, **options):
    return measure_series([element], *arguments, **options)[0]


def positions(result):
    assert len(result["x"]) == len(result["y"]) == len(result["score"]) == result["count"]
    return list(zip(result["x"], result["y"]))
