"""Raw frames in GStreamer's default layouts, as lists of components: Y U V or R G B A."""

from typing import NamedTuple

import numpy as np


class Format(NamedTuple):
    components: list  # Of each: the plane, and in samples the first position and the step.
    halved: tuple = (0, 0)  # Whether chroma is, across and down.
    depth: int = 8
    shift: int = 0


def packed(*offsets, step):
    return [(0, offset, step) for offset in offsets]


PLANAR = [(0, 0, 1), (1, 0, 1), (2, 0, 1)]
GBR = [(2, 0, 1), (0, 0, 1), (1, 0, 1)]
SEMI_PLANAR = [(0, 0, 1), (1, 0, 2), (1, 1, 2)]
YUV = {
    "NV12": Format(SEMI_PLANAR, (1, 1)),
    "P010_10LE": Format(SEMI_PLANAR, (1, 1), 10, 6),
    "P016_LE": Format(SEMI_PLANAR, (1, 1), 16),
    "I420": Format(PLANAR, (1, 1)),
    "I420_10LE": Format(PLANAR, (1, 1), 10),
    "Y42B": Format(PLANAR, (1, 0)),
    "Y444": Format(PLANAR),
    "P012_LE": Format(SEMI_PLANAR, (1, 1), 12, 4),
    "I420_12LE": Format(PLANAR, (1, 1), 12),
    "I422_10LE": Format(PLANAR, (1, 0), 10),
    "I422_12LE": Format(PLANAR, (1, 0), 12),
    "Y444_10LE": Format(PLANAR, depth=10),
    "Y444_12LE": Format(PLANAR, depth=12),
    "Y444_16LE": Format(PLANAR, depth=16),
    "YUY2": Format([(0, 0, 2), *packed(1, 3, step=4)], (1, 0)),
    "UYVY": Format([(0, 1, 2), *packed(0, 2, step=4)], (1, 0)),
}
RGB = {
    "RGB": Format(packed(0, 1, 2, step=3)),
    "BGR": Format(packed(2, 1, 0, step=3)),
    "RGBA": Format(packed(0, 1, 2, 3, step=4)),
    "BGRA": Format(packed(2, 1, 0, 3, step=4)),
    "RGBx": Format(packed(0, 1, 2, 3, step=4)),
    "BGRx": Format(packed(2, 1, 0, 3, step=4)),
    "RGBP": Format(PLANAR),
    "GBR": Format(GBR),
    "GBR_10LE": Format(GBR, depth=10),
    "GBR_12LE": Format(GBR, depth=12),
    "RGBA64_LE": Format(packed(0, 1, 2, 3, step=4), depth=16),
}
GRAY = {"GRAY8": Format([(0, 0, 1)]), "GRAY16_LE": Format([(0, 0, 1)], depth=16)}
FORMATS = {**YUV, **RGB, **GRAY}
COMMON_FORMATS = [format for format in FORMATS if format not in ("YUY2", "UYVY")]


def full_scale(format):
    return (1 << FORMATS[format].depth) - 1


def each_color(filter, picture):
    """Filters every component but alpha."""
    return [filter(plane) for plane in picture[:3]] + list(picture[3:])


def sample_type(format):
    return np.dtype("u1" if FORMATS[format].depth == 8 else "<u2")


def shapes(format, height, width):
    across, down = FORMATS[format].halved
    chroma = ((height + down) >> down, (width + across) >> across)
    return [(height, width)] + [chroma] * (len(FORMATS[format].components) - 1)


def layout(format, height, width):
    """The frame's size, and for each component the shape, offset and strides of its samples."""
    size = sample_type(format).itemsize
    components = list(zip(FORMATS[format].components, shapes(format, height, width)))
    end, planes, views = 0, {}, []
    for (plane, _, step), shape in sorted(components, key=lambda each: each[0][0]):
        if plane not in planes:
            pitch = (shape[1] * step * size + 3) // 4 * 4
            planes[plane] = end, pitch
            even = format.startswith("I422") or (plane == 0 and FORMATS[format].halved[1])
            end += pitch * (shape[0] + (height % 2 if even else 0))
    for (plane, first, step), shape in components:
        start, pitch = planes[plane]
        views.append((shape, start + first * size, (pitch, step * size)))
    return end, views


def pack(format, picture):
    size, views = layout(format, *picture[0].shape)
    data = bytearray(size)
    for component, (shape, offset, strides) in zip(picture, views):
        view = np.ndarray(shape, sample_type(format), data, offset, strides)
        view[:] = component << FORMATS[format].shift
    return bytes(data)


def unpack(format, height, width, data):
    size, views = layout(format, height, width)
    assert len(data) % size == 0
    return [
        [
            np.ndarray(shape, sample_type(format), data, start + offset, strides)
            >> FORMATS[format].shift
            for shape, offset, strides in views
        ]
        for start in range(0, len(data), size)
    ]


def noise(format, height, width, seed=0, low=0, high=None):
    random = np.random.default_rng(seed)
    high = high or 1 << FORMATS[format].depth
    return [
        random.integers(low, high, shape).astype(sample_type(format))
        for shape in shapes(format, height, width)
    ]


def scene(height, width, seed=0, full=255):
    """A dim plane with slopes, an edge and noise, whose tiles have different histograms."""
    y, x = np.mgrid[:height, :width]
    level = 0.35 + 0.15 * np.sin(x / 23) * np.cos(y / 17) + 0.2 * (2 * x > width + y / 3)
    level = level + np.random.default_rng(seed).normal(0, 0.015, level.shape)
    return np.rint(level * full).astype("u1" if full == 255 else "<u2")


def flat(format, height, width, values):
    return [
        np.full(shape, value, sample_type(format))
        for shape, value in zip(shapes(format, height, width), values)
    ]


def assert_within(got, want, tolerance):
    """Compares two pictures."""
    assert [plane.shape for plane in got] == [plane.shape for plane in want]
    errors = [np.abs(a.astype(float) - b).max() for a, b in zip(got, want)]
    assert max(errors) <= tolerance, errors


def as_gray(format, levels, picture):
    """A gray picture with the alpha of another."""
    if format in RGB:
        return [levels] * 3 + picture[3:]
    return [levels, *flat(format, *levels.shape, [1 << FORMATS[format].depth - 1] * 3)[1:]]


def black_and_white(depth, limited):
    return (16 << depth - 8, 235 << depth - 8) if limited else (0, (1 << depth) - 1)


def followed_chroma(format, picture, luma, limited, corner=(0, 0)):
    """U and V for a new luma, in float64. The picture starts at that x and y of its frame."""
    depth, halved = FORMATS[format].depth, FORMATS[format].halved
    black, middle = black_and_white(depth, limited)[0], 1 << depth - 1
    rows, columns = (
        (np.arange(size) + (start & half)) >> half
        for size, start, half in zip(luma.shape, corner[::-1], halved[::-1])
    )
    before, after = np.zeros((2, *picture[1].shape))
    np.add.at(before, np.ix_(rows, columns), picture[0] - float(black))
    np.add.at(after, np.ix_(rows, columns), luma - float(black))
    chroma = np.array(picture[1:], float) - middle
    need = np.abs(chroma).max(axis=0)
    room = np.maximum(112 << depth - 8 if limited else middle - 1, need)
    gain = np.divide(np.maximum(after, 0), before, out=np.ones_like(before), where=before > 0)
    return list(middle + chroma * np.minimum(gain, room / np.maximum(need, 1e-9)))
