import tempfile
from pathlib import Path

import cv2
import numpy as np
import pytest
from scipy import ndimage
from skimage.metrics import mean_squared_error, peak_signal_noise_ratio, structural_similarity

import frames
from frames import full_scale
from measuring import luma, textured
from support import feed, process, quote, read_results

ALL = "measure=error+ssim+ms-ssim"


def compare(properties, format, a, b, backend="cpu"):
    """The results and the pictures that cudacompare makes of two lists of pictures."""
    height, width = b[0][0].shape
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        data = [frames.pack(format, picture) for picture in b]
        (folder / "b").write_bytes(b"".join(data))
        feed(
            f"cudacompare name=c backend={backend} {properties} location={folder}/results"
            f" ! filesink location={folder}/out"
            f"  filesrc location={folder}/b blocksize={len(data[0])}"
            f" ! video/x-raw,format={format},width={width},height={height},framerate=25/1"
            " ! c.reference",
            format,
            a,
        )
        pictures = frames.unpack(format, height, width, (folder / "out").read_bytes())
        return read_results(folder / "results"), pictures


def prefixes(format):
    return "rgb" if format in frames.RGB else "y" if format in frames.GRAY else "yuv"


def degraded_pair(format, height, width):
    """A blurred and noisy picture, and its original."""
    full = full_scale(format)
    original = [
        frames.scene(*shape, seed, full)
        for seed, shape in enumerate(frames.shapes(format, height, width))
    ]
    degraded = [
        np.clip(cv2.blur(plane, (3, 3)) + noise.astype(int) - full // 32, 0, full).astype(
            plane.dtype
        )
        for plane, noise in zip(original, frames.noise(format, height, width, high=full // 16))
    ]
    return degraded, original


def wang_ssim(a, b, peak, **options):
    return structural_similarity(
        a, b, data_range=peak, gaussian_weights=True, use_sample_covariance=False, **options
    )


def ms_ssim(a, b, peak):
    """On scikit-image's SSIM, whose luminance factor is 1 when its constant is huge."""
    product = 1
    for scale, power in enumerate([0.0448, 0.2856, 0.3001, 0.2363, 0.1333]):
        product *= max(wang_ssim(a, b, peak, K1=0.01 if scale == 4 else 1e6), 0) ** power
        height, width = (side // 2 for side in a.shape)
        a, b = (
            plane[: 2 * height, : 2 * width].reshape(height, 2, width, 2).mean((1, 3))
            for plane in (a, b)
        )
    return product


def expected_fields(a, b, peak, tolerance=0, origin=(0, 0), step=(1, 1)):
    def near(value, rel=1e-12):
        return pytest.approx(value, rel=rel)

    first, second = a.astype("i8"), b.astype("i8")
    error = abs(first - second)
    relative = error / np.maximum(np.maximum(first, second), 1)
    y, x = np.unravel_index(error.argmax(), error.shape)
    (variance_a, covariance), (_, variance_b) = np.cov(first.ravel(), second.ravel())
    quality = 4 * covariance * a.mean() * b.mean() / (variance_a + variance_b)
    fields = {
        "mse": near(mean_squared_error(first, second)),
        "psnr": pytest.approx(peak_signal_noise_ratio(first, second, data_range=peak), abs=1e-6),
        "max-error": error.max(),
        "max-error-x": (origin[0] + x) * step[0],
        "max-error-y": (origin[1] + y) * step[1],
        "mean-error": near(error.mean()),
        "over-tolerance": (error > tolerance).sum(),
        "dot": (first * second).sum(),
        "max-relative-error": relative.max(),
        "mean-relative-error": near(relative.mean(), 2e-6),
        "quality-index": near(quality / (a.mean() ** 2 + b.mean() ** 2), 1e-9),
        "ssim": pytest.approx(wang_ssim(a, b, peak), abs=1e-4) if min(a.shape) >= 11 else None,
        "ms-ssim": pytest.approx(ms_ssim(a, b, peak), abs=1e-4) if min(a.shape) >= 176 else None,
    }
    for name, norm in ("inf", cv2.NORM_INF), ("l1", cv2.NORM_L1), ("l2", cv2.NORM_L2):
        doubles = a.astype(float), b.astype(float)
        fields[f"norm-diff-{name}"] = near(cv2.norm(*doubles, norm))
        fields[f"norm-rel-{name}"] = near(cv2.norm(*doubles, norm | cv2.NORM_RELATIVE))
    return fields


def channel(result, prefix):
    return {name[2:]: value for name, value in result.items() if name[:2] == prefix + "-"}


def assert_fields(result, format, a, b, tolerance=0):
    chroma_step = [1 << halved for halved in frames.FORMATS[format].halved]
    assert {name[0] for name in result if name[1] == "-"} == set(prefixes(format))
    for prefix, first, second in zip(prefixes(format), a, b):
        step = chroma_step if prefix in "uv" else (1, 1)
        want = expected_fields(first, second, full_scale(format), tolerance, step=step)
        assert channel(result, prefix) == want


@pytest.mark.parametrize("format", frames.COMMON_FORMATS)
def test_every_field_equals_scikit_image_opencv_and_numpy(format):
    a, b = degraded_pair(format, 179, 203)
    tolerance = full_scale(format) // 50
    (result,), (picture,) = compare(f"{ALL} tolerance={tolerance}", format, [a], [b])
    assert_fields(result, format, a, b, tolerance)
    frames.assert_within(picture, a, 0)


def test_scores_and_map_hold_on_pictures_that_are_hard_for_floats(backend):
    format, shape = "P016_LE", (354, 357)
    degraded, original = degraded_pair(format, *shape)
    halves = [np.where(plane > plane.mean(), 65535, 3).astype("<u2") for plane in original]
    pairs = [
        (degraded, original),
        (frames.noise(format, *shape, 1, 65530), frames.noise(format, *shape, 2, 32760, 32770)),
        (halves, [plane // 2 + 1 for plane in halves]),
        (original, [65535 - plane for plane in original]),
    ]
    results, maps = compare(f"{ALL} output=ssim-map", format, *zip(*pairs), backend)
    assert len(results) == len(maps) == len(pairs)
    for result, picture, (a, b) in zip(results, maps, pairs):
        assert_fields(result, format, a, b)
        local = wang_ssim(a[0], b[0], 65535, full=True)[1]
        frames.assert_within(picture[:1], [local.clip(0, 1) * 65535], 65535 * 1e-3)


@pytest.mark.parametrize("shape", [(1, 2), (10, 40), (11, 11), (175, 200), (176, 176)])
def test_a_plane_too_small_for_a_measure_gives_nan(shape):
    a, b = (frames.noise("GRAY8", *shape, seed) for seed in (1, 2))
    assert_fields(compare(ALL, "GRAY8", [a], [b])[0][0], "GRAY8", a, b)


@pytest.mark.parametrize(
    "format, properties, decibels", [("GRAY8", "", 48.1308), ("GRAY16_LE", "bit-depth=12", 72.2451)]
)
def test_psnr_has_the_scale_of_the_bit_depth(format, properties, decibels):
    b = frames.noise(format, 20, 30, high=200)
    (result,), _ = compare(properties, format, [[b[0] + 1]], [b])
    assert round(result["y-psnr"], 4) == decibels


def test_flat_and_equal_pictures_have_defined_values(backend):
    black, dark, light = (frames.flat("GRAY8", 176, 180, [level]) for level in (0, 50, 150))
    noise = frames.noise("GRAY8", 176, 180)
    results, _ = compare(
        ALL, "GRAY8", [noise, black, dark, dark], [noise, black, light, black], backend
    )
    same, both_black, flat, over_black = (channel(result, "y") for result in results)

    for result in same, both_black:
        assert result["ssim"] == result["ms-ssim"] == result["quality-index"] == 1
        assert result["mse"] == result["max-relative-error"] == result["max-error-x"] == 0
        assert result["psnr"] is None
    assert same["norm-rel-l2"] == 0
    assert flat["quality-index"] == pytest.approx(0.6)
    assert flat["ssim"] == pytest.approx(wang_ssim(dark[0], light[0], 255), abs=1e-5)
    assert (
        over_black["norm-rel-inf"] is over_black["norm-rel-l1"] is over_black["norm-rel-l2"] is None
    )
    assert over_black["mean-relative-error"] == pytest.approx(1, rel=2e-6)


def test_a_region_is_measured_and_drawn_as_the_whole_picture():
    a, b = degraded_pair("NV12", 75, 99)
    (result,), (picture,) = compare(f"{ALL} roi=11,7,40,30 output=max", "NV12", [a], [b])
    region, chroma = np.s_[7:37, 11:51], np.s_[3:19, 5:26]
    assert channel(result, "y") == expected_fields(a[0][region], b[0][region], 255, origin=(11, 7))
    assert channel(result, "v") == expected_fields(
        a[2][chroma], b[2][chroma], 255, origin=(5, 3), step=(2, 2)
    )
    for plane, other, part in zip(a, b, [region, chroma, chroma]):
        plane[part] = np.maximum(plane, other)[part]
    frames.assert_within(picture, a, 0)


@pytest.mark.parametrize("format", frames.COMMON_FORMATS)
@pytest.mark.parametrize("output", ["min", "max", "difference", "ssim-map"])
def test_outputs(output, format):
    a, b = degraded_pair(format, 37, 51)
    first, second, full = luma(format, a), luma(format, b), full_scale(format)
    if output in ("min", "max"):
        want = [getattr(cv2, output)(*planes) for planes in zip(a[:3], b)] + a[3:]
    elif output == "difference":
        want = frames.as_gray(format, cv2.absdiff(first, second), a)
    else:
        local = wang_ssim(first, second, full, full=True)[1]
        want = frames.as_gray(format, np.rint(local.clip(0, 1) * full), a)
    _, (picture,) = compare(f"output={output} measure=0", format, [a], [b])
    frames.assert_within(picture, want, 0)


@pytest.mark.parametrize(
    "saved, format, properties, convert",
    [
        ("u1", "GRAY8", "", lambda levels: levels),
        ("u2", "GRAY16_LE", "", lambda levels: levels),
        ("u1", "GRAY16_LE", "", lambda levels: levels * 257),
        ("u1", "GRAY16_LE", "bit-depth=12", lambda levels: levels * 4095 / 255),
        ("u2", "GRAY16_LE", "bit-depth=12", lambda levels: levels * 4095 / 65535),
        ("u1", "NV12", "", lambda levels: 16 + levels * 219 / 255),
        ("u2", "P010_10LE", "", lambda levels: 64 + levels * 876 / 65535),
        ("u1", "BGRx", "", lambda levels: levels),
    ],
)
def test_a_file_is_converted_to_the_depth_and_range_of_the_stream(
    saved, format, properties, convert, tmp_path
):
    (levels,) = frames.noise("GRAY8" if saved == "u1" else "GRAY16_LE", 35, 51)
    cv2.imwrite(str(tmp_path / "é 1.png"), levels)
    zeros = frames.flat(format, 35, 51, [0] * 4)
    element = f"cudacompare output=max {properties} reference-file={quote(tmp_path / 'é 1.png')}"
    want = frames.as_gray(format, convert(levels.astype(float)), zeros)
    frames.assert_within(process(element, format, zeros), want, 0.501)


@pytest.mark.parametrize("depth", ["u1", "u2"])
def test_a_colour_file_keeps_its_colours_in_a_region(depth, tmp_path):
    colours = frames.noise("RGBA", 35, 51)
    cv2.imwrite(
        str(tmp_path / "golden.png"),
        np.dstack(colours[2::-1] + colours[3:]).astype(depth) * (1 if depth == "u1" else 257),
    )
    zeros = frames.flat("BGR", 35, 51, [0] * 3)
    element = f"cudacompare output=max roi=3,5,20,21 reference-file={tmp_path}/golden.png"
    picture = process(element, "BGR", zeros)
    for plane, colour in zip(zeros, colours):
        plane[5:26, 3:23] = colour[5:26, 3:23]
    frames.assert_within(picture, zeros, 0)


def test_a_file_that_was_saved_from_a_12_bit_stream_is_not_scaled(tmp_path):
    picture = frames.noise("GRAY16_LE", 35, 51, high=4096)
    cv2.imwrite(str(tmp_path / "golden.png"), picture[0])
    element = f"cudacompare output=difference bit-depth=12 reference-file={tmp_path}/golden.png"
    assert not process(element, "GRAY16_LE", picture)[0].any()


def beyond_slack(a, b, slack):
    a, size = a.astype(int), 2 * slack + 1
    low, high = ndimage.minimum_filter(b, size), ndimage.maximum_filter(b, size)
    return np.abs(a - np.clip(a, low, high))


@pytest.mark.parametrize(
    "format, slack",
    [("GRAY8", 1), ("GRAY8", 63), ("NV12", 2), ("P010_10LE", 1), ("BGRA", 1), ("RGBA64_LE", 3)],
)
def test_slack_measures_from_the_range_of_the_neighbours(format, slack, backend):
    full, tolerance = full_scale(format), full_scale(format) // 50
    b = [part // 2 + full // 4 for part in textured(format, 45, 67)]
    a = [np.roll(part, 3, 1) for part in textured(format, 45, 67)]
    settings = f"slack={slack} tolerance={tolerance} output=difference"
    (result,), (picture,) = compare(settings, format, [a], [b], backend)
    for prefix, ours, theirs in zip(prefixes(format), a, b):
        count = np.sum(beyond_slack(ours, theirs, slack) > tolerance)
        assert result[f"{prefix}-over-tolerance"] == count > 0
        assert result[f"{prefix}-max-error"] == np.abs(ours.astype(int) - theirs).max()
    assert np.array_equal(picture[0], beyond_slack(luma(format, a), luma(format, b), slack))
