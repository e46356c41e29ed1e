import cv2
import numpy as np
import pytest
import skimage.exposure

import frames
from support import process, process_all

FULL = "colorimetry=1:4:0:0"


def varied_planes(height, width):
    two_levels = np.where(frames.noise("GRAY8", height, width)[0] > 250, 200, 3).astype("u1")
    return [
        frames.scene(height, width),
        *frames.noise("GRAY8", height, width),
        *frames.flat("GRAY8", height, width, [77]),
        two_levels,
    ]


def assert_equals_opencv(element, opencv, shape, backend="cpu"):
    planes = varied_planes(*shape)
    results = process_all(element, "GRAY8", [[plane] for plane in planes], backend=backend)
    frames.assert_within([got for (got,) in results], [opencv(plane) for plane in planes], 0)


@pytest.mark.parametrize("shape", [(1, 1), (3, 5), (97, 131), (1080, 1920)])
def test_global_equals_opencv(shape):
    assert_equals_opencv("cudahisteq", cv2.equalizeHist, shape)


def test_global_follows_scikit_image():
    plane = frames.scene(240, 320)
    # scikit-image does not move the lowest level to black, which here has a few samples.
    want = 255 * skimage.exposure.equalize_hist(plane)
    frames.assert_within(process("cudahisteq", "GRAY8", [plane]), [want], 0.6)


@pytest.mark.parametrize("clip", [0, 2, 5, 40])
def test_clahe_equals_opencv_at_every_clip_limit(backend, clip):
    element = f"cudahisteq mode=clahe clip-limit={clip}"
    assert_equals_opencv(element, cv2.createCLAHE(clip).apply, (360, 640), backend)


@pytest.mark.parametrize("tiles", [(8, 8), (1, 1), (3, 7), (64, 64)])
@pytest.mark.parametrize("shape", [(128, 192), (128, 191), (97, 192), (2, 3), (1, 1)])
def test_clahe_equals_opencv_on_every_grid(shape, tiles):
    element = "cudahisteq mode=clahe tiles-x={} tiles-y={}".format(*tiles)
    assert_equals_opencv(element, cv2.createCLAHE(2, tiles).apply, shape)


MODES = {"global": cv2.equalizeHist, "clahe": cv2.createCLAHE(2).apply}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("format", frames.FILTER_FORMATS[1:])
def test_full_range_changes_luma_only(format, mode):
    _, u, v = frames.noise(format, 75, 99)
    y = frames.scene(75, 99)
    got = process(f"cudahisteq mode={mode}", format, [y, u, v], FULL)
    frames.assert_within(got, [MODES[mode](y), u, v], 0)


@pytest.mark.parametrize("mode", MODES)
def test_limited_range_is_expanded_and_compressed(mode):
    y, u, v = frames.noise("NV12", 75, 99)
    expanded = np.rint((np.clip(y, 16, 235) - 16.0) * 255 / 219).astype("u1")
    want = np.rint(MODES[mode](expanded) * (219 / 255) + 16)
    frames.assert_within(process(f"cudahisteq mode={mode}", "NV12", [y, u, v]), [want, u, v], 0)


def test_a_range_tag_counts_without_a_matrix():
    y, u, v = frames.noise("I420", 20, 20)
    got = process("cudahisteq", "I420", [y, u, v], "colorimetry=1:0:0:0")
    frames.assert_within(got, [cv2.equalizeHist(y), u, v], 0)
