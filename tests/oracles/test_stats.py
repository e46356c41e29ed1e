import cv2
import numpy as np
import pytest

import frames
import regions
from measuring import TIMED, luma, measure_all, measure_series
from support import measure, quote, refusal


def expected_basic(plane, origin=(0, 0), step=(1, 1)):
    low, high, _, _ = cv2.minMaxLoc(plane)
    fields = {
        "count": plane.size,
        "sum": int(plane.sum(dtype="u8")),
        "mean": pytest.approx(plane.mean(), rel=1e-14),
        "stddev": pytest.approx(plane.std(), rel=1e-12),
        "min": low,
        "max": high,
        "norm-inf": cv2.norm(plane, cv2.NORM_INF),
        "norm-l1": cv2.norm(plane, cv2.NORM_L1),
        "norm-l2": pytest.approx(cv2.norm(plane, cv2.NORM_L2), rel=1e-14),
    }
    for name, first in ("min", plane.argmin()), ("max", plane.argmax()):
        y, x = np.unravel_index(first, plane.shape)
        fields[f"{name}-x"] = (origin[0] + x) * step[0]
        fields[f"{name}-y"] = (origin[1] + y) * step[1]
    return fields


def channel(result, prefix):
    return {name[2:]: value for name, value in result.items() if name.startswith(prefix + "-")}


def prefixes(format):
    return "rgb" if format in frames.RGB else "yuv"


@pytest.mark.parametrize("shape", [(1, 1), (75, 99)])
@pytest.mark.parametrize("format", frames.COMMON_FORMATS)
def test_basic_equals_numpy_and_opencv(format, shape):
    picture = frames.noise(format, *shape, low=7, high=(1 << frames.FORMATS[format].depth) - 16)
    result = measure("cudastats", format, picture)
    chroma_step = [1 << halved for halved in frames.FORMATS[format].halved]
    for prefix, plane in zip(prefixes(format), picture):
        assert channel(result, prefix) == expected_basic(
            plane, step=(1, 1) if prefix == "y" else chroma_step
        )
    assert sum(name.endswith("-mean") for name in result) == min(len(picture), 3)


def test_positions_in_a_region_are_the_frames(backend):
    y, u, _ = picture = frames.noise("NV12", 75, 99)
    result = measure("cudastats roi=11,7,40,30", "NV12", picture, backend=backend)
    assert channel(result, "y") == expected_basic(y[7:37, 11:51].copy(), (11, 7))
    assert channel(result, "u") == expected_basic(u[3:19, 5:26].copy(), (5, 3), (2, 2))


def of_region(result, index):
    arrays = {name: value for name, value in result.items() if isinstance(value, list)}
    assert {len(array) for array in arrays.values()} == {result["region-count"]}
    return {name.removeprefix("region-"): array[index] for name, array in arrays.items()}


def assert_regions_equal_numpy(result, format, picture, boxes):
    assert result["region-count"] == len(boxes)
    for index, (x, y, width, height) in enumerate(boxes):
        got = of_region(result, index)
        assert (got["x"], got["y"], got["width"], got["height"]) == (x, y, width, height)
        for prefix, plane in zip(prefixes(format), picture):
            dx, dy = (1 if prefix == "y" else 1 << half for half in frames.FORMATS[format].halved)
            part = plane[y // dy : -(-(y + height) // dy), x // dx : -(-(x + width) // dx)]
            assert channel(got, prefix) == expected_basic(part.copy(), (x // dx, y // dy), (dx, dy))


@pytest.mark.parametrize("format", frames.COMMON_FORMATS)
def test_regions_equal_numpy_and_the_roi(format):
    picture = frames.noise(format, 75, 99)
    found = regions.add([("a", 11, 7, 40, 30), ("b", 98, 74, 9, 9), ("c", -5, -5, 200, 200)])
    elements = [f"{found} ! cudastats regions=*", "cudastats roi=11,7,40,30"]
    (result,), (of_roi,) = measure_series(elements, format, [picture])
    boxes = [(11, 7, 40, 30), (98, 74, 1, 1), (0, 0, 99, 75)]
    assert_regions_equal_numpy(result, format, picture, boxes)
    for prefix in prefixes(format):
        assert channel(of_region(result, 0), prefix) == channel(of_roi, prefix)
        assert channel(of_region(result, 2), prefix) == channel(result, prefix)


@pytest.mark.parametrize("format", ["NV12", "P010_10LE", "BGRx"])
def test_each_frame_has_its_own_regions_cut_to_the_roi(format, backend, tmp_path):
    """With each measure, because the regions share its wait, or wait alone."""
    random = np.random.default_rng(1)
    found = [random.integers(8, 60, (count, 4)).tolist() for count in (3, 0, 200, 1)]
    pictures = [frames.noise(format, 75, 99, seed) for seed in range(len(found))]
    detector = regions.add(*([("a", *box) for box in each] for each in found), file=tmp_path / "in")
    elements = [f"cudastats regions=a roi=11,9,61,55 measure={m}" for m in ("basic", "health", 0)]
    elements[0] = f"{detector} ! {elements[0]}"
    for results in measure_series(elements, format, pictures, backend=backend):
        assert len(results) == len(found)
        for result, picture, boxes in zip(results, pictures, found):
            ends = [(max(x, 11), max(y, 9), min(x + w, 72), min(y + h, 64)) for x, y, w, h in boxes]
            cut = [(x, y, right - x, bottom - y) for x, y, right, bottom in ends]
            assert_regions_equal_numpy(result, format, picture, cut)


def test_regions_come_with_their_types_as_text(tmp_path):
    odd = 'a "b"\\\t\n\u00e9%s'
    found = [(odd, 1, 1, 2, 2, 0.25), ("", 2, 2, 2, 2), ("traffic light", 3, 3, 2, 2, 1)]
    elements = [
        f"{regions.add(found, file=tmp_path / 'in')} ! cudastats regions=*",
        "cudastats regions=" + quote("traffic light"),
        "cudastats regions=bus",
        "cudastats",
    ]
    (every,), (one,), (none,), (off,) = measure_series(
        elements, "GRAY8", [frames.noise("GRAY8", 9, 9)]
    )
    assert every["region-type"] == [odd, "", "traffic light"]
    assert every["region-confidence"] == [0.25, None, 1]
    assert (one["region-x"], none["region-count"], none["region-y-mean"]) == ([3], 0, [])
    assert none.keys() == every.keys() and not any(name.startswith("region") for name in off)


@pytest.mark.parametrize("format, full", [("GRAY8", 255), ("GRAY16_LE", 65535)])
def test_totals_of_the_largest_frame_are_exact(format, full, backend):
    side = 16384
    picture = frames.flat(format, side, side, [full])
    picture[0][-1, -1] = full - 1
    element = f"cudastats measure=basic+histogram bins=2 histogram-range={full - 1},{full + 1}"
    result = channel(measure(element, format, picture, backend=backend), "y")
    assert result["sum"] == full * side**2 - 1
    assert result["norm-l2"] == (full**2 * side**2 - 2 * full + 1) ** 0.5
    assert result["stddev"] == pytest.approx((side**2 - 1) ** 0.5 / side**2, rel=1e-9)
    assert (result["min-x"], result["min-y"]) == (side - 1, side - 1)
    assert result["histogram"] == [1, side**2 - 1]


@pytest.mark.parametrize(
    "bins, low, high", [(256, 0, 256), (7, 0, 256), (10, 16, 236), (512, -128, 384), (1, 5, 6)]
)
def test_even_bins_equal_numpy(bins, low, high):
    picture = frames.noise("I420", 75, 99)
    element = f"cudastats measure=histogram bins={bins} histogram-range={low},{high}"
    result = measure(element, "I420", picture)
    for prefix, plane in zip("yuv", picture):
        want = np.histogram(plane[plane.astype(int) < high], bins, (low, high))[0].tolist()
        assert channel(result, prefix) == {"histogram": want}


@pytest.mark.parametrize("text", ["64,5,300", " 64; 5; 300;"])
@pytest.mark.parametrize("format", ["NV12", "P010_10LE", "BGRx", "RGBP"])
def test_each_channel_may_have_its_own_bins(format, text, backend):
    picture, scale = frames.noise(format, 75, 99), 1 << frames.FORMATS[format].depth
    element = f"cudastats measure=histogram bins=9 channel-bins={quote(text)}"
    result = measure(element, format, picture, backend=backend)
    for prefix, plane, bins in zip(prefixes(format), picture, [64, 5, 300]):
        want = np.bincount(plane.astype(int).ravel() * bins // scale, minlength=bins)
        assert result[f"{prefix}-histogram"] == want.tolist()


def test_channel_bins_follow_the_range_and_give_way_to_levels():
    picture = frames.noise("I420", 75, 99)
    element = "cudastats measure=histogram channel-bins=4 histogram-range=16,236"
    ranged, levelled = measure_series([element, f"{element} levels=0,256"], "I420", [picture])
    for prefix, plane in zip("yuv", picture):
        want = np.histogram(plane[plane < 236], 4, (16, 236))[0].tolist()
        assert ranged[0][f"{prefix}-histogram"] == want
        assert levelled[0][f"{prefix}-histogram"] == [plane.size]


@pytest.mark.parametrize(
    "format, text, message",
    [
        ("NV12", "8,0,8", "0 is not from 1 to 65536"),
        ("NV12", "8,8,65537", "65537 is not from 1 to 65536"),
        ("NV12", "8,8", "there are 2 numbers; NV12 needs one, or one for each of its 3 channels"),
        ("GRAY8", "8,8,8", "there are 3 numbers; GRAY8 needs one"),
        ("RGBA", "8,8,8,8", "expected one number for each channel, and at most 3"),
        ("NV12", "8,8;8", "expected one number for each channel"),
        ("NV12", "8;;8", "expected one number for each channel"),
        ("NV12", " ", "expected one number for each channel"),
        ("NV12", "8.5", '"8.5" is not an integer'),
    ],
)
def test_bad_channel_bins_are_an_error(format, text, message):
    element = f"cudastats backend=cpu channel-bins={quote(text)}"
    assert refusal(element, format).startswith(f"channel-bins: {message}")


def test_each_channel_may_have_its_own_levels():
    levels = [[0, 16, 236, 256], [100, 128], [-5, 1, 2, 3, 1000]]
    picture = frames.noise("NV12", 75, 99)
    text = quote("; ".join(", ".join(map(str, edges)) for edges in levels))
    result = measure(f"cudastats measure=histogram levels={text}", "NV12", picture)
    for prefix, plane, edges in zip("yuv", picture, levels):
        assert (
            result[f"{prefix}-histogram"] == np.histogram(plane, np.array(edges) - 0.5)[0].tolist()
        )


@pytest.mark.parametrize(
    "format, depth, bins",
    [("P010_10LE", 10, 256), ("I420_10LE", 10, 7), ("GRAY16_LE", 12, 100), ("P016_LE", 16, 65536)],
)
def test_bins_cover_the_scale_of_the_depth(format, depth, bins):
    picture = frames.noise(format, 75, 99, high=1 << depth)
    result = measure(f"cudastats measure=histogram bins={bins} bit-depth=12", format, picture)
    for prefix, plane in zip("yuv", picture):
        assert result[f"{prefix}-histogram"] == np.histogram(plane, bins, (0, 2**depth))[0].tolist()


@pytest.mark.parametrize("format", frames.COMMON_FORMATS)
def test_in_range_equals_opencv(format):
    picture = frames.noise(format, 75, 99, high=256)
    ranges = [(16, 235), (100, 100), (-5, 60)][: len(picture)]
    text = quote(";".join(f"{low},{high}" for low, high in ranges))
    result = measure(f"cudastats measure=in-range count-range={text}", format, picture)
    for prefix, plane, (low, high) in zip(prefixes(format), picture, ranges):
        assert channel(result, prefix) == {
            "in-range": cv2.countNonZero(cv2.inRange(plane, low, high))
        }


@pytest.mark.parametrize(
    "text, message",
    [
        ("9,8", "count-range: low (9) is greater than high (8)"),
        ("9", "count-range: a range needs two numbers"),
        ("0,1;0,2", "count-range: there are 2 lists; RGBA needs one, or one for each of its 3"),
    ],
)
def test_a_bad_count_range_is_an_error(text, message):
    assert message in refusal(f"cudastats backend=cpu count-range={quote(text)}", "RGBA")


def expected_health(plane, previous, black, white):
    margin = (white - black) / 20
    return {
        "sharpness": pytest.approx(cv2.Laplacian(plane.astype(float), cv2.CV_64F).var(), rel=1e-12),
        "motion": None if previous is None else pytest.approx(cv2.absdiff(plane, previous).mean()),
        "dark-fraction": (plane <= black + margin).mean(),
        "bright-fraction": (plane >= white - margin).mean(),
    }


def health_of(result):
    return {
        name: result[name] for name in ("sharpness", "motion", "dark-fraction", "bright-fraction")
    }


@pytest.mark.parametrize(
    "format, tags, black, white",
    [
        ("NV12", "", 16, 235),
        ("NV12", "colorimetry=1:4:0:0", 0, 255),
        ("P010_10LE", "", 64, 940),
        ("GRAY8", "", 0, 255),
        ("GRAY16_LE", "", 0, 65535),
        ("BGRx", "", 0, 255),
    ],
)
@pytest.mark.parametrize("shape", [(1, 1), (2, 37), (75, 99)])
def test_health_equals_opencv(format, tags, black, white, shape):
    pictures = [frames.noise(format, *shape, seed) for seed in range(3)]
    planes = [luma(format, picture) for picture in pictures]
    results = measure_all("cudastats measure=health", format, pictures, tags)
    for result, plane, previous in zip(results, planes, [None, *planes]):
        assert health_of(result) == expected_health(plane, previous, black, white)


def test_motion_is_since_the_last_measured_frame_in_the_region(backend):
    pictures = [frames.noise("RGB", 75, 99, seed) for seed in range(5)]
    planes = [luma("RGB", picture)[7:37, 11:51].copy() for picture in pictures[::2]]
    element = f"{TIMED} ! cudastats measure=basic+health interval=80000000 roi=11,7,40,30"
    results = measure_all(element, "RGB", pictures, backend=backend)
    assert [health_of(result) for result in results] == [
        expected_health(plane, previous, 0, 255) for plane, previous in zip(planes, [None, *planes])
    ]
    assert results[-1]["b-sum"] == pictures[-1][2][7:37, 11:51].sum()


def test_the_sharpest_frame_does_not_overflow(backend):
    """The squares of its Laplacian add up to just under 2^64."""
    board = np.tile(np.array([[0, 65535], [65535, 0]], "<u2"), (8192, 8192))
    result = measure("cudastats measure=health", "GRAY16_LE", [board], backend=backend)
    assert result["sharpness"] == (4 * 65535) ** 2


def test_samples_above_the_bit_depth_count_as_full_scale(backend):
    (plane,) = frames.noise("GRAY16_LE", 75, 99, high=5000)
    elements = ["cudastats measure=basic+histogram+health bit-depth=12", "cudacorners bit-depth=12"]
    pictures = [[plane], [plane.clip(0, 4095)]]
    stats, corners = measure_series(elements, "GRAY16_LE", pictures, backend=backend)
    assert stats[0]["y-max"] == 4095 and channel(stats[0], "y") == channel(stats[1], "y")
    assert health_of(stats[1]) == {**health_of(stats[0]), "motion": 0}
    assert corners[0]["score"] == corners[1]["score"] != []
