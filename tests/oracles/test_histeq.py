import cv2
import numpy as np
import pytest
import skimage.exposure

import frames
from support import process, process_all, process_each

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
def test_clahe_equals_opencv_on_varied_pictures(clip):
    element = f"cudahisteq mode=clahe clip-limit={clip}"
    assert_equals_opencv(element, cv2.createCLAHE(clip).apply, (360, 640))


@pytest.mark.parametrize("format", ["GRAY8", "GRAY16_LE"])
def test_clahe_equals_opencv_at_every_clip_limit_and_depth(backend, format):
    plane, clips = frames.scene(363, 640, full=frames.full_scale(format)), [0, 2, 5, 40]
    elements = [f"cudahisteq mode=clahe clip-limit={clip}" for clip in clips]
    got = sum(process_each(elements, format, [plane], backend=backend), [])
    frames.assert_within(got, [cv2.createCLAHE(clip).apply(plane) for clip in clips], 0)


def test_clahe_of_a_p010_copy_has_the_same_mean(backend):
    picture = [frames.scene(360, 640), *frames.noise("NV12", 360, 640)[1:]]
    element = "cudahisteq mode=clahe clip-limit=0"
    shallow = process(element, "NV12", picture)[0]
    deep = process(element, "P010_10LE", [4 * p.astype("u2") for p in picture], backend=backend)[0]
    assert abs(shallow.mean() / 255 - deep.mean() / 1023) < 0.01


@pytest.mark.parametrize("tiles", [(8, 8), (1, 1), (3, 7), (64, 64)])
@pytest.mark.parametrize("shape", [(128, 192), (128, 191), (97, 192), (2, 3), (1, 1)])
def test_clahe_equals_opencv_on_every_grid(shape, tiles):
    element = "cudahisteq mode=clahe tiles-x={} tiles-y={}".format(*tiles)
    assert_equals_opencv(element, cv2.createCLAHE(2, tiles).apply, shape)


MODES = {"global": cv2.equalizeHist, "clahe": cv2.createCLAHE(2).apply}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("format", ["NV12", "I420", "Y42B", "Y444"])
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


def equalised(plane, full):
    """The float64 formula."""
    sums = np.cumsum(np.bincount(plane.ravel()))
    lowest = sums[plane.min()]
    return (sums[plane] - lowest) * full / (plane.size - lowest)


def stretched(plane, full, low=1, high=99):
    ordered = np.sort(plane, axis=None)
    ends = [ordered[min(plane.size - 1, int(plane.size * end / 100))] for end in (low, high)]
    return np.interp(plane, ends, [0, full])


DEEP = {"global": equalised, "stretch": stretched}
# Rounding, after a float32 product of up to 65535.
ROUNDED = 0.51


@pytest.mark.parametrize("mode", DEEP)
@pytest.mark.parametrize(
    "format, depth",
    [("NV12", 8), ("I420_10LE", 10), ("P010_10LE", 10), ("P016_LE", 16)]
    + [("GRAY16_LE", depth) for depth in (8, 12, 14, 16)],
)
def test_every_depth_follows_the_formula(format, depth, mode):
    full = (1 << depth) - 1
    y = frames.scene(75, 99, full=full).astype(frames.sample_type(format))
    picture = [y, *frames.noise(format, 75, 99)[1:]]
    tags = "" if format == "GRAY16_LE" else FULL
    got = process(f"cudahisteq mode={mode} bit-depth={depth}", format, picture, tags)
    frames.assert_within(got, [DEEP[mode](y, full), *picture[1:]], ROUNDED)


@pytest.mark.parametrize("format, unit", [("P010_10LE", 4), ("P016_LE", 256)])
def test_deep_limited_range_is_expanded_and_compressed(format, unit):
    (y, u, v), full = frames.noise(format, 75, 99), frames.full_scale(format)
    expanded = np.floor(np.clip(y / unit - 16, 0, 219) * full / 219 + 0.5).astype(int)
    want = (equalised(expanded, full) * 219 / full + 16) * unit
    frames.assert_within(process("cudahisteq", format, [y, u, v]), [want, u, v], 1)


def test_a_narrow_thermal_range_is_stretched_over_the_scale(backend):
    (plane,) = frames.noise("GRAY16_LE", 120, 160, low=51241, high=52182)
    ends = [(1, 99), (0, 100), (20, 45.5)]
    elements = [
        f"cudahisteq mode=stretch low-percentile={low} high-percentile={high}" for low, high in ends
    ]
    for end, (got,) in zip(ends, process_each(elements, "GRAY16_LE", [plane], backend=backend)):
        assert (got.min(), got.max()) == (0, 65535)
        frames.assert_within([got], [stretched(plane, 65535, *end)], ROUNDED)


def test_stretch_leaves_a_picture_with_one_level_between_the_percentiles():
    (plane,) = frames.flat("GRAY8", 20, 20, [90])
    plane[3, 3] = 200
    frames.assert_within(process("cudahisteq mode=stretch", "GRAY8", [plane]), [plane], 0)


@pytest.mark.parametrize("mode", MODES)
def test_strength_blends_with_the_input(mode):
    plane, strengths = frames.scene(75, 99), [0, 0.3, 0.75]
    elements = [f"cudahisteq mode={mode} strength={strength}" for strength in strengths]
    want = [(1 - strength) * plane + strength * MODES[mode](plane) for strength in strengths]
    frames.assert_within(sum(process_each(elements, "GRAY8", [plane]), []), want, ROUNDED)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("format", frames.RGB)
def test_rgb_gets_the_equalised_luma_and_keeps_its_hue(format, mode):
    full = frames.full_scale(format)
    picture = frames.noise(format, 75, 99, low=60 * full // 255, high=200 * full // 255)
    got = process(f"cudahisteq mode={mode}", format, picture)
    before, after = (np.dstack(each[:3]).astype(int) for each in (picture, got))
    weights = np.array([299, 587, 114])
    luma = (before @ weights + 500) // 1000
    if full == 255:
        target = MODES[mode](luma.astype("u1")).astype(int)
    else:  # The tests of deep gray hold this to its references.
        gray = f"cudahisteq mode={mode} bit-depth={frames.FORMATS[format].depth}"
        target = process(gray, "GRAY16_LE", [luma.astype("<u2")])[0].astype(int)
    assert np.abs(after @ weights / 1000 - target).max() <= 1

    # The colour's differences from luma keep their direction, and their length where that fits.
    differences = before - luma[..., None]
    with np.errstate(divide="ignore", invalid="ignore"):
        room = np.where(differences > 0, full - target[..., None], target[..., None])
        factor = np.fmin(np.nanmin(room / np.abs(differences), axis=2, initial=1), 1)
    assert 0.05 < (factor < 1).mean() < 0.95 or mode == "clahe"
    assert np.abs(after - target[..., None] - factor[..., None] * differences).max() <= ROUNDED
    assert np.array_equal(got[3:], picture[3:])


@pytest.mark.parametrize("format", ["P010_10LE", "BGRx"])
def test_a_region_is_treated_as_the_whole_picture(format):
    picture = frames.noise(format, 60, 80, low=70, high=150)
    shrink = [2 if i and format != "BGRx" else 1 for i in range(len(picture))]
    regions = [np.s_[10 // n : 40 // n, 6 // n : 56 // n] for n in shrink]
    inner = process("cudahisteq mode=clahe", format, [p[r] for p, r in zip(picture, regions)])
    want = [plane.copy() for plane in picture]
    for plane, region, part in zip(want, regions, inner):
        plane[region] = part
    frames.assert_within(process("cudahisteq mode=clahe roi=6,10,50,30", format, picture), want, 0)


def thermal_frames():
    """A room, a hot thing that enters it and stays, and a cut to a colder room."""
    (room,) = frames.noise("GRAY16_LE", 60, 80, low=30000, high=30400)
    visited = room.copy()
    visited[10:30, 10:30] += 2000
    return [room, visited, visited, visited, room - 5000, visited - 5000]


def test_smoothing_averages_the_mapping_until_a_scene_cut(backend):
    planes = thermal_frames()
    element = "cudahisteq mode=stretch smoothing=0.75 low-percentile=0 high-percentile=100"
    results = process_all(element, "GRAY16_LE", [[plane] for plane in planes], backend=backend)
    mapping = 0
    for i, (plane, got) in enumerate(zip(planes, results)):
        new = np.interp(np.arange(65536), [plane.min(), plane.max()], [0, 65535])
        mapping = new if i in (0, 4) else 0.75 * mapping + 0.25 * new
        frames.assert_within(got, [mapping[plane]], 1)


def test_smoothing_steadies_clahe_and_settles_on_opencvs_result():
    first, second = frames.scene(64, 96), frames.scene(64, 96, seed=1)
    results = process_all(
        "cudahisteq mode=clahe smoothing=0.5", "GRAY8", [[first]] + [[second]] * 12
    )
    assert np.array_equal(results[0][0], MODES["clahe"](first))
    assert not np.array_equal(results[1][0], MODES["clahe"](second))
    assert np.array_equal(results[-1][0], MODES["clahe"](second))


@pytest.mark.parametrize("limited", [True, False])
@pytest.mark.parametrize("format", [f for f in frames.COMMON_FORMATS if f in frames.YUV])
def test_scaled_chroma_follows_the_gain_of_the_luma(format, limited):
    full = frames.full_scale(format)
    picture = [frames.scene(75, 99, full=full), *frames.noise(format, 75, 99)[1:]]
    elements = [f"cudahisteq mode=clahe chroma={chroma}" for chroma in ("keep", "scale")]
    kept, scaled = process_each(elements, format, picture, "" if limited else FULL)
    frames.assert_within([*kept[1:], scaled[0]], [*picture[1:], kept[0]], 0)
    want = frames.followed_chroma(format, picture, kept[0], limited)
    frames.assert_within(scaled[1:], want, ROUNDED)


def test_scaled_chroma_keeps_its_sites_in_an_odd_region(backend):
    picture = frames.noise("NV12", 60, 80, low=70, high=150)
    got = process("cudahisteq chroma=scale roi=5,7,40,31", "NV12", picture, backend=backend)
    luma, chroma = np.s_[7:38, 5:45], np.s_[3:19, 2:23]
    part = [picture[0][luma], picture[1][chroma], picture[2][chroma]]
    want = [plane.astype(float) for plane in picture[1:]]
    want[0][chroma], want[1][chroma] = frames.followed_chroma(
        "NV12", part, got[0][luma], True, (5, 7)
    )
    frames.assert_within(got[1:], want, ROUNDED)


@pytest.mark.parametrize("format", frames.RGB)
def test_scaled_rgb_keeps_the_ratios_of_its_channels_where_they_fit(backend, format):
    full = frames.full_scale(format)
    picture = frames.noise(format, 75, 99, high=full // 3)
    got = process("cudahisteq chroma=scale", format, picture, backend=backend)
    before, after = (np.dstack(each[:3]).astype(int) for each in (picture, got))
    luma = (before @ [299, 587, 114] + 500) // 1000
    gray = f"cudahisteq bit-depth={frames.FORMATS[format].depth}"
    target = process(gray, "GRAY16_LE", [luma.astype("<u2")])[0].astype(int)[..., None]
    differences = before - luma[..., None]
    gain = np.where(luma > 0, target[..., 0] / np.maximum(luma, 1), 1)[..., None]
    highest = differences.max(axis=2, keepdims=True)
    limit = np.where(highest > 0, (full - target) / np.maximum(highest, 1), np.inf)
    assert 0.05 < (limit < gain).mean() < 0.95
    assert np.abs(after - target - np.minimum(gain, limit) * differences).max() <= ROUNDED
    assert np.array_equal(got[3:], picture[3:])
