import itertools

import cv2
import numpy as np
import pytest
import scipy.ndimage
import skimage.filters

import frames
from support import process, process_each

SHAPES = ["square", "cross", "disc"]


def footprint(shape, size):
    y, x = np.ogrid[-(size // 2) : size // 2 + 1, -(size // 2) : size // 2 + 1]
    if shape == "disc":
        return x * x + y * y <= (size // 2) ** 2
    return (x * y == 0) | (shape == "square")


def rank_filter(plane, size, shape="square", percentile=50):
    window = footprint(shape, size)
    return scipy.ndimage.percentile_filter(plane, percentile, footprint=window, mode="nearest")


def assert_equals_scipy(settings, format, picture, backend="cpu"):
    elements = ["cudamedian size={} shape={} percentile={}".format(*each) for each in settings]
    for setting, got in zip(settings, process_each(elements, format, picture, backend=backend)):
        want = frames.each_color(lambda plane, each=setting: rank_filter(plane, *each), picture)
        frames.assert_within(got, want, 0)


@pytest.mark.parametrize("format", frames.COMMON_FORMATS)
def test_equals_opencv(format):
    picture = frames.noise(format, 67, 101)
    # OpenCV stops at 5 for 16-bit samples.
    sizes = [3, 5] + [7, 9, 31, 127] * (frames.full_scale(format) == 255)
    elements = [f"cudamedian size={size}" for size in sizes]
    for size, got in zip(sizes, process_each(elements, format, picture)):
        want = frames.each_color(lambda plane, size=size: cv2.medianBlur(plane, size), picture)
        frames.assert_within(got, want, 0)


@pytest.mark.parametrize("format", ["NV12", "P010_10LE", "GRAY16_LE", "BGRA"])
def test_every_shape_and_percentile_equals_scipy(format):
    settings = itertools.product([3, 5, 11], SHAPES, [0, 12.5, 50, 80, 99.9, 100])
    assert_equals_scipy(list(settings), format, frames.noise(format, 31, 45))


def test_the_properties_reach_both_backends(backend):
    settings = [(5, "square", 50), (9, "cross", 30), (15, "disc", 0), (17, "square", 50)]
    assert_equals_scipy(settings, "P010_10LE", frames.noise("P010_10LE", 50, 70), backend)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_largest_window_equals_a_sort(shape):
    (plane,) = frames.noise("GRAY16_LE", 20, 140)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(plane, 63, "edge"), (127, 127))
    want = [np.median(row[:, footprint(shape, 127)], axis=1) for row in windows]
    got = process(f"cudamedian size=127 shape={shape}", "GRAY16_LE", [plane])
    frames.assert_within(got, [np.array(want)], 0)


def test_the_ends_are_opencvs_erosion_and_dilation():
    (plane,) = frames.noise("GRAY8", 40, 50)
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (9, 9))
    elements = [f"cudamedian size=9 shape=cross percentile={end}" for end in (0, 100)]
    got = sum(process_each(elements, "GRAY8", [plane]), [])
    frames.assert_within(got, [cv2.erode(plane, cross), cv2.dilate(plane, cross)], 0)


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (2, 3)])
def test_frames_smaller_than_the_window_equal_scipy(shape):
    settings = [(3, "square", 50), (7, "disc", 50), (21, "cross", 0)]
    assert_equals_scipy(settings, "NV12", frames.noise("NV12", *shape))


def test_random_128x128_equals_scikit_image(backend):
    picture, sizes = frames.noise("GRAY8", 128, 128), range(3, 17, 2)
    elements = [f"cudamedian size={size}" for size in sizes]
    want = [skimage.filters.median(picture[0], np.ones((size, size))) for size in sizes]
    frames.assert_within(
        sum(process_each(elements, "GRAY8", picture, backend=backend), []), want, 0
    )


def test_bits_above_the_depth_saturate():
    (plane,) = frames.noise("GRAY16_LE", 20, 30, high=8000)
    got = process("cudamedian bit-depth=12", "GRAY16_LE", [plane])
    frames.assert_within(got, [cv2.medianBlur(np.minimum(plane, 4095), 3)], 0)


def test_black_stays_black(backend):
    black = frames.flat("GRAY8", 128, 128, [0])
    frames.assert_within(process("cudamedian size=7", "GRAY8", black, backend=backend), black, 0)


def test_chroma_can_be_kept():
    y, u, v = frames.noise("NV12", 30, 40)
    got = process("cudamedian chroma=keep", "NV12", [y, u, v])
    frames.assert_within(got, [cv2.medianBlur(y, 3), u, v], 0)


def test_planar_rgb_has_no_chroma_to_keep():
    picture = frames.noise("RGBP", 30, 40)
    got = process("cudamedian chroma=keep", "RGBP", picture)
    frames.assert_within(got, [cv2.medianBlur(plane, 3) for plane in picture], 0)


@pytest.mark.parametrize(
    "roi, luma, chroma",
    [
        ("5,3,20,10", np.s_[3:13, 5:25], np.s_[1:7, 2:13]),
        ("-4, 21, 10, 1000", np.s_[21:, :6], np.s_[10:, :3]),
    ],
)
def test_a_region_is_treated_as_the_whole_picture(roi, luma, chroma):
    picture = frames.noise("NV12", 31, 41)
    want = [plane.copy() for plane in picture]
    for plane, region in zip(want, (luma, chroma, chroma)):
        plane[region] = cv2.medianBlur(plane[region].copy(), 5)
    frames.assert_within(process(f"cudamedian size=5 'roi={roi}'", "NV12", picture), want, 0)
