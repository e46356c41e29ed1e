import cv2
import numpy as np
import pytest

import frames
from measuring import luma, measure_all, measure_series, positions, texture, textured
from support import measure

DEFAULTS = {
    "method": "harris",
    "block-size": 3,
    "k": 0.04,
    "quality": 0.01,
    "min-distance": 10,
    "max-corners": 1000,
}
SETTINGS = [
    {},
    {"method": "min-eigen"},
    {"block-size": 2, "k": 0.1, "min-distance": 0},
    {"block-size": 4, "min-distance": 3.5, "max-corners": 40},
    {"block-size": 7, "method": "min-eigen", "quality": 0.3, "min-distance": 1},
    {"block-size": 31, "min-distance": 25},
]


def element(settings):
    return " ".join(["cudacorners", *(f"{name}={value}" for name, value in settings.items())])


def float64_scores(image, block, k):
    """cornerHarris, or without k cornerMinEigenVal, whose float32 sums drift in large blocks."""
    gx, gy = (cv2.Sobel(image, cv2.CV_64F, x, 1 - x) / (4 * block) for x in (1, 0))
    a, b, c = (cv2.blur(term, (block, block)) * block**2 for term in (gx * gx, gx * gy, gy * gy))
    return (a + c) / 2 - np.hypot((a - c) / 2, b) if k is None else a * c - b * b - k * (a + c) ** 2


def assert_like_opencv(result, plane, settings=(), full=255, origin=(0, 0)):
    method, block, k, quality, distance, most = {**DEFAULTS, **dict(settings)}.values()
    # OpenCV takes floats on a scale of 1.
    image = plane.copy() if full == 255 else (plane / full).astype("f4")
    harris = method == "harris"
    scores = float64_scores(plane / full, block, k if harris else None)
    corners = cv2.goodFeaturesToTrack(
        image, most, quality, distance, blockSize=block, useHarrisDetector=harris, k=k
    )
    want = [(int(x), int(y)) for x, y in corners.reshape(-1, 2)]
    got = [(x - origin[0], y - origin[1]) for x, y in positions(result)]
    rounding = 1e-6 * scores.max()
    assert np.abs(np.array([scores[y, x] for x, y in got]) - result["score"]).max() <= rounding
    assert result["score"] == sorted(result["score"], reverse=True)

    # The lists may differ only where the scores tie: with a neighbour, or at a full list's end.
    assert abs(len(got) - len(want)) <= len(want) // 10000
    for x, y in set(got) ^ set(want):
        ties = (np.abs(scores[y - 1 : y + 2, x - 1 : x + 2] - scores[y, x]) <= rounding).sum() > 1
        assert ties or (len(got) == most and abs(scores[y, x] - result["score"][-1]) <= rounding)


def test_lists_equal_opencvs(backend):
    planes = [texture(150, 277, seed) for seed in range(2)] + frames.noise("GRAY8", 150, 277)
    pictures = [[plane] for plane in planes]
    series = measure_series(list(map(element, SETTINGS)), "GRAY8", pictures, backend=backend)
    for settings, results in zip(SETTINGS, series):
        assert len(results) == len(planes)
        for plane, result in zip(planes, results):
            assert_like_opencv(result, plane, settings)


def test_scores_are_on_opencvs_scale():
    plane = texture(75, 99)
    maps = {
        "harris": cv2.cornerHarris(plane, 3, 3, 0.04),
        "min-eigen": cv2.cornerMinEigenVal(plane, 3),
    }
    for method, scores in maps.items():
        result = measure(f"cudacorners method={method}", "GRAY8", [plane])
        want = [scores[y, x] for x, y in positions(result)]
        assert result["score"] == pytest.approx(want, abs=1e-6 * float(scores.max())) and want


@pytest.mark.parametrize("format", frames.COMMON_FORMATS)
def test_every_format_is_taken_by_its_luma(format):
    picture = textured(format, 75, 99)
    full = (1 << frames.FORMATS[format].depth) - 1
    assert_like_opencv(measure("cudacorners", format, picture), luma(format, picture), full=full)


def test_a_region_is_the_whole_picture_at_the_bit_depth():
    plane = texture(75, 99, full=4095)
    result = measure("cudacorners roi=11,7,61,50 bit-depth=12", "GRAY16_LE", [plane])
    assert_like_opencv(result, plane[7:57, 11:72], full=4095, origin=(11, 7))


def test_a_block_may_be_larger_than_the_frame():
    (plane,) = frames.noise("GRAY8", 9, 12, seed=1)
    settings = {"block-size": 27, "min-distance": 0}
    assert_like_opencv(measure(element(settings), "GRAY8", [plane]), plane, settings)


@pytest.mark.parametrize("method", ["harris", "min-eigen"])
@pytest.mark.parametrize(
    "plane",
    [
        np.full((40, 50), 77, "u1"),
        np.tile(np.arange(50, dtype="u1") // 25 * 200, (40, 1)),
        *frames.noise("GRAY8", 2, 50),
        *frames.noise("GRAY8", 1, 1),
    ],
    ids=["flat", "one edge", "two rows", "one pixel"],
)
def test_some_frames_have_no_corners(method, plane):
    assert positions(measure(f"cudacorners method={method}", "GRAY8", [plane])) == []


def test_tied_scores_give_one_list_every_time(backend):
    y, x = np.mgrid[:256, :512]
    board = ((x // 16 + y // 16) % 2 * 255).astype("u1")
    results = measure_all("cudacorners max-corners=50", "GRAY8", [[board]] * 100, backend=backend)
    # Of the four pixels around each crossing, and of the crossings, the last comes first.
    want = [(x, y) for y in range(240, 0, -16) for x in range(496, 0, -16)][:50]
    assert [positions(result) for result in results] == [want] * 100
    assert len({score for result in results for score in result["score"]}) == 1


def test_the_longest_list_equals_opencvs(backend):
    (plane,) = frames.noise("GRAY8", 1080, 1920)
    settings = {"max-corners": 65536, "min-distance": 2}
    result = measure(element(settings), "GRAY8", [plane], backend=backend)
    assert_like_opencv(result, plane, settings)
    assert result["count"] == 65536


def test_subpixel_equals_opencv_and_finds_the_true_crossings(backend):
    pitch, fine = 20.125, 8
    y, x = np.mgrid[: 110 * fine, : 150 * fine] // (pitch * fine)
    board = cv2.resize((x + y) % 2 * 200 + 20, (150, 110), interpolation=cv2.INTER_AREA)
    plane = np.rint(cv2.GaussianBlur(board, (0, 0), 1)).astype("u1")
    elements = ["cudacorners", "cudacorners subpixel=true"]
    (whole,), (refined,) = measure_series(elements, "GRAY8", [[plane]], backend=backend)

    stop = (cv2.TERM_CRITERIA_COUNT + cv2.TERM_CRITERIA_EPS, 30, 0.01)
    want = cv2.cornerSubPix(plane, np.array(positions(whole), "f4"), (5, 5), (-1, -1), stop)
    got = np.array(positions(refined))
    assert len(got) == 35 and refined["score"] == whole["score"]
    assert np.abs(got - want).max() < 1e-3
    assert np.abs(got + 0.5 - pitch * np.rint(got / pitch)).max() < 0.05
