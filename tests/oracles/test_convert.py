import cv2
import numpy as np
import pytest
import scipy.ndimage

import frames
from support import feed, launch, process

OUTPUTS = ["RGB", "BGR", "RGBA", "BGRA", "RGBx", "BGRx", "RGBP", *frames.GRAY, "NV12"]
# GStreamer's number for each matrix, and its weights of red and blue.
MATRICES = {"bt601": (4, 0.299, 0.114), "bt709": (3, 0.2126, 0.0722), "bt2020": (6, 0.2627, 0.0593)}
# Whether chroma lies on the first of its two pixels, across and down.
SITES = {"jpeg": (False, False), "mpeg2": (True, False), "cosited": (True, True)}
# Rounding, and the fixed-point matrix's share.
ROUNDED = 0.501
P = (120, 90, 180)


def colorimetry(matrix, limited):
    return f"colorimetry={2 if limited else 1}:{MATRICES[matrix][0]}:5:1"


def scales(format, limited, depth=None):
    """The code value of 0 in each component, and the distance to 1."""
    depth = depth or frames.FORMATS[format].depth
    unit, full = 2 ** (depth - 8), 2**depth - 1
    luma = (16 * unit, 219 * unit) if limited else (0, full)
    chroma = (128 * unit, 224 * unit if limited else full)
    return [luma, chroma, chroma] if format in frames.YUV else [luma] * 3


def rgb_to_yuv(matrix):
    _, kr, kb = MATRICES[matrix]
    luma = np.array([kr, 1 - kr - kb, kb])
    return np.array([luma, ([0, 0, 1] - luma) / (2 - 2 * kb), ([1, 0, 0] - luma) / (2 - 2 * kr)])


def repeat_chroma(format, picture):
    across, down = frames.FORMATS[format].halved
    y, x = np.indices(picture[0].shape)
    return [picture[0], *(plane[y >> down, x >> across] for plane in picture[1:3])]


def float64(
    format, pixels, out, matrix="bt709", limited=True, out_matrix="bt709", out_limited=True
):
    """Converts components that all have the full resolution. Nothing is rounded or clamped."""
    yuv = format in frames.YUV
    values = np.array(
        [
            (p - float(zero)) / span
            for p, (zero, span) in zip(pixels, scales(format, yuv and limited))
        ]
    )
    if format in frames.GRAY:
        values = values.repeat(3, 0)
    mix = np.linalg.inv(rgb_to_yuv(matrix)) if yuv else np.eye(3)
    if out in frames.GRAY:
        mix = (rgb_to_yuv(matrix if yuv else "bt601") @ mix)[:1]
    elif out == "NV12":
        mix = rgb_to_yuv(out_matrix) @ mix
    results = np.einsum("ij,jyx->iyx", mix, values)
    return [
        v * span + zero
        for v, (zero, span) in zip(results, scales(out, out == "NV12" and out_limited))
    ]


def clamp(format, picture):
    return [np.clip(plane, 0, 2 ** frames.FORMATS[format].depth - 1) for plane in picture]


def mean_of_blocks(plane):
    padded = np.pad(plane, [(0, side % 2) for side in plane.shape], "edge")
    return (padded[::2, ::2] + padded[1::2, ::2] + padded[::2, 1::2] + padded[1::2, 1::2]) / 4


@pytest.mark.parametrize("out", OUTPUTS)
@pytest.mark.parametrize("format", frames.FORMATS)
def test_every_pair_of_formats_follows_float64(format, out):
    picture = frames.noise(format, 21, 35)
    tags = colorimetry("bt709", True) + ",chroma-site=jpeg"
    got = process(
        "cudanv12convert",
        format,
        picture,
        tags if format in frames.YUV else "",
        out,
        tags if out == "NV12" else "",
    )

    want = float64(format, repeat_chroma(format, picture), out)
    if out == "NV12":
        want[1:] = map(mean_of_blocks, want[1:])
    if len(got) == 4:
        # An x byte that is converted is opaque; a picture that is not converted is untouched.
        kept = "A" in format.replace("GRAY", "") or format == out
        opaque = np.full_like(got[3], 255)
        want.append(picture[3] / frames.full_scale(format) * 255 if kept else opaque)
    frames.assert_within(got, clamp(out, want), ROUNDED)


@pytest.mark.parametrize("limited", [True, False])
@pytest.mark.parametrize("matrix", MATRICES)
@pytest.mark.parametrize("format", ["NV12", "P010_10LE"])
def test_every_matrix_and_range_follows_float64(format, matrix, limited):
    picture = frames.noise(format, 64, 64)
    got = process("cudanv12convert", format, picture, colorimetry(matrix, limited), "RGB")
    want = float64(format, repeat_chroma(format, picture), "RGB", matrix, limited)
    frames.assert_within(got, clamp("RGB", want), ROUNDED)


def test_nv12_changes_its_matrix_and_range_as_the_caps_ask():
    picture = frames.noise("NV12", 20, 30)
    got = process(
        "cudanv12convert",
        "NV12",
        picture,
        colorimetry("bt601", False),
        out_tags=colorimetry("bt709", True),
    )
    y, u, v = float64("NV12", repeat_chroma("NV12", picture), "NV12", "bt601", False)
    frames.assert_within(got, clamp("NV12", [y, u[::2, ::2], v[::2, ::2]]), ROUNDED)


def test_repacking_yuv_keeps_its_values_and_tags():
    picture = frames.noise("I420", 21, 35)
    tags = colorimetry("bt2020", False) + ",chroma-site=cosited"
    frames.assert_within(process("cudanv12convert", "I420", picture, tags, "NV12"), picture, 0)
    shown = feed(
        "cudanv12convert backend=cpu ! video/x-raw,format=NV12 ! fakesink -v",
        "I420",
        [picture],
        tags,
    )
    assert (
        "format=(string)NV12, colorimetry=(string)1:6:5:1, chroma-site=(string)cosited"
        in shown.stdout
    )


def interpolate(plane, positions):
    return scipy.ndimage.map_coordinates(plane.astype(float), positions, order=1, mode="nearest")


@pytest.mark.parametrize("site", SITES)
def test_bilinear_chroma_follows_scipy(site):
    y, u, v = frames.noise("NV12", 21, 35)
    tags = f"{colorimetry('bt709', True)},chroma-site={site}"
    got = process("cudanv12convert chroma-upsampling=bilinear", "NV12", [y, u, v], tags, "RGB")
    positions = [
        (at - (0 if on else 0.5)) / 2 for at, on in zip(np.indices(y.shape), SITES[site][::-1])
    ]
    want = float64("NV12", [y, interpolate(u, positions), interpolate(v, positions)], "RGB")
    frames.assert_within(got, clamp("RGB", want), ROUNDED)


@pytest.mark.parametrize("to", SITES)
@pytest.mark.parametrize("site", SITES)
def test_chroma_moves_to_the_sites_that_the_caps_ask_for(site, to):
    y, u, v = frames.noise("I420", 21, 35)
    got = process(
        "cudanv12convert", "I420", [y, u, v], f"chroma-site={site}", "NV12", f"chroma-site={to}"
    )
    moves = [(old - new) / 4 for old, new in zip(SITES[site], SITES[to])]
    positions = [at + move for at, move in zip(np.indices(u.shape), moves[::-1])]
    frames.assert_within(got, [y, interpolate(u, positions), interpolate(v, positions)], ROUNDED)


def test_cosited_chroma_is_a_1_2_1_mean():
    y, u, v = frames.noise("Y444", 21, 35)
    got = process("cudanv12convert", "Y444", [y, u, v], out="NV12", out_tags="chroma-site=cosited")
    weights = np.outer([1, 2, 1], [1, 2, 1]) / 16
    want = [
        scipy.ndimage.correlate(p.astype(float), weights, mode="nearest")[::2, ::2] for p in (u, v)
    ]
    frames.assert_within(got, [y, *want], ROUNDED)


def test_bt601_is_within_1_of_opencv():
    y, u, v = frames.noise("NV12", 48, 64, low=16, high=236)
    nv12 = np.frombuffer(frames.pack("NV12", [y, u, v]), "u1").reshape(72, 64)
    want = cv2.split(cv2.cvtColor(nv12, cv2.COLOR_YUV2RGB_NV12))
    frames.assert_within(process("cudanv12convert", "NV12", [y, u, v], out="RGB"), want, 1)


def test_bit_depth_sets_the_scale_of_gray16_and_clamps_above_it():
    (deep,) = frames.noise("GRAY16_LE", 20, 30, high=4500)
    (gray,) = process("cudanv12convert bit-depth=12", "GRAY16_LE", [deep], out="GRAY8")
    frames.assert_within([gray], [np.minimum(deep / 4095, 1) * 255], ROUNDED)
    back = process("cudanv12convert bit-depth=12", "GRAY8", [gray], out="GRAY16_LE")
    frames.assert_within(back, [gray / 255 * 4095], ROUNDED)


@pytest.mark.parametrize(
    "properties, tags, shape, rgb",
    [
        ("", colorimetry("bt601", True), (16, 16), (204, 94, 44)),
        ("", colorimetry("bt601", False), (16, 16), (193, 96, 53)),
        ("", colorimetry("bt709", True), (16, 16), (214, 101, 41)),
        ("", colorimetry("bt709", False), (16, 16), (202, 103, 49)),
        ("", colorimetry("bt2020", True), (16, 16), (208, 94, 40)),
        ("", "", (576, 720), (204, 94, 44)),
        ("", "", (720, 1280), (214, 101, 41)),
        ("", "colorimetry=1:0:0:0", (720, 1280), (202, 103, 49)),
        ("range=full", colorimetry("bt601", True), (16, 16), (193, 96, 53)),
        ("matrix=bt709", colorimetry("bt601", True), (16, 16), (214, 101, 41)),
    ],
)
def test_a_known_colour(backend, properties, tags, shape, rgb):
    picture = frames.flat("NV12", *shape, P)
    got = process(f"cudanv12convert {properties}", "NV12", picture, tags, "RGB", backend=backend)
    frames.assert_within(got, frames.flat("RGB", *shape, rgb), 0)


@pytest.mark.parametrize("width", [722, 1922])
def test_chroma_does_not_drift_along_a_row(backend, width):
    y, u, v = frames.flat("NV12", 40, width, P)
    u[:] = np.arange(20)[:, None] * 5 + 70
    got = process("cudanv12convert", "NV12", [y, u, v], out="RGB", backend=backend)
    assert all((plane == plane[:, :1]).all() for plane in got)
    assert len(set(got[2][:, 0])) == 20


def fields_of(plane):
    return plane[::2], plane[1::2]


@pytest.mark.parametrize("format, out", [("NV12", "RGB"), ("I420_10LE", "BGRA"), ("RGB", "NV12")])
@pytest.mark.parametrize("upsampling", ["nearest", "bilinear"])
def test_each_field_of_an_interlaced_frame_is_a_picture(backend, format, out, upsampling):
    picture, element = (
        frames.noise(format, 24, 40),
        f"cudanv12convert chroma-upsampling={upsampling}",
    )
    got = process(element, format, picture, "interlace-mode=interleaved", out, backend=backend)
    for field, result in zip(zip(*map(fields_of, picture)), zip(*map(fields_of, got))):
        frames.assert_within(result, process(element, format, field, out=out), 0)


@pytest.mark.parametrize("height", [240, 241, 242, 243])
def test_a_red_field_and_a_blue_one_do_not_mix(backend, height, tmp_path):
    red, blue = (81, 90, 240), (41, 240, 110)
    picture = frames.flat("NV12", height, 32, red)
    for plane, value in zip(picture, blue):
        plane[1::2] = value
    # GStreamer gives an interlaced frame an even number of chroma rows.
    (tmp_path / "in").write_bytes(frames.pack("NV12", picture) + bytes(32))
    launch(
        f"filesrc location={tmp_path}/in blocksize=99999"
        f" ! video/x-raw,format=NV12,width=32,height={height},framerate=25/1"
        ",interlace-mode=interleaved"
        f" ! cudanv12convert backend={backend} ! filesink location={tmp_path}/out"
    )
    (got,) = frames.unpack("RGB", height, 32, (tmp_path / "out").read_bytes())
    top, bottom = fields_of(np.dstack(got).astype(int))
    assert np.abs(top - (255, 0, 0)).max() <= 1 and np.abs(bottom - (0, 0, 255)).max() <= 1


def test_the_manuals_recipe_gives_the_textbook_formula():
    picture = frames.noise("NV12", 64, 64)
    element = "cudanv12convert matrix=bt601 range=full"
    got = process(element, "NV12", picture, colorimetry("bt709", True), "RGB")
    y, u, v = (plane.astype(float) for plane in repeat_chroma("NV12", picture))
    u, v = u - 128, v - 128
    want = [y + 1.402 * v, y - 0.344136 * u - 0.714136 * v, y + 1.772 * u]
    frames.assert_within(got, clamp("RGB", want), ROUNDED)
