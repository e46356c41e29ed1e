"""cudacompare's adapt property against NumPy."""

import numpy as np
import pytest

import frames
from support import launch, read_results

HEIGHT, WIDTH = 24, 40
LIMITED, FULL = "bt709", "1:3:5:1"
CASES = [  # The frame, the reference, and properties.
    (("I420", LIMITED), ("NV12", LIMITED), "adapt=format"),
    (("NV12", LIMITED), ("P010_10LE", LIMITED), "adapt=format"),
    (("P010_10LE", FULL), ("I420", FULL), "adapt=format"),
    (("I420_10LE", LIMITED), ("P010_10LE", FULL), "adapt=format"),
    (("NV12", LIMITED), ("I422_10LE", LIMITED), "adapt=format"),
    (("Y444", LIMITED), ("P012_LE", LIMITED), "adapt=format roi=3,5,20,14"),
    (("NV12", FULL), ("NV12", LIMITED), "adapt=range"),
    (("I420", LIMITED), ("P010_10LE", FULL), "adapt=format+range"),
]


def zero_and_span(component, colorimetry, depth):
    unit = 1 << depth - 8
    if colorimetry == FULL:
        return 128 * unit if component else 0, (1 << depth) - 1
    return (128 * unit, 224 * unit) if component else (16 * unit, 219 * unit)


def adapted(picture, format, colorimetry, target, depth, shapes):
    own = frames.FORMATS[format].depth
    for c, (plane, shape) in enumerate(zip(picture, shapes)):
        plane = plane.astype(int)
        if colorimetry != target:
            zero, span = zero_and_span(c, colorimetry, own)
            new_zero, new_span = zero_and_span(c, target, depth)
            plane = np.floor((plane - zero) * new_span / span + new_zero + 0.5)
            plane = plane.clip(0, (1 << depth) - 1)
        else:
            plane = plane << depth - own | (plane >> 2 * own - depth) * (target == FULL and c == 0)
        yield np.kron(plane, np.ones(np.array(shape) // plane.shape))


def test_inputs_of_two_formats_are_compared_in_one(backend, tmp_path):
    pipeline, wanted = "", []
    for i, (*sides, properties) in enumerate(CASES):
        pipeline += f" cudacompare name=c{i} backend={backend} {properties} location={i} ! fakesink"
        pictures = [frames.noise(side[0], HEIGHT, WIDTH, seed) for seed, side in enumerate(sides)]
        for pad, (format, colorimetry), picture in zip(("sink", "reference"), sides, pictures):
            (tmp_path / f"{pad}{i}").write_bytes(frames.pack(format, picture))
            pipeline += (
                f" filesrc location={pad}{i} blocksize=99999 ! video/x-raw,format={format},"
                f"width={WIDTH},height={HEIGHT},framerate=1/1,colorimetry={colorimetry}"
                f" ! c{i}.{pad}"
            )
        depth = max(frames.FORMATS[format].depth for format, _ in sides)
        shapes = np.max([[plane.shape for plane in picture] for picture in pictures], axis=0)
        target = sides[1][1]
        a, b = (
            adapted(
                picture, format, own if "range" in properties else target, target, depth, shapes
            )
            for picture, (format, own) in zip(pictures, sides)
        )
        area = np.s_[5:19, 3:23] if "roi" in properties else np.s_[:]
        squares = [((x - y)[area] ** 2).ravel() for x, y in zip(a, b)]
        combined = 10 * np.log10(((1 << depth) - 1) ** 2 / np.concatenate(squares).mean())
        wanted.append([*map(np.mean, squares), combined])

    launch(pipeline, cwd=tmp_path)
    for i, case in enumerate(CASES):
        (result,) = read_results(tmp_path / str(i))
        found = [result[field] for field in ("y-mse", "u-mse", "v-mse", "combined-psnr")]
        assert found == pytest.approx(wanted[i], rel=1e-9), case
