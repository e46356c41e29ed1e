"""cudawarp against SciPy's map_coordinates on OpenCV's maps, and OpenCV's bicubic."""

import functools
import re

import cv2
import numpy as np
import pytest

import frames
import regions
import support
from warping import MODES, lens_map, matrix_map, numbers, sample

TURN = cv2.getRotationMatrix2D((40.3, 22.1), 17, 1.13)
TILT = np.array([[0.9, 0.15, -3.3], [-0.08, 1.1, 4.6], [0.002, -0.003, 1]])
LENSES = [
    ("standard", [-0.31, 0.09, 0.004, -0.003], 1),
    ("standard", [0.21, -0.3, 0.002, 0.001, 0.11], 0.8),
    ("standard", [2.1, 0.4, -0.001, 0.002, 0.01, 2.4, 1.1, 0.08], 0.7),
    ("fisheye", [-0.04, 0.03, -0.02, 0.004], 1),
    ("fisheye", [0.05, -0.01, 0.003, -0.001], 0.3),
]
warp_each = functools.partial(support.process_at_sizes, "cudawarp")


def camera_for(width, height):
    return np.array([[0.6 * width, 0, 0.51 * width], [0, 0.61 * width, 0.47 * height], [0, 0, 1]])


def lens_settings(model, camera, distortion, zoom):
    return (
        f"lens={model} camera-matrix={numbers(camera)} distortion={numbers(distortion)} zoom={zoom}"
    )


@pytest.mark.parametrize("width, height", [(130, 67), (129, 1), (1, 132), (1, 1)])
def test_matrices_and_borders_follow_scipy_at_any_size(backend, width, height):
    picture = frames.noise("RGB", height, width)
    cases = [
        (size, matrix, border)
        for size, matrix in [((132, 70), TURN), ((129, 66), TILT), ((130, 1), TURN), ((1, 9), TILT)]
        for border in MODES
    ]
    settings = [(*size, f"matrix={numbers(m)} border={b} fill=9,80,250") for size, m, b in cases]
    for got, (size, matrix, border) in zip(warp_each(settings, "RGB", picture, backend), cases):
        positions = matrix_map(matrix, *size)
        want = [sample(plane, positions, border, v) for plane, v in zip(picture, (9, 80, 250))]
        frames.assert_within(got, want, 0.52)


@pytest.mark.parametrize("width, height, lenses", [(161, 120, LENSES), (3840, 2160, LENSES[2:4])])
def test_lenses_follow_scipy_on_opencvs_maps(width, height, lenses):
    picture, camera = frames.noise("GRAY8", height, width), camera_for(width, height)
    cases = [(width, height, lens_settings(model, camera, k, zoom)) for model, k, zoom in lenses]
    for got, (model, k, zoom) in zip(warp_each(cases, "GRAY8", picture, "cpu"), lenses):
        want = sample(picture[0], lens_map(model, camera, k, width, height, zoom))
        frames.assert_within(got, [want], 1)


def test_the_lens_comes_before_the_matrix_in_one_sampling(backend):
    picture, camera = frames.noise("GRAY8", 90, 120), camera_for(120, 90)
    camera[0, 1] = 0.7
    cases = [
        (100, 80, f"{lens_settings(model, camera, k, zoom)} matrix={numbers(TILT)}")
        for model, k, zoom in LENSES
    ]
    for got, (model, k, zoom) in zip(warp_each(cases, "GRAY8", picture, backend), LENSES):
        want = sample(picture[0], lens_map(model, camera, k, 100, 80, zoom, TILT))
        frames.assert_within(got, [want], 0.55)


def plane_map(positions_at, shape, halved, cosited):
    """The map of a plane, from a function of luma positions."""
    steps = np.array([1 + half for half in halved])[:, None, None]
    sites = np.array([half * (not on) / 2 for half, on in zip(halved, cosited)])[:, None, None]
    return (positions_at(np.mgrid[: shape[0], : shape[1]][::-1] * steps + sites) - sites) / steps


@pytest.mark.parametrize(
    "format, site",
    [(format, "mpeg2") for format in frames.COMMON_FORMATS]
    + [("I420", "jpeg"), ("NV12", "cosited")],
)
def test_every_format_keeps_its_depth_and_its_chroma_sites(format, site):
    picture, camera, k = frames.noise(format, 23, 31), camera_for(31, 23), np.array(LENSES[0][1])
    cosited = {"mpeg2": (1, 0), "jpeg": (0, 0), "cosited": (1, 1)}[site]

    def through(matrix, points):
        return cv2.perspectiveTransform(np.dstack(points), np.linalg.inv(matrix))

    def tilted(points):
        return through(TILT, points).transpose(2, 0, 1)

    def distorted(points):
        rays = cv2.convertPointsToHomogeneous(through(camera, points).reshape(-1, 2))
        found = cv2.projectPoints(rays, np.zeros(3), np.zeros(3), camera, k)[0]
        return found.T.reshape(points.shape)

    settings = [f"matrix={numbers(TILT)}", lens_settings("standard", camera, k, 1)]
    cases = [(29, 25, f"{each} border=replicate") for each in settings]
    results = warp_each(cases, format, picture, "cpu", f"chroma-site={site}")
    for got, positions_at in zip(results, (tilted, distorted)):
        halved = [(0, 0)] + [frames.FORMATS[format].halved] * 3
        maps = (plane_map(positions_at, p.shape, h, cosited) for p, h in zip(got, halved))
        frames.assert_within(got, [sample(p, m, "replicate") for p, m in zip(picture, maps)], 1)


def test_nearest_is_scipys(backend):
    picture = frames.noise("GRAY16_LE", 50, 70)
    matrices = [
        np.linalg.inv([[0.75, 0.25, -3.5], [-0.5, 1, 8.125], [0, 0, 1]]),
        np.eye(3)[[1, 0, 2]],
    ]
    cases = [
        (80, 60, f"matrix={numbers(np.linalg.inv(m).round(6))} inverse=true method=nearest")
        for m in matrices
    ]
    for got, matrix in zip(warp_each(cases, "GRAY16_LE", picture, backend), matrices):
        want = sample(picture[0], matrix_map(matrix, 80, 60).round(6), order=0)
        frames.assert_within(got, [want], 0)


def test_bicubic_is_opencvs_where_that_does_not_round_positions(backend):
    picture = frames.noise("RGBA", 50, 70)
    inverse = np.array([[29, 7, -203], [-5, 33, 77]]) / 32
    cases = [
        (90, 60, f"matrix={numbers(inverse)} inverse=true method=bicubic border={b}") for b in MODES
    ]
    borders = cv2.BORDER_CONSTANT, cv2.BORDER_REPLICATE, cv2.BORDER_REFLECT_101
    source, flags = np.dstack(picture).astype("f4"), cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    for got, border in zip(warp_each(cases, "RGBA", picture, backend), borders):
        want = cv2.warpAffine(source, inverse, (90, 60), None, flags, border, (0, 0, 0, 255))
        frames.assert_within(got, want.clip(0, 255).transpose(2, 0, 1), 0.501)


def test_points_become_the_corner_pixels_or_the_other_way():
    picture = frames.noise("GRAY8", 60, 80)
    points = np.float32([[10, 7], [70, 12], [62, 55], [3, 41]])
    cases = [(50, 40, f"points={numbers(points)} inverse={on}") for on in ("false", "true")]
    (flat,), (laid,) = warp_each(cases, "GRAY8", picture, "cpu")
    assert list(flat[[0, 0, -1, -1], [0, -1, -1, 0]]) == [
        picture[0][int(y), int(x)] for x, y in points
    ]
    square = np.float32([[0, 0], [1, 0], [1, 1], [0, 1]])
    for got, pair in (flat, (points, square * [49, 39])), (laid, (square * [79, 59], points)):
        matrix = cv2.getPerspectiveTransform(*map(np.float32, pair))
        frames.assert_within([got], [sample(picture[0], matrix_map(matrix, 50, 40))], 0.52)


def test_ones_stay_ones_across_a_horizon_and_at_huge_positions(backend):
    picture = frames.flat("GRAY8", 1208, 1928, [1])
    settings = [
        "matrix=1,0,0,0,1,0,0.0009765625,0.001953125,-1 inverse=true border=replicate",
        "matrix=1,0,0,0,1,0,0.001,0.002,-1 border=reflect101 method=bicubic",
        "matrix=1e100,0,-1e101,0,-1e30,0 inverse=true border=replicate",
        "camera-matrix=1e-9,0,9,0,1e-9,9,0,0,1 distortion=1e30,-1e60,0,0,0,-1,0,0 border=replicate",
    ]
    for got in warp_each([(1928, 1208, each) for each in settings], "GRAY8", picture, backend):
        frames.assert_within(got, picture, 0)


def test_the_fill_is_converted_to_the_stream():
    picture = frames.noise("P010_10LE", 8, 8)
    cases = [(8, 8, "matrix=1,0,50,0,1,0 fill=255,0,0")]
    (got,) = warp_each(cases, "P010_10LE", picture, "cpu", "colorimetry=bt601")
    frames.assert_within(got, frames.flat("P010_10LE", 8, 8, [326, 361, 960]), 0)


def test_a_source_makes_the_size_that_downstream_wants():
    support.launch(
        "videotestsrc num-buffers=1 ! cudawarp backend=cpu matrix=1,0,1,0,1,0"
        " ! video/x-raw,width=50,height=30 ! fakesink"
    )


def moved_boxes(settings, boxes, width, height, folder):
    pipeline = (
        f"{regions.add([(i, *box) for i, box in enumerate(boxes)])} ! cudawarp backend=cpu"
        f" {settings} ! {regions.record(folder / 'regions')} ! fakesink"
    )
    support.feed(pipeline, "GRAY8", [frames.noise("GRAY8", height, width)])
    return {int(each[0]): each[1:5] for each in regions.recorded(folder / "regions")[0]}


@pytest.mark.parametrize(
    "settings, want",
    [
        ("matrix=1,0,5,0,1,-2", {0: (14, 3, 11, 5)}),
        ("matrix=1,0,-0.5,0,1,0", {0: (8, 5, 12, 5), 1: (59, 0, 5, 7)}),
        ("matrix=0,-1,47,1,0,0 width=48 height=64", {0: (38, 9, 5, 11), 1: (41, 60, 7, 4)}),
        ("matrix=40,0,-500,0,40,-250", {0: (0, 0, 64, 48)}),
    ],
)
def test_regions_move_with_the_pixels(settings, want, tmp_path):
    boxes = [(9, 5, 11, 5), (60, -3, 30, 10), (70, 0, 5, 5)]
    assert moved_boxes(settings, boxes, 64, 48, tmp_path) == want


@pytest.mark.parametrize("case", [*LENSES[1:], ("standard", [-0.2, 0.05, 0, 0], 0.8), "horizon"])
def test_a_region_is_the_box_around_its_pixels(case, tmp_path):
    width, height, fine = 160, 120, 8
    random, camera = np.random.default_rng(5), camera_for(width, height)
    boxes = np.hstack([random.integers(0, (130, 95), (40, 2)), random.integers(6, 26, (40, 2))])
    boxes = [*boxes.tolist(), [0, 0, width, height], [0, 50, width, 20]]
    finer = np.array([[fine, 0, (fine - 1) / 2], [0, fine, (fine - 1) / 2], [0, 0, 1]])
    if case == "horizon":
        matrix = np.array([[1.1003, 0.1, -75], [0.7, 0.4, -70], [0.012, 0.001, -1]])
        settings = f"matrix={numbers(matrix)}"
        x, y = matrix_map(finer @ matrix, fine * width, fine * height)
    else:
        model, k, zoom = case
        settings = lens_settings(model, camera, k, zoom)
        x, y = lens_map(model, camera, k, fine * width, fine * height, zoom, finer)

    got = moved_boxes(settings, boxes, width, height, tmp_path)
    assert len(got) > 20
    for i, (left, top, across, down) in enumerate(boxes):
        inside = (abs(x + 0.5 - left - across / 2) < across / 2) & (
            abs(y + 0.5 - top - down / 2) < down / 2
        )
        pixels = inside.reshape(height, fine, width, fine).any(axis=(1, 3))
        assert (i in got) == pixels.any()
        if i in got:
            corners = np.cumsum(
                np.reshape([got[i], cv2.boundingRect(pixels.astype("u1"))], (2, 2, 2)), 1
            )
            assert np.abs(corners[0] - corners[1]).max() <= 1, boxes[i]


CAMERA = "camera-matrix=50,0,32,0,50,24,0,0,1"


@pytest.mark.parametrize(
    "settings, message",
    [
        ("matrix=1,2,3,2,4,5", "matrix: the matrix is singular"),
        ("matrix=0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9 inverse=true", "matrix: .* singular"),
        ("matrix=1,0,nan,0,1,0", 'matrix: .*"nan" is not a finite number'),
        ("matrix=1,0,0,1", "matrix: there are 4 numbers"),
        ("matrix='1 0;0 1;5 5'", "matrix: there are 3 rows of 2"),
        ("points=0,0,9,0,0,9,9,9", "points: .* clockwise"),
        ("points=0,0,5,0,9,0,0,9", "points: three .* on one line"),
        ("points=0,0,9,0,9,9,0,9 height=1", "points: a 64x1 picture"),
        ("points=0,0,9,0,9,9,0,9 matrix=1,0,0,0,1,0", "points: matrix is set too"),
        ("distortion=0.1,0,0,0", "distortion: camera-matrix must be set"),
        ("zoom=2", "zoom: camera-matrix or calibration-file must be set"),
        ("lens=fisheye", "lens: camera-matrix or calibration-file must be set"),
        ("camera-matrix=50,0,0,0,50,0,32,24,1", "camera-matrix: .* transposed"),
        ("camera-matrix=0,0,32,0,50,24,0,0,1", "camera-matrix: the focal lengths"),
        (f"{CAMERA} distortion=1,2,3", "distortion: there are 3 coefficients"),
        (f"{CAMERA} distortion=1,2,3,4,5 lens=fisheye", "distortion: .* fisheye model has 4"),
        ("width=30 ! video/x-raw,width=32", "width: downstream does not accept 30"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    assert re.match(message, support.refusal(f"cudawarp backend=cpu {settings}"))
