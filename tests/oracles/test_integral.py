"""The pictures. The tables are in the meta, which tests/pipelines/test_python.py reads."""

import cv2
import numpy as np
import pytest
from skimage.filters import threshold_sauvola

import frames
from measuring import TIMED, luma
from support import process, process_all


def local_moments(plane, width, height):
    def total(values):
        size = width, height
        return cv2.boxFilter(values, -1, size, normalize=False, borderType=cv2.BORDER_CONSTANT)

    plane = plane.astype(float)
    count, sums = total(np.ones_like(plane)), total(plane)
    return sums / count, np.sqrt(total(plane**2) * count - sums**2) / count


@pytest.mark.parametrize("format", frames.COMMON_FORMATS)
def test_the_mean_equals_opencv_as_a_gray_picture(format):
    picture = frames.noise(format, 37, 51)
    mean, _ = local_moments(luma(format, picture), 15, 15)
    want = frames.as_gray(format, np.floor(mean + 0.5), picture)
    frames.assert_within(process("cudaintegral output=mean", format, picture), want, 0)


@pytest.mark.parametrize("width, height", [(1, 1), (15, 3), (4, 10), (1, 31), (201, 201)])
@pytest.mark.parametrize("format, low", [("GRAY8", 0), ("GRAY16_LE", 0), ("GRAY16_LE", 65530)])
def test_the_deviation_equals_opencv(format, low, width, height):
    picture = frames.noise(format, 37, 51, low=low)
    element = f"cudaintegral output=stddev size={width} window-height={height} squared=false"
    _, stddev = local_moments(picture[0] - low, width, height)
    frames.assert_within(process(element, format, picture), [stddev], 0.51)


@pytest.mark.parametrize("depth, k", [(8, 0.2), (12, 0.03), (16, -0.02)])
def test_the_threshold_equals_scikit_image(depth, k):
    format, full = "GRAY8" if depth == 8 else "GRAY16_LE", (1 << depth) - 1
    plane = frames.scene(75, 99, full=full)
    element = f"cudaintegral size=21 k={k} bit-depth={depth} output="
    (level,) = process(element + "threshold-level", format, [plane])
    (binary,) = process(element + "threshold", format, [plane])

    # scikit-image reflects the picture where we cut the window.
    inner = np.s_[10:-10, 10:-10]
    want = threshold_sauvola(plane, 21, k, full / 2)[inner]
    frames.assert_within([level[inner]], [want], 0.51)
    decided = abs(plane[inner] - want) > 0.01
    assert (binary[inner] == np.where(plane[inner] > want, full, 0))[decided].all()
    assert set(np.unique(binary[inner])) == {0, full}


def test_a_region_is_the_whole_picture_on_frames_that_are_measured_or_not(backend):
    pictures = [frames.noise("RGBA", 75, 99, seed) for seed in range(3)]
    element = f"{TIMED} ! cudaintegral output=mean size=9 roi=11,7,40,30 interval=80000000"
    part = np.s_[7:37, 11:51]
    for got, picture in zip(process_all(element, "RGBA", pictures, backend=backend), pictures):
        mean, _ = local_moments(luma("RGBA", picture)[part], 9, 9)
        for plane in picture[:3]:
            plane[part] = np.floor(mean + 0.5)
        frames.assert_within(got, picture, 0)
