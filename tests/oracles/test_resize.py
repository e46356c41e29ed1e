"""cudaresize against OpenCV, Pillow, the float64 formula, videoscale and videoflip."""

import functools
import re

import numpy as np
import pytest

import frames
import regions
import support
from resizing import METHODS, by_formula, by_library, centre_crop, letterbox, matrix

TURNS = {
    "identity": lambda plane: plane,
    "90r": lambda plane: np.rot90(plane, -1),
    "180": lambda plane: np.rot90(plane, 2),
    "90l": np.rot90,
    "horiz": np.fliplr,
    "vert": np.flipud,
    "ul-lr": np.transpose,
    "ur-ll": lambda plane: np.rot90(plane, 2).T,
}
resize_each = functools.partial(support.process_at_sizes, "cudaresize")


def stacked(picture):
    return np.dstack(picture[:3]) if len(picture) > 1 else picture[0]


SIZES = {
    (500, 500): [(480, 480), (250, 250), (125, 125), (31, 32), (500, 77), (1, 1), (333, 750)],
    (800, 534): [(224, 224), (200, 133), (100, 67), (50, 33), (400, 267), (801, 533)],
    (37, 21): [(224, 224), (74, 42), (111, 49), (36, 22), (37, 1), (640, 3)],
    (1, 1): [(5, 4)],
    (3, 90): [(2, 7), (9, 35)],
    (16384, 2): [(1, 1), (5461, 3), (16383, 2)],
}


@pytest.mark.parametrize("format", ["GRAY8", "RGB"])
@pytest.mark.parametrize("size", SIZES, ids=str)
def test_the_bytes_are_the_librarys(size, format, backend):
    picture = frames.noise(format, *size[::-1])
    cases = [(*new, method) for new in SIZES[size] for method in METHODS]
    settings = [(width, height, f"method={method}") for width, height, method in cases]
    for (width, height, method), got in zip(cases, resize_each(settings, format, picture, backend)):
        want = by_library(method, stacked(picture), width, height)
        error = np.abs(stacked(got).astype(int) - want).max()
        assert error <= (method == "area"), (width, height, method)


def test_area_seldom_differs_from_opencv_when_it_shrinks(backend):
    picture = frames.noise("GRAY8", 534, 800)
    half, other = resize_each(
        [(400, 267, "method=area"), (301, 199, "method=area")], "GRAY8", picture, backend
    )
    assert np.array_equal(half[0], by_library("area", picture[0], 400, 267))
    assert np.mean(other[0] != by_library("area", picture[0], 301, 199)) < 0.002


@pytest.mark.parametrize("format", [f for f in frames.COMMON_FORMATS if f != "RGB"])
def test_every_plane_of_every_format(format, backend):
    picture = frames.noise(format, 48, 66)
    cases = [(*size, method) for size in ((22, 30), (100, 58)) for method in METHODS]
    settings = [(width, height, f"method={method}") for width, height, method in cases]
    tags = "chroma-site=jpeg" if format in frames.YUV else ""
    outputs = resize_each(settings, format, picture, backend, tags)
    for (width, height, method), got in zip(cases, outputs):
        for plane, result, shape in zip(picture, got, frames.shapes(format, height, width)):
            if plane.dtype == np.uint8:
                want, tolerance = by_library(method, plane, *shape[::-1]), method == "area"
            elif method == "nearest":
                want, tolerance = by_library(method, plane.astype("f4"), *shape[::-1]), 0
            else:
                want = by_formula(method, plane, *shape[::-1]).clip(0, frames.full_scale(format))
                tolerance = 0.51
            assert np.abs(result - want.astype(float)).max() <= tolerance, (width, method)


@pytest.mark.parametrize("method", [method for method in METHODS if method != "nearest"])
def test_the_formula_is_the_librarys_for_floats(method):
    plane = np.random.default_rng(0).random((48, 66), "f4")
    for size in (22, 30), (100, 58):
        assert (
            np.abs(by_formula(method, plane, *size) - by_library(method, plane, *size)).max() < 1e-5
        )


def test_thousands_of_deep_samples_add_up_without_a_drift(backend):
    picture = frames.flat("GRAY16_LE", 3, 16383, [65534])
    cases = [(1, 1, f"method={method}") for method in METHODS]
    assert {got[0].item() for got in resize_each(cases, "GRAY16_LE", picture, backend)} == {65534}


def test_the_roi_is_cut_out_and_turned_before_it_is_scaled(backend):
    picture = frames.noise("RGB", 61, 83)
    cases = [(turn, method) for turn in TURNS for method in ("linear", "bicubic", "nearest")]
    settings = [(31, 44, f"roi=7,5,59,99 video-direction={t} method={m}") for t, m in cases]
    for (turn, method), got in zip(cases, resize_each(settings, "RGB", picture, backend)):
        upright = np.dstack([TURNS[turn](plane[5:, 7:66]) for plane in picture])
        assert np.array_equal(stacked(got), by_library(method, upright, 31, 44)), (turn, method)


@pytest.mark.parametrize("turn", TURNS)
def test_a_turn_is_videoflips(turn, tmp_path):
    support.launch(
        "videotestsrc num-buffers=1 pattern=colors"
        " ! video/x-raw,format=I420,width=32,height=24,chroma-site=jpeg"
        f" ! tee name=t ! queue ! cudaresize backend=cpu video-direction={turn}"
        f" ! filesink location={tmp_path}/ours"
        f" t. ! queue ! videoflip video-direction={turn} ! filesink location={tmp_path}/theirs"
    )
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()


def test_phone_video_comes_out_upright(backend, tmp_path):
    support.launch(
        f"filesrc location={support.CLIP.with_name('phone.mov')} ! qtdemux ! jpegdec"
        f" ! tee name=t ! queue ! filesink location={tmp_path}/stored"
        f" t. ! queue ! cudaresize backend={backend} video-direction=auto width=24"
        f" ! filesink location={tmp_path}/upright"
    )
    stored = frames.unpack("I420", 48, 64, (tmp_path / "stored").read_bytes())
    upright = frames.unpack("I420", 32, 24, (tmp_path / "upright").read_bytes())
    want = [by_library("bicubic", np.rot90(frame[0], -1), 24, 32) for frame in stored]
    assert len(want) == 2 and np.array_equal([frame[0] for frame in upright], want)


@pytest.mark.parametrize(
    "format, site",
    [("P016_LE", "jpeg"), ("P016_LE", "mpeg2"), ("P016_LE", "cosited"), ("I422_12LE", "mpeg2")],
)
def test_chroma_stays_on_its_sites(format, site, backend):
    """U and V are ramps in x and y, so each output sample tells where it was taken from."""
    halved, scale = frames.FORMATS[format].halved, frames.full_scale(format) // 128

    def positions(width, height):
        cosited = site != "jpeg", site == "cosited"
        x, y = (
            np.arange(-(-size >> half)) * (1 + half) + (1 if half and not on else 0.5)
            for size, half, on in zip((width, height), halved, cosited)
        )
        return np.meshgrid(x, y)

    ramps = [np.rint(scale * axis).astype("<u2") for axis in positions(101, 75)]
    picture = [np.zeros((75, 101), "<u2"), *ramps]
    settings = [(37, 51, f"roi=3,5,90,67 method=linear video-direction={turn}") for turn in TURNS]
    outputs = resize_each(settings, format, picture, backend, f"chroma-site={site}")
    x, y = positions(37, 51)
    for turn, got in zip(TURNS, outputs):
        for source, result in zip(np.meshgrid([3, 93], [5, 72]), got[1:]):
            (origin, right), (below, _) = TURNS[turn](source)
            want = origin + (right - origin) * x / 37 + (below - origin) * y / 51
            assert np.abs(result - scale * want)[2:-2, 2:-2].max() <= 1, turn


def test_a_filter_for_cosited_chroma_is_centred_on_the_site(backend):
    picture = frames.noise("I420_10LE", 32, 96)
    (got,) = resize_each([(32, 32, "")], "I420_10LE", picture, backend, "chroma-site=mpeg2")
    middles = ((2 * np.arange(16) + 0.5) * 3 - 0.5) / 2 + 0.5
    frames.assert_within(
        [got[1]], [(picture[1] @ matrix("bicubic", 48, middles, 3).T).clip(0, 1023)], 0.51
    )


def test_letterbox_and_crop_keep_the_shape(backend):
    picture = frames.noise("BGRx", 53, 120)
    cases = [
        (64, 64, "fit=letterbox fill=10,20,30"),
        (200, 41, "fit=letterbox"),
        (33, 33, "fit=crop"),
    ]
    tall, wide, cropped = resize_each(cases, "BGRx", picture, backend)
    source = stacked(picture)
    assert np.array_equal(stacked(tall), letterbox("bicubic", source, 64, 64, (10, 20, 30))[0])
    assert np.array_equal(stacked(wide), letterbox("bicubic", source, 200, 41, (0, 0, 0))[0])
    assert np.array_equal(stacked(cropped), centre_crop("bicubic", source, 33, 33))


@pytest.mark.parametrize(
    "format, tags, values",
    [
        ("NV12", "colorimetry=bt709", [63, 102, 240]),
        ("P010_10LE", "colorimetry=bt601", [326, 361, 960]),
        ("GRAY16_LE", "", [19595]),
        ("GBR_10LE", "", [1023, 0, 0]),
        ("RGBA64_LE", "", [65535, 0, 0, 65535]),
    ],
)
def test_the_fill_is_converted_to_the_streams_colours(format, tags, values):
    cases = [(16, 32, "fit=letterbox fill=255,0,0")]
    (got,) = resize_each(cases, format, frames.noise(format, 16, 32), "cpu", tags)
    assert [np.unique(plane[:4]).tolist() for plane in got] == [[value] for value in values]


def output_size(pipeline, source="width=320,height=240,pixel-aspect-ratio=1/1"):
    printed = support.launch(
        f"-v videotestsrc num-buffers=1 ! video/x-raw,format=I420,{source} ! {pipeline} ! fakesink"
    ).stdout
    caps = re.findall(r"fakesink0.GstPad:sink: caps = (.*)", printed)[-1]
    fields = ("width", "height", "pixel-aspect-ratio")
    return " ".join(re.search(rf"{field}=\(\w+\)([\d/]+)", caps)[1] for field in fields)


@pytest.mark.parametrize(
    "settings, want",
    [
        ("", "320 240 1/1"),
        ("width=160", "160 120 1/1"),
        ("height=100", "133 100 1/1"),
        ("! video/x-raw,width=160", "160 120 1/1"),
        ("roi=10,10,101,51", "101 51 1/1"),
        ("roi=0,0,100,50 height=100", "200 100 1/1"),
        ("video-direction=90l width=120", "120 160 1/1"),
        ("width=100 ! video/x-raw,height=100", "100 100 4/3"),
        ("width=100 height=100 fit=letterbox", "100 100 1/1"),
        ("! video/x-raw,height=120,pixel-aspect-ratio=4/3", "120 120 4/3"),
        ("height=100 ! 'video/x-raw,width=[2,4096,2]'", "132 100 1/1"),
        ("! 'video/x-raw,width=[1,80]'", "80 60 1/1"),
        ("! 'video/x-raw,height=[1,60]'", "80 60 1/1"),
        ("! 'video/x-raw,width=64,height=48;video/x-raw,width=320,height=240'", "320 240 1/1"),
        ("width=32 ! 'video/x-raw,width=64,height=48;video/x-raw,width=32,height=24'", "32 24 1/1"),
    ],
)
def test_the_output_size(settings, want):
    assert output_size(f"cudaresize backend=cpu {settings}") == want


@pytest.mark.parametrize(
    "caps",
    [
        "width=640,height=480",
        "width=300,height=300",
        "pixel-aspect-ratio=1/1",
        "width=640,pixel-aspect-ratio=1/1",
        "width=640,height=[1,200]",
    ],
)
def test_the_pixel_aspect_ratio_is_videoscales(caps):
    source = "width=720,height=576,pixel-aspect-ratio=64/45"
    ours = output_size(f"cudaresize backend=cpu ! video/x-raw,{caps}", source)
    assert ours == output_size(f"videoscale ! video/x-raw,{caps}", source)


@pytest.mark.parametrize("tags", ["", "colorimetry=1:0:0:0"])
@pytest.mark.parametrize("before, after", [(720, 360), (360, 720)])
def test_untagged_video_keeps_its_colours_at_another_height(before, after, tags, tmp_path):
    branches = (
        f"t. ! queue ! {element} ! cudanv12convert backend=cpu ! video/x-raw,format=RGB"
        f" ! filesink location={tmp_path}/{i}"
        for i, element in enumerate(["identity", f"cudaresize backend=cpu width=16 height={after}"])
    )
    picture = frames.flat("I420", before, 16, [140, 90, 70])
    support.feed("tee name=t " + " ".join(branches), "I420", [picture], tags)
    assert (tmp_path / "0").read_bytes()[:3] == (tmp_path / "1").read_bytes()[:3]


def test_a_letterbox_into_square_pixels_shows_the_display_shape():
    picture = frames.flat("GRAY8", 40, 40, [200])
    cases = [(40, 40, "fit=letterbox ! video/x-raw,pixel-aspect-ratio=1/1")]
    (got,) = resize_each(cases, "GRAY8", picture, "cpu", "pixel-aspect-ratio=2/1")
    assert got[0][:, 0].tolist() == [0] * 10 + [200] * 20 + [0] * 10


@pytest.mark.parametrize(
    "settings, want",
    [
        ("width=32 height=24", [("a", 4, 2, 6, 3), ("edge", 30, 0, 2, 4)]),
        ("roi=10,0,20,40 width=40", [("a", 0, 10, 20, 10)]),
        ("video-direction=90r", [("a", 38, 9, 5, 11), ("edge", 41, 60, 7, 4)]),
        ("width=64 height=64 fit=letterbox", [("a", 9, 13, 11, 5), ("edge", 60, 8, 4, 7)]),
        ("width=48 height=48 fit=crop", [("a", 1, 5, 11, 5)]),
    ],
)
def test_regions_move_with_the_pixels(settings, want, tmp_path):
    boxes = [("a", 9, 5, 11, 5, 0.5), ("edge", 60, -3, 30, 10, 0.5), ("out", 70, 0, 5, 5, 0.5)]
    pipeline = (
        f"{regions.add(boxes)} ! cudaresize backend=cpu {settings}"
        f" ! {regions.record(tmp_path / 'regions')} ! fakesink"
    )
    support.feed(pipeline, "NV12", [frames.noise("NV12", 48, 64)] * 8)
    for kind in ["roi"] + ["object"] * (support.gstreamer_version() >= (1, 24)):
        assert regions.recorded(tmp_path / "regions", kind) == [[(*box, 0.5) for box in want]] * 8


@pytest.mark.parametrize(
    "settings, message",
    [
        ("width=30 ! video/x-raw,width=32", "width: downstream does not accept 30; .* 32x24"),
        ("height=30 ! 'video/x-raw,height=[1,24]'", "height: downstream does not accept 30"),
        ("roi=64,0,5,5", "roi: "),
        ("fill=1,2", 'fill: "1,2" is not a colour'),
        ("fill=256", 'fill: "256" is not a colour'),
        ("video-direction=custom", "video-direction: custom is not supported"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    assert re.match(message, support.refusal(f"cudaresize backend=cpu {settings}"))
