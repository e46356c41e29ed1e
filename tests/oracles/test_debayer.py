"""cudadebayer against OpenCV, its definition in float64, and photographs."""

import re
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
import pytest
import skimage
from scipy import ndimage

import frames
import support
from support import launch, process, quote, refusal

# OpenCV names the second row's second and third samples.
PATTERNS = {
    "rggb": cv2.COLOR_BayerBG2RGB,
    "bggr": cv2.COLOR_BayerRG2RGB,
    "grbg": cv2.COLOR_BayerGB2RGB,
    "gbrg": cv2.COLOR_BayerGR2RGB,
}
METHODS = "bilinear", "directional"
PHOTOGRAPHS = (
    "astronaut.png chelsea.png coffee.png hubble_deep_field.jpg ihc.png motorcycle_left.png"
    " retina.jpg rocket.jpg"
).split()
SHAPE = 45, 130
CLOSE = 0.6  # Rounding, after the errors of float32 at 16 bits.
MATRIX = [[1.6, -0.4, -0.2], [-0.3, 1.5, -0.2], [0.1, -0.6, 1.5]]


def noise(depth, shape=SHAPE):
    return np.random.default_rng(0).integers(0, 1 << depth, shape, "u1" if depth == 8 else "u2")


def colors_of(pattern, shape):
    """0, 1 or 2 for each sample."""
    y, x = np.indices(shape)
    return np.array(["rgb".index(letter) for letter in pattern])[y % 2 * 2 + x % 2]


def mosaic_of(picture, pattern):
    return np.choose(colors_of(pattern, picture[0].shape), picture)


def bayer_caps(format, shape):
    return f"video/x-bayer,format={format},width={shape[1]},height={shape[0]},framerate=25/1"


def develop_each(cases, mosaic, format, backend="cpu"):
    """The pictures for pairs of settings and output format, from video/x-bayer, in one process."""
    height, width = mosaic.shape
    rows = np.pad(mosaic, ((0, 0), (0, -width % 4)), constant_values=99)
    data = (rows.byteswap() if format.endswith("be") else rows).tobytes()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in").write_bytes(data)
        branches = "".join(
            f" t. ! queue ! cudadebayer backend={backend} {settings} ! video/x-raw,format={out}"
            f" ! filesink location={folder}/{i}"
            for i, (settings, out) in enumerate(cases)
        )
        source = f"filesrc location={folder}/in blocksize={len(data)}"
        launch(f"{source} ! {bayer_caps(format, mosaic.shape)} ! tee name=t {branches}")
        return [
            frames.unpack(out, height, width, Path(folder, str(i)).read_bytes())[0]
            for i, (_, out) in enumerate(cases)
        ]


def develop(settings, mosaic, format, out="RGB", backend="cpu"):
    return develop_each([(settings, out)], mosaic, format, backend)[0]


def opencv(mosaic, pattern):
    return list(cv2.split(cv2.cvtColor(np.ascontiguousarray(mosaic), PATTERNS[pattern])))


def weigh(plane, weights):
    return ndimage.correlate(plane, np.array(weights, float, ndmin=2), mode="mirror")


def spread(sites):
    return weigh(sites, np.outer([1, 2, 1], [1, 2, 1]) / 4)


def bilinear(levels, colors):
    green = weigh(levels * (colors == 1), np.array([[0, 1, 0], [1, 4, 1], [0, 1, 0]]) / 4)
    planes = spread(levels * (colors == 0)), green, spread(levels * (colors == 2))
    return [np.pad(plane[1:-1, 1:-1], 1, "edge") for plane in planes]


def directional(levels, colors):
    def along_rows(levels, colors):
        difference = weigh(levels, [-1, 2, -2, 2, -1]) / np.where(colors == 1, -4, 4)
        change = weigh(abs(weigh(difference, [-1, 0, 1])), [[1, 0, 1], [0, 1, 0], [1, 0, 1]])
        return weigh(difference, [1, 2, 1]) / 4, (change + 0.25 / 255) ** -2

    across, across_weight = along_rows(levels, colors)
    down, down_weight = (plane.T for plane in along_rows(levels.T, colors.T))
    difference = (across * across_weight + down * down_weight) / (across_weight + down_weight)
    beside = {"footprint": [[0, 1, 0], [1, 0, 1], [0, 1, 0]], "mode": "mirror"}
    low, high = ndimage.minimum_filter(levels, **beside), ndimage.maximum_filter(levels, **beside)
    difference = difference.clip(low - levels, high - levels)
    green = levels + difference * (colors != 1)
    red, blue = (green - spread(difference * (colors == c)) for c in (0, 2))
    return [red, green, blue]


def formula(mosaic, pattern, depth, method, black=0, gains=(1, 1, 1), matrix=None, gamma=1):
    """Red, green and blue from 0 to 1."""
    colors = colors_of(pattern, mosaic.shape)
    levels = (mosaic - float(black)) / ((1 << depth) - 1 - black) * np.array(gains)[colors]
    planes = (bilinear if method == "bilinear" else directional)(levels.clip(0, 1), colors)
    return np.tensordot(matrix or np.eye(3), planes, 1).clip(0, 1) ** (1 / gamma)


def properties(method, black=0, gains=(1, 1, 1), matrix=None, gamma=1):
    text = f"method={method} black-level={black} gains={quote(gains)} gamma={gamma}"
    return text + (f" color-matrix={quote(matrix)}" if matrix else "")


def with_alpha(planes, format):
    opaque = np.full(planes[0].shape, frames.full_scale(format))
    return [*planes, opaque][: len(frames.FORMATS[format].components)]


@pytest.mark.parametrize("shape", [(3, 3), (37, 113), (20, 528)])
@pytest.mark.parametrize("depth, suffix, out", [(8, "", "RGB"), (16, "16le", "RGBA64_LE")])
def test_bilinear_has_opencvs_bytes_in_all_patterns(backend, shape, depth, suffix, out):
    mosaic = noise(depth, shape)
    cases = [(f"method=bilinear pattern={pattern}", out) for pattern in PATTERNS]
    for pattern, got in zip(PATTERNS, develop_each(cases, mosaic, "rggb" + suffix, backend)):
        frames.assert_within(got[:3], opencv(mosaic, pattern), 0)


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize("suffix", ["", "10le", "10be", "12le", "12be", "14le", "14be", "16be"])
def test_the_caps_give_pattern_depth_and_byte_order(pattern, suffix):
    depth = int(suffix[:2] or 8)
    mosaic = noise(depth)
    got = develop("", mosaic, pattern + suffix, "RGBA64_LE")
    frames.assert_within(got[:3], 65535 * formula(mosaic, pattern, depth, "directional"), CLOSE)


@pytest.mark.parametrize("depth, suffix", [(8, ""), (12, "12be")])
def test_every_rgb_format_follows_the_formula(backend, depth, suffix):
    mosaic = noise(depth)
    settings = {"black": 1 << depth - 4, "gains": (1.8, 0.9, 1.4), "matrix": MATRIX, "gamma": 0.8}
    cases = [(METHODS[i % 2], out) for i, out in enumerate(frames.RGB)]
    elements = [(properties(method, **settings), out) for method, out in cases]
    for (method, out), got in zip(cases, develop_each(elements, mosaic, "grbg" + suffix, backend)):
        want = frames.full_scale(out) * formula(mosaic, "grbg", depth, method, **settings)
        frames.assert_within(got, with_alpha(want, out), CLOSE)


@pytest.mark.parametrize("method", METHODS)
def test_each_correction_works_alone(method):
    mosaic = noise(8)
    cases = [{}, {"black": 20}, {"gains": (2, 1, 0)}, {"matrix": MATRIX}, {"gamma": 2.2}]
    elements = [(properties(method, **case), "BGR") for case in cases]
    for case, got in zip(cases, develop_each(elements, mosaic, "gbrg")):
        frames.assert_within(got, 255 * formula(mosaic, "gbrg", 8, method, **case), CLOSE)


def test_linear_light_interpolates_square_roots(backend):
    mosaic = noise(8)
    cases = [(f"method={method} linear-light=true", "RGBA64_LE") for method in METHODS]
    plain, rooted = develop_each(cases, mosaic, "rggb", backend)
    roots = directional(np.sqrt(mosaic / 255), colors_of("rggb", SHAPE))
    frames.assert_within(rooted[:3], 65535 * np.clip(roots, 0, 1) ** 2, CLOSE)
    frames.assert_within(plain[:3], 65535 * formula(mosaic, "rggb", 8, "bilinear"), CLOSE)


@pytest.mark.parametrize("linear", [False, True])
def test_directional_gains_4_5_db_on_photographs(linear):
    settings = "linear-light=true gamma=2.2" if linear else ""
    cases = [(f"method={method} {settings}", "BGR") for method in METHODS]
    gains = []
    for name in PHOTOGRAPHS:
        picture = cv2.split(cv2.imread(str(Path(skimage.__file__).parent / "data" / name)))[::-1]
        mosaic = mosaic_of(picture, "rggb")
        if linear:
            mosaic = np.rint(65535 * (mosaic / 255) ** 2.2).astype("u2")
        results = develop_each(cases, mosaic, "rggb16le" if linear else "rggb")
        plain, directed = (cv2.PSNR(np.dstack(got), np.dstack(picture)) for got in results)
        gains.append(directed - plain)
    print(np.round(gains, 2), np.mean(gains))
    assert np.mean(gains) >= 4.5 and min(gains) > 1.5, gains


@pytest.mark.parametrize("method", METHODS)
def test_lit_red_samples_are_red_also_in_a_roi_at_odd_origins(backend, method):
    mosaic = mosaic_of(frames.flat("RGB", *SHAPE, [255, 0, 0]), "rggb")
    corners = [(0, 0), (1, 0), (0, 1), (3, 5)]
    cases = [(f"method={method} roi={x},{y},120,31", "RGBA") for x, y in corners]
    for (x, y), got in zip(corners, develop_each(cases, mosaic, "rggb", backend)):
        want = frames.flat("RGBA", *SHAPE, [0, 0, 0, 255])
        want[0][y : y + 31, x : x + 120] = 255
        frames.assert_within(got, want, 0)


def test_a_roi_is_the_whole_mosaic():
    mosaic, inside = noise(8), np.s_[2:32, 5:46]
    got = develop("method=bilinear roi=5,2,41,30", mosaic, "rggb")
    frames.assert_within([plane[inside] for plane in got], opencv(mosaic[inside], "grbg"), 0)


@pytest.mark.parametrize("shape", [(2, 2), (2, 7), (7, 2), (3, 3), (4, 5)])
def test_a_tiny_frame_keeps_its_colour(shape):
    picture = frames.flat("RGB", *shape, [200, 90, 30])
    cases = [(f"method={method}", "RGB") for method in METHODS]
    for got in develop_each(cases, mosaic_of(picture, "bggr"), "bggr"):
        frames.assert_within(got, picture, 0)


@pytest.mark.parametrize("shape", [(1, 1), (1, 6), (6, 1)])
def test_one_row_or_column_of_gray_is_gray(shape):
    picture = frames.flat("RGB", *shape, [77] * 3)
    cases = [(f"method={method}", "RGB") for method in METHODS]
    for got in develop_each(cases, picture[0], "bggr"):
        frames.assert_within(got, picture, 0)


@pytest.mark.parametrize("roi", ["", "roi=3,5,41,27"])
def test_nv12_is_the_converted_rgb(backend, roi):
    tags = "colorimetry=bt709,chroma-site=mpeg2"
    element = f"cudadebayer pattern=bggr {roi}"
    got = process(element, "GRAY8", [noise(8)], out="NV12", out_tags=tags, backend=backend)
    rgb = develop(roi, noise(8), "bggr")
    frames.assert_within(got, process("cudanv12convert", "RGB", rgb, out="NV12", out_tags=tags), 0)


def test_gray_keeps_the_values_of_its_bit_depth(backend):
    mosaic = noise(12)
    mosaic[9, 9] = 5000
    element = "cudadebayer method=bilinear pattern=gbrg bit-depth=12"
    got = process(element, "GRAY16_LE", [mosaic], out="GBR_12LE", backend=backend)
    frames.assert_within(got, opencv(mosaic.clip(0, 4095), "gbrg"), 0)


@pytest.mark.parametrize(
    "source, settings, allowed, chosen",
    [
        ("video/x-bayer", "", "", "RGB"),
        ("video/x-bayer", "", ",format={BGRx,RGBA64_LE,NV12}", "NV12"),
        ("video/x-raw,format=GRAY16_LE", "pattern=rggb", "", "RGBA64_LE"),
        ("video/x-raw,format=GRAY16_LE", "pattern=rggb", ",format={RGB,GBR_12LE}", "GBR_12LE"),
        ("video/x-raw,format=GRAY16_LE", "pattern=rggb", ",format={BGRx,BGR}", "BGR"),
    ],
)
def test_the_output_keeps_the_depth_if_downstream_allows(source, settings, allowed, chosen):
    pipeline = f"{source} ! cudadebayer {settings} ! video/x-raw{allowed}"
    printed = launch(f"-v videotestsrc num-buffers=1 ! {pipeline} ! fakesink")
    assert re.search(rf"cudadebayer0\.GstPad:src: .*format=\(string\){chosen}\b", printed.stdout)


@pytest.mark.parametrize("source", ["", "! video/x-raw,format=ARGB ! rgb2bayer"])
def test_stock_elements_feed_it(backend, source, tmp_path):
    caps = bayer_caps("grbg", SHAPE)
    launch(
        f"videotestsrc num-buffers=3 pattern=solid-color foreground-color=0xffff0000 {source}"
        f" ! {caps} ! cudadebayer backend={backend} ! filesink location={tmp_path}/out"
    )
    pictures = frames.unpack("RGB", *SHAPE, (tmp_path / "out").read_bytes())
    assert len(pictures) == 3
    frames.assert_within(pictures[2], frames.flat("RGB", *SHAPE, [255, 0, 0]), 0)


@pytest.mark.parametrize(
    "format, meta, out", [("rggb", "GRAY8", "RGB"), ("rggb16le", "ENCODED", "RGBA64_LE")]
)
def test_a_video_meta_gives_the_layout(backend, format, meta, out, tmp_path):
    mosaic = noise(frames.FORMATS[out].depth)
    np.save(tmp_path / "in.npy", mosaic)
    script = Path(__file__).with_name("push_padded.py")
    arguments = bayer_caps(format, SHAPE), f"cudadebayer method=bilinear backend={backend}", meta
    support.run(
        [sys.executable, script, *arguments, tmp_path / "in.npy", tmp_path / "out"],
        env=support.python_environment(),
    )
    (got,) = frames.unpack(out, *SHAPE, (tmp_path / "out").read_bytes())
    frames.assert_within(got[:3], opencv(mosaic, "rggb"), 0)


def test_a_short_buffer_is_an_error():
    source = f"fakesrc num-buffers=1 sizetype=fixed sizemax=100 ! {bayer_caps('rggb12le', SHAPE)}"
    assert "100 bytes is too short" in launch(f"{source} ! cudadebayer ! fakesink", ok=False).stderr


@pytest.mark.parametrize(
    "settings, message",
    [
        ("pattern=auto", "pattern: GRAY8 caps do not tell it; set rggb"),
        ("black-level=255", "black-level: 255 is not below 255, the highest value at 8 bits"),
        ("gains=1,2", "gains: there are 2 numbers"),
        ("gains=1,-2,1", "gains: -2 is not from 0 to 65535"),
        ("color-matrix=1,0,0,1", "color-matrix: there are 4 numbers; give 3 rows of 3"),
        ("color-matrix=1,0,0,0,1024,0,0,0,1", "color-matrix: 1024 is not from -100 to 100"),
        ("color-matrix=1,0,0,0,nan,0,0,0,1", "color-matrix: "),
        ("roi=64,0,8,8", "roi: "),
    ],
)
def test_a_bad_value_is_refused_with_its_cause(settings, message):
    assert refusal(f"cudadebayer pattern=rggb {settings}", "GRAY8").startswith(message)
