import cv2
import numpy as np
import pytest

import frames
import regions
from measuring import luma, measure_all, texture, textured
from support import feed, measure, process, process_all, quote, refusal


def assert_like_opencv(
    result, plane, inside, connectivity=8, areas=(1, np.inf), most=256, at=(0, 0)
):
    """Returns the pixels of the blobs within `areas`. CCL_WU numbers blobs in raster order."""
    count, labels, stats, centres = cv2.connectedComponentsWithStatsWithAlgorithm(
        inside.astype("u1"), connectivity, cv2.CV_32S, cv2.CCL_WU
    )
    area, highest = stats[:, cv2.CC_STAT_AREA], np.zeros(count, int)
    fitting = 1 + np.flatnonzero((area[1:] >= areas[0]) & (area[1:] <= areas[1]))
    listed = fitting[np.argsort(-area[fitting], kind="stable")][:most]
    np.maximum.at(highest, labels.ravel(), plane.ravel())

    assert (result["total"], result["count"]) == (len(fitting), len(listed))
    for field, want in zip(["x", "y", "width", "height", "area"], (stats + [*at, 0, 0, 0]).T):
        assert result[field] == want[listed].tolist(), field
    for field, want in zip(["center-x", "center-y"], (centres + at).T):
        assert result[field] == want[listed].tolist(), field
    sums = np.bincount(labels.ravel(), plane.ravel(), count)
    assert result["mean"] == (sums[listed] / area[listed]).tolist()
    assert result["max"] == highest[listed].tolist()
    return np.isin(labels, fitting)


def otsu(plane):
    return cv2.threshold(plane, 0, 1, cv2.THRESH_OTSU)[0]


@pytest.mark.parametrize("format", frames.COMMON_FORMATS)
def test_every_format_gives_opencvs_blobs_at_otsus_threshold(format):
    picture = textured(format, 67, 131)
    plane = luma(format, picture)
    result = measure("cudablobs", format, picture)
    assert result["count"] > 3
    assert np.array_equal(plane > result["threshold"], plane > otsu(plane))
    assert_like_opencv(result, plane, plane > otsu(plane))


def spiral(height, width):
    y, x = np.mgrid[:height, :width]
    ring = np.minimum(np.minimum(x, width - 1 - x), np.minimum(y, height - 1 - y))
    return (ring % 2 == 0) != ((x == ring) & (y == ring + 1))


@pytest.mark.parametrize(
    "size", [(301, 603), (99, 4), (4, 99), (1, 65), (65, 1), (1, 1), (64, 512)]
)
def test_hard_shapes_have_opencvs_parts_on_every_run(backend, size):
    y, x = np.mgrid[: size[0], : size[1]]
    noise = np.random.default_rng(1).random(size)
    shapes = [spiral(*size), (x % 2 == 0) | (y == y.max()), (y % 2 == 0) | (x == x.max())]
    shapes += [(x + y) % 2 == 0, (x + y) % 3 == 0, noise < 0.41, noise < 0.59, x >= 0, x < 0]
    planes = [(shape * (1 + 254 * noise)).astype("u1") for shape in shapes] * 2
    for connectivity in 4, 8:
        element = f"cudablobs threshold=0 connectivity={connectivity} max-blobs=2000"
        results = measure_all(element, "GRAY8", [[plane] for plane in planes], backend=backend)
        assert len(results) == len(planes)
        for result, plane in zip(results, planes):
            assert_like_opencv(result, plane, plane > 0, connectivity, most=2000)


@pytest.mark.parametrize("most", [256, 1 << 20])
def test_half_a_million_blobs_are_no_error(backend, most):
    plane = np.random.default_rng(2).integers(0, 256, (2160, 3840), "u1")
    element = f"cudablobs threshold=127 connectivity=4 max-blobs={most} post-messages=false"
    result = measure(element, "GRAY8", [plane], backend=backend)
    assert result["total"] > 500000
    assert_like_opencv(result, plane, plane > 127, 4, most=most)


@pytest.mark.parametrize("format", ["GRAY8", "NV12", "RGBA", "P010_10LE"])
def test_the_mask_has_the_dark_blobs_within_the_limits_listed_or_not(format):
    picture, full = textured(format, 90, 120), frames.full_scale(format)
    plane, threshold = luma(format, picture), full * 45 // 100
    element = f"cudablobs polarity=dark threshold={threshold} min-area=9 max-area=150 max-blobs=2"
    result = measure(element, format, picture)
    kept = assert_like_opencv(result, plane, plane <= threshold, areas=(9, 150), most=2)
    assert result["total"] > 2 and kept.sum() < (plane <= threshold).sum()
    want = frames.as_gray(format, kept * full, picture)
    frames.assert_within(process(f"{element} output=mask", format, picture), want, 0)


def test_frames_that_the_interval_skips_get_their_own_mask():
    planes = [texture(40, 50, seed) for seed in range(3)]
    element = "queue ! rawvideoparse use-sink-caps=true ! cudablobs output=mask interval=9000000000"
    masks = process_all(element, "GRAY8", [[plane] for plane in planes])
    for (mask,), plane in zip(masks, planes):
        assert np.array_equal(mask, 255 * (plane > otsu(plane)))


def test_a_roi_is_the_whole_picture_but_positions_are_the_frames(tmp_path):
    plane = texture(80, 100, full=4095)
    part, path = plane[7:57, 13:74], tmp_path / "regions"
    element = f"cudablobs roi=13,7,61,50 bit-depth=12 label={quote('hot, very')}"
    result = measure(element, "GRAY16_LE", [plane])
    assert_like_opencv(result, part, part > otsu(part.copy()), at=(13, 7))

    feed(f"{element} backend=cpu ! {regions.record(path)} ! fakesink", "GRAY16_LE", [[plane]])
    boxes = zip(*(result[field] for field in ("x", "y", "width", "height")))
    assert regions.recorded(path) == [[("hot, very", *box, None) for box in boxes]]


def test_a_flat_frame_has_opencvs_threshold():
    (plane,) = frames.flat("GRAY8", 9, 9, [70])
    assert measure("cudablobs", "GRAY8", [plane])["threshold"] == otsu(plane)


@pytest.mark.parametrize(
    "settings, message",
    [
        ("connectivity=6", "connectivity: 6 is not 4 or 8"),
        ("min-area=9 max-area=8", "max-area: 8 is less than min-area, 9"),
        ("threshold=30315", "threshold: 30315 is above 255, the highest value at 8 bits"),
        ("label='\"\"'", "label: it is empty, or not UTF-8"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    assert refusal(f"cudablobs backend=cpu {settings}") == message
