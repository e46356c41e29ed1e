import cv2
import numpy as np
import pytest
import scipy.ndimage
import scipy.signal

import frames
from support import process, process_each, quote

BORDERS = {
    "reflect101": (cv2.BORDER_REFLECT_101, "reflect"),
    "reflect": (cv2.BORDER_REFLECT, "symmetric"),
    "replicate": (cv2.BORDER_REPLICATE, "edge"),
    "wrap": (cv2.BORDER_WRAP, "wrap"),
    "zero": (cv2.BORDER_CONSTANT, "constant"),
}
# A correctly rounded result is within a half of the float64 sum.
ROUNDED = 0.5 + 1e-9
DIRECTIONS = ["n", "ne", "e", "se", "s", "sw", "w", "nw"]


def float32_tolerance(weights, full=255):
    """What the manual allows the GPU and the Fourier method."""
    return 0.5 + 1e-5 * np.abs(weights).sum() * full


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


def test_an_asymmetric_kernel_on_a_ramp_equals_filter2d_at_every_border(backend):
    ramp = np.arange(25, dtype="u1").reshape(5, 5)
    weights = np.array([[1, 2, 0], [0, -1, 3], [0, 0, 4]])
    cases = [(border, method) for border in BORDERS for method in ("direct", "fft")]
    elements = [f"cudaconvolve {kernel(weights)} border={b} method={m}" for b, m in cases]
    for (border, _), got in zip(cases, process_each(elements, "GRAY8", [ramp], backend=backend)):
        # filter2D refuses to wrap, but copyMakeBorder does it.
        padded = cv2.copyMakeBorder(ramp, 1, 1, 1, 1, BORDERS[border][0])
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
    direct, fft = process_each(
        [f"{element} method={m}" for m in ("direct", "fft")], "NV12", picture
    )
    frames.assert_within(direct, want, ROUNDED)
    frames.assert_within(fft, want, float32_tolerance(weights / weights.sum()))


@pytest.mark.parametrize("format", frames.COMMON_FORMATS)
def test_every_method_follows_scipy_in_every_format(format):
    weights = np.outer(*np.random.default_rng(5).uniform(-0.2, 1, (2, 9)))[:7]
    picture, full = frames.noise(format, 45, 67), frames.full_scale(format)
    want = frames.each_color(
        lambda plane: np.clip(
            scipy.ndimage.correlate(plane / weights.sum(), weights, mode="mirror"), 0, full
        ),
        picture,
    )
    element = f"cudaconvolve {kernel(weights)} divisor=0 chroma=filter method="
    methods = [element + method for method in ("fft", "auto", "direct", "separable")]
    fft, *sums = process_each(methods, format, picture)
    frames.assert_within(fft, want, float32_tolerance(weights / weights.sum(), full))
    for got in sums:
        frames.assert_within(got, want, ROUNDED)


def test_the_largest_kernel_follows_scipy_across_fourier_blocks(backend, tmp_path):
    weights = np.random.default_rng(6).uniform(0, 1, (255, 255)) ** 300
    np.savetxt(tmp_path / "kernel.txt", weights)
    (plane,) = frames.noise("GRAY16_LE", 800, 1700)
    element = f"cudaconvolve kernel-file={tmp_path}/kernel.txt divisor=0 anchor=10,200"
    padded = np.pad(plane.astype(float), ((200, 54), (10, 244)), "reflect")
    want = scipy.signal.correlate(padded, weights / weights.sum(), "valid", "fft")
    got = process(element, "GRAY16_LE", [plane], backend=backend)
    frames.assert_within(got, [want], float32_tolerance(1, 65535))


@pytest.mark.parametrize("anchor", [(0, 0), (4, 1), (2, 2)])
def test_anchor_divisor_and_bias_equal_filter2d(anchor):
    weights = np.random.default_rng(2).integers(-3, 4, (3, 5))
    (plane,) = frames.noise("GRAY8", 30, 41)
    element = f"cudaconvolve {kernel(weights)} divisor=-8 bias=100 anchor={anchor[0]},{anchor[1]}"
    want = cv2.filter2D(plane, -1, weights / -8, anchor=anchor, delta=100)
    frames.assert_within(process(element, "GRAY8", [plane]), [want], 0)


@pytest.mark.parametrize("weight, bias", [(-1, 65535), (2, -65535)])
def test_the_bias_reaches_the_full_16_bit_scale(weight, bias, backend):
    (plane,) = frames.noise("GRAY16_LE", 30, 41)
    element = f"cudaconvolve kernel={weight} bias={bias} method=direct"
    want = np.clip(plane.astype(int) * weight + bias, 0, 65535)
    frames.assert_within(process(element, "GRAY16_LE", [plane], backend=backend), [want], 0)


@pytest.mark.parametrize("weight", [1e-300, 1e305])
def test_only_the_ratios_of_the_weights_matter(weight, backend):
    (plane,) = frames.noise("GRAY16_LE", 30, 41)
    element = f"cudaconvolve {kernel(np.full((7, 7), weight))} divisor=0 method="
    methods = [element + method for method in ("direct", "separable", "fft")]
    for got in process_each(methods, "GRAY16_LE", [plane], backend=backend):
        want = cv2.blur(plane.astype(float), (7, 7))
        frames.assert_within(got, [want], float32_tolerance(1, 65535))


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
    element = f"cudaconvolve size={size} sigma={sigma}"
    got, fastest = process_each([f"{element} method=separable", element], "I420", picture)
    side = size or (round(6 * sigma + 1) | 1 if sigma else 3)
    want = [cv2.GaussianBlur(plane.astype(float), (side, side), sigma) for plane in picture]
    frames.assert_within(got, want, ROUNDED)
    frames.assert_within(fastest, want, float32_tolerance(1))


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
@pytest.mark.parametrize("format", ["GRAY8", "NV12", "Y444"])
def test_sharpen_equals_opencv_and_keeps_the_colour(format, amount):
    y, *chroma = frames.noise(format, 45, 67, low=90, high=170)
    want = np.clip(np.rint(y - amount * cv2.Laplacian(y, cv2.CV_64F)), 0, 255)
    got = process(f"cudaconvolve filter=sharpen amount={amount}", format, [y, *chroma])
    frames.assert_within(got, [want, *chroma], 0)


@pytest.mark.parametrize("format, gray", [("NV12", 128), ("P010_10LE", 512), ("I420_10LE", 512)])
def test_chroma_can_be_removed(format, gray):
    y, u, v = frames.noise(format, 10, 11)
    got = process("cudaconvolve kernel=1 chroma=gray", format, [y, u, v])
    frames.assert_within(got, [y, np.full_like(u, gray), np.full_like(v, gray)], 0)


def test_deep_samples_get_opencvs_longer_gaussian():
    (plane,) = frames.noise("GRAY16_LE", 45, 67)
    want = cv2.GaussianBlur(plane.astype(float), (0, 0), 2)
    frames.assert_within(process("cudaconvolve sigma=2", "GRAY16_LE", [plane]), [want], ROUNDED)


def test_the_bit_depth_sets_the_full_scale():
    (plane,) = frames.noise("GRAY16_LE", 20, 30, high=4096)
    got = process("cudaconvolve kernel=3 bit-depth=12", "GRAY16_LE", [plane])
    frames.assert_within(got, [np.minimum(3 * plane, 4095)], 0)


def named_filters(y):
    """Each filter's settings, and its sums for a plane by OpenCV."""

    def filter2d(weights):
        return cv2.filter2D(y, -1, np.array(weights, float))

    across, down = cv2.Sobel(y, -1, 1, 0), cv2.Sobel(y, -1, 0, 1)
    sharpening = {
        "highpass": 10 * y - 9 * cv2.blur(y, (3, 3)),
        "emboss": filter2d([[-2, -1, 0], [-1, 1, 1], [0, 1, 2]]),
        "unsharp": 2 * y - cv2.GaussianBlur(y, (3, 3), 0),
        "unsharp size=11 sigma=2 amount=0.6": 1.6 * y - 0.6 * cv2.GaussianBlur(y, (11, 11), 2),
    }
    edges = {
        "laplacian": cv2.Laplacian(y, -1),
        "sobel-x": across,
        "sobel-y": down,
        "sobel": np.hypot(across, down),
    }
    # North and north-east. The others are quarter turns of these.
    directed = {
        "shift-difference": (
            [[0, -1, 0], [0, 1, 0], [0, 0, 0]],
            [[0, 0, -1], [0, 1, 0], [0, 0, 0]],
        ),
        "compass": ([[1, 1, 1], [1, -2, 1], [-1, -1, -1]], [[1, 1, 1], [-1, -2, 1], [-1, -1, 1]]),
        "matched-edge": (
            np.outer([1, 0, -1], [1, 1, 1]) / 3,
            (np.eye(5, k=2) - np.eye(5, k=-2)) / 3,
        ),
        "matched-edge size=7": (
            np.outer([1, 0, -1], np.ones(7)) / 7,
            (np.eye(9, k=2) - np.eye(9, k=-2)) / 7,
        ),
    }
    for name, kernels in directed.items():
        for i, direction in enumerate(DIRECTIONS):
            edges[f"{name} direction={direction}"] = filter2d(np.rot90(kernels[i % 2], -(i // 2)))
    return sharpening, edges


@pytest.mark.parametrize("format", ["NV12", "P010_10LE"])
def test_named_filters_follow_opencv_with_their_own_defaults(format):
    full = frames.full_scale(format)
    y, u, v = frames.noise(format, 31, 45, low=full // 3, high=full // 2)
    sharpening, edges = named_filters(y.astype(float))
    gray = np.full_like(u, (full + 1) // 2)
    wanted = {
        **{name: [sums, u, v] for name, sums in sharpening.items()},
        **{name: [abs(sums), gray, gray] for name, sums in edges.items()},
    }
    results = process_each([f"cudaconvolve filter={name}" for name in wanted], format, [y, u, v])
    for got, want in zip(results, wanted.values()):
        frames.assert_within(got, [np.clip(plane, 0, full) for plane in want], ROUNDED)


def test_edge_filters_can_keep_their_sign(backend):
    picture = frames.noise("RGBA", 31, 45, low=100, high=140)
    edges = [named_filters(plane.astype(float))[1] for plane in picture[:3]]
    elements = [
        f"cudaconvolve filter={name} absolute=false divisor=2 bias=128" for name in edges[0]
    ]
    for name, got in zip(edges[0], process_each(elements, "RGBA", picture, backend=backend)):
        want = [np.clip(sums[name] / 2 + 128, 0, 255) for sums in edges] + picture[3:]
        frames.assert_within(got, want, float32_tolerance(5) if backend == "cuda" else ROUNDED)


@pytest.mark.parametrize("format", ["RGB", "GRAY16_LE"])
@pytest.mark.parametrize("method", ["direct", "separable", "fft"])
def test_a_region_is_treated_as_the_whole_picture(format, method):
    picture, region = frames.noise(format, 31, 41), np.s_[3:13, 5:26]
    want = [plane.astype(float) for plane in picture]
    for plane in want:
        plane[region] = cv2.blur(plane[region].copy(), (9, 9))
    got = process(f"cudaconvolve filter=box size=9 roi=5,3,21,10 method={method}", format, picture)
    full = frames.full_scale(format)
    frames.assert_within(got, want, float32_tolerance(1, full) if method == "fft" else ROUNDED)
