"""cudalevels against its formula in float64, and against Matplotlib's colour maps."""

import cv2
import matplotlib
import numpy as np
import pytest

import frames
from support import launch, process, process_each, quote, refusal

FULL = "colorimetry=1:4:0:0"
QUIET = {"ASAN_OPTIONS": "detect_leaks=0"}  # GStreamer's codecs are not ours to keep free of leaks.
SHAPE = 45, 67
# Rounding, after float32 errors that a gamma of 0.1 makes ten times as large.
CLOSE = 0.75


def shares(plane, black, white, dark=None, flat=None, gain=1, low=None, high=None, gamma=1):
    """The formula, from 0 to 1."""
    dark = float(black) if dark is None else dark.astype(float)
    signal = plane - dark
    if flat is not None:
        response = flat - dark
        signal = np.divide(signal * response.mean(), response, out=signal, where=response > 0)
    low, high = black if low is None else low, white if high is None else high
    return np.clip((black + signal * gain - low) / (high - low), 0, 1) ** (1 / gamma)


def levels(plane, black, white, **settings):
    return black + (white - black) * shares(plane, black, white, **settings)


def element(gain=1, **settings):
    return f"cudalevels gains={gain} " + " ".join(f"{k}={v}" for k, v in settings.items())


def save(path, planes):
    assert cv2.imwrite(str(path), np.dstack(planes[::-1]))
    return path


def assert_follows(format, picture, got, limited, **settings):
    ends = frames.black_and_white(frames.FORMATS[format].depth, limited)
    if format in frames.YUV:
        chroma = frames.followed_chroma(format, picture, got[0], limited)
        want = [levels(picture[0], *ends, **settings), *chroma]
    else:
        want = frames.each_color(lambda plane: levels(plane, *ends, **settings), picture)
    frames.assert_within(got, want, CLOSE)


RANGES = [(format, False) for format in frames.COMMON_FORMATS]
RANGES += [(format, True) for format in frames.COMMON_FORMATS if format in frames.YUV]


@pytest.mark.parametrize("format, limited", RANGES)
def test_every_format_follows_the_formula(backend, format, limited):
    full, picture = frames.full_scale(format), frames.noise(format, *SHAPE)
    window = {"low": full // 5, "high": full * 0.7}
    cases = [{"gain": 1.7}, {"gamma": 2.2}, {"low": full // 3}, {"high": full // 2}, window]
    cases.append({**window, "gain": 0.8, "gamma": 0.45})
    tags = FULL if format in frames.YUV and not limited else ""
    results = process_each([element(**case) for case in cases], format, picture, tags, backend)
    for case, got in zip(cases, results):
        assert_follows(format, picture, got, limited, **case)


@pytest.mark.parametrize("gamma", [0.1, 0.13, 0.45, 1, 2.2, 10])
def test_every_16_bit_value_is_exact_in_steep_curves_and_narrow_windows(backend, gamma):
    plane = np.arange(65536, dtype="<u2").reshape(256, 256)
    cases = [{}, {"low": 60000, "high": 60003}, {"low": 28315, "high": 31315}]
    cases += [{"low": 29999.999, "high": 30100}, {"gain": 1.37, "low": 50001, "high": 50020}]
    cases += [{"gain": 0}, {"gain": 5000}, {"gain": 0.001, "low": 100}]
    elements = [element(gamma=gamma, **case) for case in cases]
    for case, got in zip(cases, process_each(elements, "GRAY16_LE", [plane], backend=backend)):
        assert_follows("GRAY16_LE", [plane], got, False, gamma=gamma, **case)


@pytest.mark.parametrize("depth", [8, 10, 12, 14])
def test_bit_depth_sets_the_scale(depth):
    full = (1 << depth) - 1
    (plane,) = frames.noise("GRAY16_LE", *SHAPE, high=full + full // 50)
    got = process(f"cudalevels gamma=2 bit-depth={depth}", "GRAY16_LE", [plane])
    frames.assert_within(got, [levels(np.minimum(plane, full), 0, full, gamma=2)], CLOSE)


@pytest.mark.parametrize("format", frames.RGB)
def test_gains_are_red_green_and_blue(backend, format):
    picture, full = frames.noise(format, *SHAPE), frames.full_scale(format)
    want = [levels(plane, 0, full, gain=gain) for plane, gain in zip(picture, [2, 1, 0.5])]
    elements = [f"cudalevels gains={quote(text)}" for text in ("2,1,0.5", "2 1 .5", "[2, 1, 5e-1]")]
    for got in process_each(elements, format, picture, backend=backend):
        frames.assert_within(got, want + picture[3:], CLOSE)


def test_a_brightened_colour_keeps_its_saturation_and_hue():
    colors = np.random.default_rng(0).integers(30, 100, (1, 500, 3)).astype("u1")
    y, v, u = cv2.split(cv2.cvtColor(colors, cv2.COLOR_RGB2YCrCb))

    def hsv(y, u, v):
        rgb = cv2.cvtColor(np.dstack([y, v, u]), cv2.COLOR_YCrCb2RGB)
        return cv2.cvtColor(rgb.astype("f4"), cv2.COLOR_RGB2HSV)[0].T

    before, after = hsv(y, u, v), hsv(*process("cudalevels gamma=2", "Y444", [y, u, v], FULL))
    assert (after[2] > 1.4 * before[2]).all()
    assert np.abs(after[1] - before[1]).max() < 0.03
    assert np.abs((after[0] - before[0] + 180) % 360 - 180)[before[1] > 0.3].max() < 4


def test_neutral_settings_pass_even_levels_outside_the_range():
    picture = frames.noise("NV12", *SHAPE)
    for got in process_each(["cudalevels", "cudalevels low=16 high=235"], "NV12", picture):
        frames.assert_within(got, picture, 0)


def calibration(format, full):
    """Dark and flat frames, with dead pixels."""
    dark = frames.noise(format, *SHAPE, 1, high=full // 12)[:3]
    flat = frames.noise(format, *SHAPE, 2, low=full // 3, high=full)[:3]
    for d, f in zip(dark, flat):
        f[3, 4], f[20, 30], f[21, 30] = d[3, 4], 0, d[21, 30] + 1
    return dark, flat


@pytest.mark.parametrize("kind", ["png", "tiff"])
@pytest.mark.parametrize(
    "format, depth",
    [(format, 8) for format in ("GRAY8", "RGB", "BGR", "BGRA", "RGBP", "GBR")]
    + [("GRAY16_LE", 12), ("GRAY16_LE", 16), ("RGBA64_LE", 16)],
)
def test_dark_and_flat_files_follow_the_formula(backend, format, depth, kind, tmp_path):
    full = (1 << depth) - 1
    picture = frames.noise(format, *SHAPE, high=full + 1)
    files = dict(zip(["dark", "flat"], calibration(format, full)))
    paths = {name: save(tmp_path / f"{name}.{kind}", planes) for name, planes in files.items()}
    rest = {"gain": 1.2, "low": full // 10, "high": full * 0.9, "gamma": 2.2}
    cases = [(["dark"], {}), (["flat"], {}), (files, {}), (files, rest), (["dark"], rest)]
    elements = [
        f"{element(**case)} bit-depth={depth} " + " ".join(f"{n}-file={paths[n]}" for n in names)
        for names, case in cases
    ]
    for (names, case), got in zip(cases, process_each(elements, format, picture, backend=backend)):
        want = [
            levels(plane, 0, full, **{name: files[name][c] for name in names}, **case)
            for c, plane in enumerate(picture[:3])
        ]
        frames.assert_within(got, want + picture[3:], CLOSE)


@pytest.mark.parametrize("gamma", [0.1, 1, 4])
def test_a_flat_file_is_exact_in_a_narrow_window(backend, gamma, tmp_path):
    (dark,), (flat,) = calibration("GRAY16_LE", 65535)
    response = flat - dark.astype(float)
    plane = np.rint(dark + 30002 * np.where(response > 0, response / response.mean(), 1))
    plane = plane.astype("<u2")
    files = (
        f"dark-file={save(tmp_path / 'd.png', [dark])} flat-file={save(tmp_path / 'f.png', [flat])}"
    )
    case = {"low": 30001.5, "high": 30003, "gamma": gamma}
    got = process(f"{element(**case)} {files}", "GRAY16_LE", [plane], backend=backend)
    assert len(np.unique(got)) > 100
    assert_follows("GRAY16_LE", [plane], got, False, dark=dark, flat=flat, **case)


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("format, limited", [case for case in RANGES if case[0] in frames.YUV])
def test_a_png_is_converted_to_the_luma_of_a_yuv_stream(format, limited, channels, tmp_path):
    black, white = frames.black_and_white(frames.FORMATS[format].depth, limited)
    picture, properties, files = frames.noise(format, *SHAPE), "", {}
    for name, (luma,) in zip(["dark", "flat"], calibration("GRAY16_LE", white - black)):
        stored = np.rint(luma * (65535 / (white - black))).astype("<u2")
        properties += f" {name}-file={save(tmp_path / f'{name}.png', [stored] * channels)}"
        files[name] = luma + black
    got = process(f"cudalevels gamma=1.5{properties}", format, picture, "" if limited else FULL)
    assert_follows(format, picture, got, limited, gamma=1.5, **files)


def test_a_dark_file_is_scaled_like_its_flat_file(backend, tmp_path):
    picture = frames.noise("GRAY16_LE", *SHAPE, high=4096)
    dark, flat = picture[0] // 50 + 64, picture[0][::-1] // 4 + 2500
    scaled = np.rint(np.array([dark, flat]) * (65535 / 4095)).astype("<u2")
    files = [
        f"{name}-file={save(tmp_path / f'{name}.png', [plane])}"
        for name, plane in zip(["dark", "flat"], scaled)
    ]
    got = process(
        f"cudalevels bit-depth=12 {' '.join(files)}", "GRAY16_LE", picture, backend=backend
    )
    frames.assert_within(got, [levels(picture[0], 0, 4095, dark=dark, flat=flat)], CLOSE)


def test_a_gray_file_serves_every_channel_of_rgb(tmp_path):
    picture, (_, (flat,)) = frames.noise("RGB", *SHAPE), calibration("GRAY8", 255)
    got = process(f"cudalevels flat-file={save(tmp_path / 'f.png', [flat])}", "RGB", picture)
    assert_follows("RGB", picture, got, False, flat=flat)


@pytest.mark.parametrize("with_files", [False, True])
@pytest.mark.parametrize("x, y", [(4, 6), (5, 7)])
def test_a_region_is_treated_as_the_whole_picture(backend, x, y, with_files, tmp_path):
    picture, properties, files = frames.noise("NV12", *SHAPE), "", {}
    luma = np.s_[y : y + 30, x : x + 41]
    chroma = np.s_[y // 2 : (y + 31) // 2, x // 2 : (x + 42) // 2]
    for name, planes in zip(["dark", "flat"], calibration("GRAY8", 255)) if with_files else ():
        properties += f" {name}-file={save(tmp_path / f'{name}.png', planes)}"
        files[name] = planes[0][luma]
    description = f"cudalevels gamma=2 roi={x},{y},41,30{properties}"
    got = process(description, "NV12", picture, FULL, backend=backend)
    part = [picture[0][luma], picture[1][chroma], picture[2][chroma]]
    want = [plane.astype(float) for plane in picture]
    want[0][luma] = levels(part[0], 0, 255, gamma=2, **files)
    want[1][chroma], want[2][chroma] = frames.followed_chroma(
        "NV12", part, got[0][luma], False, (x, y)
    )
    frames.assert_within(got, want, CLOSE)


def table(name):
    return np.rint(255 * matplotlib.colormaps[name](np.arange(256))[:, :3])


def colored(name, indices):
    return list(np.moveaxis(table(name)[indices], 2, 0))


@pytest.mark.parametrize("name", ["gray", "inferno", "viridis", "turbo"])
def test_the_colours_are_matplotlibs(backend, name):
    plane = np.arange(256, dtype="u1").reshape(16, 16)
    got = process(f"cudalevels colormap={name}", "GRAY8", [plane], out="RGB", backend=backend)
    frames.assert_within(got, colored(name, plane), 0)


@pytest.mark.parametrize("format", frames.COMMON_FORMATS)
def test_the_levels_of_the_luma_pick_the_colour(backend, format):
    picture, full = frames.noise(format, *SHAPE), frames.full_scale(format)
    ends = frames.black_and_white(frames.FORMATS[format].depth, format in frames.YUV)
    case = {"gain": 1.1, "low": full // 5, "gamma": 1.5}
    gray, turbo = (
        process(element(colormap=name, **case), format, picture, out="RGB", backend=backend)
        for name in ("gray", "turbo")
    )
    weights = [0.299, 0.587, 0.114] if format in frames.RGB else [1]
    want = sum(255 * w * shares(plane, *ends, **case) for w, plane in zip(weights, picture))
    frames.assert_within(gray, [want] * 3, 1 if format in frames.RGB else CLOSE)
    frames.assert_within(turbo, colored("turbo", gray[0]), 0)


def test_files_apply_before_the_colours(backend, tmp_path):
    picture, ((dark,), _) = frames.noise("P010_10LE", *SHAPE), calibration("GRAY8", 255)
    description = f"cudalevels colormap=gray dark-file={save(tmp_path / 'd.png', [dark])}"
    got = process(description, "P010_10LE", picture, out="RGB", backend=backend)
    want = 255 * shares(picture[0], 64, 940, dark=np.rint(64 + dark * (876 / 255)))
    frames.assert_within(got, [want] * 3, CLOSE)


def colored_region():
    (plane,), inside = frames.noise("GRAY8", *SHAPE), np.zeros(SHAPE)
    inside[5:, 3:44] = 1
    rgb = [channel * inside for channel in colored("viridis", plane)]
    return "cudalevels colormap=viridis roi=3,5,41,99", [plane], rgb


@pytest.mark.parametrize("out", ["RGB", "BGR", "RGBA", "BGRA", "RGBx", "BGRx", "RGBP"])
def test_every_rgb_output_is_opaque_and_black_around_a_region(backend, out):
    description, picture, rgb = colored_region()
    got = process(description, "GRAY8", picture, out=out, backend=backend)
    frames.assert_within(got, [*rgb, np.full(SHAPE, 255)][: len(got)], 0)


@pytest.mark.parametrize("out", ["NV12", "I420"])
@pytest.mark.parametrize(
    "tags, kr, kb, spans",
    [
        ("", 0.299, 0.114, (219, 224)),
        ("colorimetry=bt709", 0.2126, 0.0722, (219, 224)),
        (FULL, 0.299, 0.114, (255, 255)),
    ],
)
def test_yuv_output_has_the_colorimetry_of_its_caps(backend, out, tags, kr, kb, spans):
    description, picture, rgb = colored_region()
    got = process(description, "GRAY8", picture, out=out, out_tags=tags, backend=backend)
    r, g, b = np.array(rgb) / 255
    y = kr * r + (1 - kr - kb) * g + kb * b
    chroma = [
        128 + spans[1] * cv2.resize(np.pad(plane, (0, 1), "edge"), None, fx=0.5, fy=0.5)
        for plane in ((b - y) / (2 - 2 * kb), (r - y) / (2 - 2 * kr))
    ]
    frames.assert_within(got, [y * spans[0] + (16 if spans[0] == 219 else 0), *chroma], 1)


@pytest.mark.parametrize(
    "downstream, format",
    [
        ("identity", "RGB"),
        ("videoconvert", "RGB"),
        ("jpegenc", "RGB"),
        ("pngenc", "RGB"),
        ("cudadraw ! video/x-raw,format={Y444,Y42B,I420,YV12,NV12}", "NV12"),
        ("video/x-raw,format={BGRA,RGBA,NV12}", "NV12"),
        ("video/x-raw,format=I420", "I420"),
        ("video/x-raw,format=BGRx", "BGRx"),
    ],
)
@pytest.mark.parametrize("source", ["GRAY16_LE", "NV12"])
def test_the_output_is_rgb_unless_downstream_asks_for_another(source, downstream, format):
    printed = launch(
        f"-v videotestsrc num-buffers=2 ! video/x-raw,format={source}"
        f" ! cudalevels name=it colormap=inferno ! {downstream} ! fakesink",
        env=QUIET,
    ).stdout
    (caps,) = (line for line in printed.splitlines() if "it.GstPad:src: caps" in line)
    assert f"format=(string){format}," in caps + ","


def test_regions_pass_through_to_be_drawn(backend):
    plane = np.full((60, 80), 28315, "<u2")
    plane[20:40, 30:60] = 31315
    description = (
        f"cudablobs backend={backend} threshold=30315"
        f" ! cudalevels backend={backend} low=28315 high=31315 colormap=inferno"
        " ! cudadraw labels=false color=0,255,0"
    )
    want = np.dstack(colored("inferno", np.where(plane > 30315, 255, 0)))
    inner = want[22:38, 32:58].copy()
    want[20:40, 30:60] = 0, 255, 0
    want[22:38, 32:58] = inner
    got = process(description, "GRAY16_LE", [plane], out="RGB", backend=backend)
    assert np.array_equal(np.dstack(got), want)


@pytest.mark.parametrize(
    "properties, message",
    [
        ("low=100 high=100", "low: low (100) must be less than high (100)"),
        ("low=200 high=50", "low: low (200) must be less than high (50)"),
        ("low=240", "low: low (240) must be less than high (235, the stream's white)"),
        ("high=10", "high: low (16, the stream's black) must be less than high (10)"),
        ("low=28315 high=31315", "low: 28315 is above 255, the highest value at 8 bits"),
        ("high=-0.5", "high: it is negative; only -1 has a meaning"),
        ("gains=-1", "gains: -1 is not from 0 to 65535"),
        ("gains=1,2", "gains: there are 2 numbers"),
        ("gains=1,2,3", "gains: NV12 takes one gain"),
        ("dark-file=none.png", 'dark-file: cannot read an image from "none.png": there is no such'),
        ("flat-file=none.png", 'flat-file: cannot read an image from "none.png": there is no such'),
        ("dark-file=small.png", "dark-file: the image is 32x48, but the stream is 64x48"),
        ("flat-file=small.png roi=0,0,32,48", "flat-file: the image is 32x48, but the stream is"),
        ("flat-file=black.png", "flat-file: on average it is not brighter than black"),
        ("flat-file=black.png dark-file=gray.png", "not brighter than dark-file"),
    ],
)
def test_a_bad_value_is_an_error_that_names_the_cause(properties, message, tmp_path):
    for name, width, level in ("small", 32, 99), ("black", 64, 0), ("gray", 64, 99):
        save(tmp_path / f"{name}.png", [np.full((48, width), level, "u1")])
    assert message in refusal(f"cudalevels {properties}", cwd=tmp_path)
