import cv2
import numpy as np
import pytest
import scipy.ndimage

import frames
from support import process, quote

BORDERS = {
    "reflect101": (cv2.BORDER_REFLECT_101, "reflect"),
    "reflect": (cv2.BORDER_REFLECT, "symmetric"),
    "replicate": (cv2.BORDER_REPLICATE, "edge"),
    "wrap": (cv2.BORDER_WRAP, "wrap"),
    "zero": (cv2.BORDER_CONSTANT, "constant"),
}
# A correctly rounded result is within a half of the float64 sum.
ROUNDED = 0.5 + 1e-9


def kernel(weights):
    return "kernel=" + quote(";".join(" ".join(map(repr, row)) for row in weights.tolist()))


def float64_sums(plane, weights, border="reflect101", anchor=None):
    height, width = weights.shape
    x, y = anchor or (width // 2, height // 2)
    pad = ((y, height - 1 - y), (x, width - 1 - x))
    padded = np.pad(plane.astype(float), pad, BORDERS[border][1])
    return np.einsum(
        "yxji,ji->yx", np.lib.stride_tricks.sliding_window_view(padded, weights.shape), weights
    )


@pytest.mark.parametrize("border", BORDERS)
def test_an_asymmetric_kernel_on_a_ramp_equals_filter2d(backend, border):
    ramp = np.arange(25, dtype="u1").reshape(5, 5)
    weights = np.array([[1, 2, 0], [0, -1, 3], [0, 0, 4]])
    # filter2D refuses to wrap, but copyMakeBorder does it.
    padded = cv2.copyMakeBorder(ramp, 1, 1, 1, 1, BORDERS[border][0])
    got = process(
        f"cudaconvolve {kernel(weights)} border={border}", "GRAY8", [ramp], backend=backend
    )
    frames.assert_within(got, [cv2.filter2D(padded, -1, weights)[1:-1, 1:-1]], 0)


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("shape", [(1, 1), (2, 5), (4, 1), (13, 8), (40, 51)])
def test_any_shape_of_kernel_is_the_rounded_float64_sum(shape, border):
    weights = np.random.default_rng(1).uniform(-0.5, 1.5, shape)
    picture = frames.noise("NV12", 19, 31)
    element = f"cudaconvolve {kernel(weights)} divisor=0 border={border} chroma=filter"
    want = [
        np.clip(float64_sums(plane, weights, border) / weights.sum(), 0, 255) for plane in picture
    ]
    frames.assert_within(process(element, "NV12", picture), want, ROUNDED)


@pytest.mark.parametrize("anchor", [(0, 0), (4, 1), (2, 2)])
def test_anchor_divisor_and_bias_equal_filter2d(anchor):
    weights = np.random.default_rng(2).integers(-3, 4, (3, 5))
    (plane,) = frames.noise("GRAY8", 30, 41)
    element = f"cudaconvolve {kernel(weights)} divisor=-8 bias=100 anchor={anchor[0]},{anchor[1]}"
    want = cv2.filter2D(plane, -1, weights / -8, anchor=anchor, delta=100)
    frames.assert_within(process(element, "GRAY8", [plane]), [want], 0)


def test_absolute_comes_before_the_bias():
    weights = np.array([[1, 0, -1]])
    (plane,) = frames.noise("GRAY8", 30, 41)
    got = process(f"cudaconvolve {kernel(weights)} absolute=true bias=-20", "GRAY8", [plane])
    frames.assert_within(got, [np.clip(abs(float64_sums(plane, weights)) - 20, 0, 255)], 0)


@pytest.mark.parametrize("taps", [33, 101])
def test_long_separable_kernels_follow_scipy(backend, taps, tmp_path):
    across, down = np.random.default_rng(3).uniform(0, 1, (2, taps))
    np.savetxt(tmp_path / "kernel.txt", np.outer(down, across))
    plane = frames.scene(120, 300)
    element = f"cudaconvolve kernel-file={tmp_path}/kernel.txt divisor=0"
    want = scipy.ndimage.correlate1d(plane.astype(float), across / across.sum(), 1, mode="mirror")
    want = scipy.ndimage.correlate1d(want, down / down.sum(), 0, mode="mirror")
    frames.assert_within(process(element, "GRAY8", [plane], backend=backend), [want], 0.501)


@pytest.mark.parametrize(
    "size, sigma",
    [
        (0, 0),
        (1, 0),
        (3, 0),
        (5, 0),
        (7, 0),
        (9, 0),
        (11, 0),
        (255, 0),
        (0, 0.8),
        (0, 4.25),
        (7, 3),
    ],
)
def test_gaussian_follows_opencv(size, sigma):
    picture = frames.noise("I420", 45, 67)
    got = process(f"cudaconvolve size={size} sigma={sigma}", "I420", picture)
    side = size or (round(6 * sigma + 1) | 1 if sigma else 3)
    want = [cv2.GaussianBlur(plane.astype(float), (side, side), sigma) for plane in picture]
    frames.assert_within(got, want, ROUNDED)


@pytest.mark.parametrize("size, sigma", [(3, 0), (5, 0), (0, 1.5)])
def test_gaussian_is_within_1_of_opencvs_fixed_point(size, sigma):
    (plane,) = frames.noise("GRAY8", 45, 67)
    got = process(f"cudaconvolve size={size} sigma={sigma}", "GRAY8", [plane])
    frames.assert_within(got, [cv2.GaussianBlur(plane, (size, size), sigma)], 1)


@pytest.mark.parametrize("size", [3, 9, 31])
def test_box_follows_scipy(size):
    picture = frames.noise("Y42B", 45, 67)
    want = [scipy.ndimage.uniform_filter(p.astype(float), size, mode="mirror") for p in picture]
    frames.assert_within(
        process(f"cudaconvolve filter=box size={size}", "Y42B", picture), want, ROUNDED
    )


@pytest.mark.parametrize("amount", [0, 0.25, 1])
@pytest.mark.parametrize("format", frames.FILTER_FORMATS)
def test_sharpen_equals_opencv_and_keeps_the_colour(format, amount):
    y, *chroma = frames.noise(format, 45, 67, low=90, high=170)
    want = np.clip(np.rint(y - amount * cv2.Laplacian(y, cv2.CV_64F)), 0, 255)
    got = process(f"cudaconvolve filter=sharpen amount={amount}", format, [y, *chroma])
    frames.assert_within(got, [want, *chroma], 0)


def test_chroma_can_be_removed():
    y, u, v = frames.noise("NV12", 10, 11)
    got = process("cudaconvolve kernel=1 chroma=gray", "NV12", [y, u, v])
    frames.assert_within(got, [y, np.full_like(u, 128), np.full_like(v, 128)], 0)
