import cv2
import numpy as np
import pytest
import scipy.ndimage
import skimage.filters

import frames
from support import process


@pytest.mark.parametrize("size", [3, 5, 7])
@pytest.mark.parametrize("format", frames.FILTER_FORMATS)
def test_equals_opencv(format, size):
    picture = frames.noise(format, 67, 101)
    got = process(f"cudamedian size={size}", format, picture)
    frames.assert_within(got, [cv2.medianBlur(plane, size) for plane in picture], 0)


@pytest.mark.parametrize("size", [3, 5, 7])
@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (2, 3)])
def test_frames_smaller_than_the_window_equal_scipy(shape, size):
    picture = frames.noise("NV12", *shape)
    want = [scipy.ndimage.median_filter(plane, size, mode="nearest") for plane in picture]
    frames.assert_within(process(f"cudamedian size={size}", "NV12", picture), want, 0)


@pytest.mark.parametrize("size", [3, 5, 7])
def test_random_128x128_equals_scikit_image(backend, size):
    picture = frames.noise("GRAY8", 128, 128)
    got = process(f"cudamedian size={size}", "GRAY8", picture, backend=backend)
    frames.assert_within(got, [skimage.filters.median(picture[0], np.ones((size, size)))], 0)


def test_black_stays_black(backend):
    black = frames.flat("GRAY8", 128, 128, [0])
    frames.assert_within(process("cudamedian size=7", "GRAY8", black, backend=backend), black, 0)


def test_chroma_can_be_kept():
    y, u, v = frames.noise("NV12", 30, 40)
    got = process("cudamedian chroma=keep", "NV12", [y, u, v])
    frames.assert_within(got, [cv2.medianBlur(y, 3), u, v], 0)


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
