"""cudatensor against YOLO's and torchvision's preprocessing, done with OpenCV and Pillow."""

import re
import tempfile
from pathlib import Path

import numpy as np
import pytest

import frames
import regions
import support
from resizing import METHODS, by_formula, by_library, centre_crop, letterbox
from tracing import count

MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
IMAGENET = "mean=0.485,0.456,0.406 std=0.229,0.224,0.225"
GRAY = (114, 114, 114)


def tensors(cases, format, picture, backend, before="identity", tags="", converted="RGB"):
    """The tensor and the result for each of the settings, and what cudanv12convert makes."""
    with tempfile.TemporaryDirectory() as folder:
        elements = " ! ".join(
            f"cudatensor backend={backend} {settings} location={folder}/{i}"
            f" tensor-location={folder}/{i}-%d.npy"
            for i, settings in enumerate(cases)
        )
        pipeline = (
            f"{before} ! {elements} ! cudanv12convert backend={backend}"
            f" ! video/x-raw,format={converted} ! filesink location={folder}/frame"
        )
        support.feed(pipeline, format, [picture], tags)
        (frame,) = frames.unpack(converted, *picture[0].shape, Path(folder, "frame").read_bytes())
        made = [
            (np.load(f"{folder}/{i}-0.npy"), *support.read_results(f"{folder}/{i}"))
            for i in range(len(cases))
        ]
    return made, np.dstack(frame).squeeze()


def as_input(picture, mean=0, std=1):
    """ToTensor and Normalize, with PyTorch's steps in float32."""
    normalised = (picture.astype("f4") / np.float32(255) - np.float32(mean)) / np.float32(std)
    return normalised.transpose(2, 0, 1)[None]


@pytest.mark.parametrize(
    "size", [(1920, 1080), (768, 432), (333, 501), (64, 48), (2000, 2)], ids=str
)
def test_the_default_is_yolos_letterbox(size, backend):
    [(got, result)], rgb = tensors([""], "NV12", frames.noise("NV12", *size[::-1]), backend)
    want, pad = letterbox("linear", rgb, 640, 640, GRAY)
    assert got.dtype == np.float32 and np.array_equal(got, as_input(want))
    assert (result["count"], result["shape"]) == (1, [1, 3, 640, 640])
    assert (*result["pad-x"], *result["pad-y"]) == pad


@pytest.mark.parametrize("size", [(800, 534), (375, 500), (1920, 1080), (101, 90)], ids=str)
def test_a_crop_is_torchvisions(size, backend):
    methods = "linear-antialias", "bicubic"
    cases = [
        f"width=224 height=224 fit=crop crop-fraction=0.875 method={method} {IMAGENET}"
        for method in methods
    ]
    made, rgb = tensors(cases, "NV12", frames.noise("NV12", *size[::-1]), backend)
    for method, (got, _) in zip(methods, made):
        assert np.array_equal(got, as_input(centre_crop(method, rgb, 256, 224), MEAN, STD)), method


def test_the_fields_lead_back_to_the_frame(backend):
    picture = frames.flat("GRAY8", 1571, 3775, [0])
    picture[0][700:900, 1800:2100] = 255
    cases = [
        "width=1280 height=1280 fill=0",
        "fit=crop crop-fraction=0.5",
        "fit=stretch roi=901,303,2000,999",
    ]
    made, _ = tensors([f"{case} order=gray" for case in cases], "GRAY8", picture, backend)
    assert made[0][1]["pad-y"] == [373]
    for got, result in made:
        for axis, name, middle in (0, "x", 1950), (1, "y", 800):
            profile = got[0, 0].sum(axis=axis)
            found = np.average(np.arange(len(profile)) + 0.5, weights=profile)
            (start,), (pad,), (scale,) = (result[f"{f}{name}"] for f in ("", "pad-", "scale-"))
            assert abs(start + (found - pad) / scale - middle) < 0.5 / scale


@pytest.mark.parametrize("format", frames.COMMON_FORMATS)
def test_every_format_is_converted_first(format, backend):
    cases = [f"width=40 height=21 fit=stretch type=uint8 layout=nhwc method={m}" for m in METHODS]
    made, rgb = tensors(cases, format, frames.noise(format, 47, 65), backend)
    for method, (got, _) in zip(METHODS, made):
        frames.assert_within(got, [by_library(method, rgb, 40, 21)], method == "area")


@pytest.mark.parametrize("height", [47, 48])
def test_the_fields_of_an_interlaced_frame_keep_their_own_chroma(height, backend):
    picture = frames.noise("NV12", height, 64)
    settings = f"width=64 height={height} type=uint8 layout=nhwc"
    [(got, _)], rgb = tensors(
        [settings], "NV12", picture, backend, tags="interlace-mode=interleaved"
    )
    assert np.array_equal(got[0], rgb)


@pytest.mark.parametrize("format", ["NV12", "BGRx"])
def test_orders_layouts_and_types(format, backend):
    cases = [
        f"order=bgr {IMAGENET}",
        f"layout=nhwc {IMAGENET}",
        f"type=float16 {IMAGENET}",
        "type=float16 layout=nhwc mean=0.5 std=1e-6",
        "type=float16 std=30000",
        "type=uint8 order=bgr",
    ]
    cases = [f"width=50 height=44 fill=1,2,3 {case}" for case in cases]
    made, rgb = tensors(cases, format, frames.noise(format, 48, 64), backend)
    boxed = letterbox("linear", rgb, 50, 44, (1, 2, 3))[0]
    with np.errstate(over="ignore"):
        wanted = [
            as_input(boxed[..., ::-1], MEAN, STD),
            as_input(boxed, MEAN, STD).transpose(0, 2, 3, 1),
            as_input(boxed, MEAN, STD).astype("f2"),
            as_input(boxed, 0.5, 1e-6).transpose(0, 2, 3, 1).astype("f2"),
            as_input(boxed, 0, 30000).astype("f2"),
            boxed[..., ::-1].transpose(2, 0, 1)[None],
        ]
    for case, (got, result), want in zip(cases, made, wanted):
        assert np.array_equal(got, want), case
        assert (result["type"], result["shape"]) == (want.dtype.name, list(want.shape))
        assert got.dtype == want.dtype


@pytest.mark.parametrize("format", ["NV12", "RGB"])
def test_gray_is_the_luma(format, backend):
    cases = ["width=30 height=20 fit=stretch order=gray mean=0.5 std=0.25"]
    [(got, _)], gray = tensors(
        cases, format, frames.noise(format, 48, 64), backend, converted="GRAY8"
    )
    assert np.array_equal(got, as_input(by_library("linear", gray, 30, 20)[..., None], 0.5, 0.25))


def test_gray_keeps_the_depth_of_a_deep_camera(backend):
    picture = frames.noise("GRAY16_LE", 48, 64, high=4096)
    cases = ["width=30 height=20 fit=stretch order=gray bit-depth=12"]
    [(got, _)], _ = tensors(cases, "GRAY16_LE", picture, backend)
    frames.assert_within(got[0] * 4095, [by_formula("linear", picture[0], 30, 20)], 0.51)


def test_a_region_is_as_if_cut_from_the_converted_frame(backend):
    inside = [(1, 3, 33, 21), (64, 0, 7, 90), (11, 13, 1, 1), (0, 0, 120, 90), (51, 47, 50, 40)]
    boxes = [("a", *box) for box in inside] + [
        ("a", -5, 80, 20, 99),
        ("other", 4, 4, 9, 9),
        ("a", 9, 9, 0, 5),
        ("a", 120, 0, 9, 9),
    ]
    inside.append((0, 80, 15, 10))
    cases = [f"regions=a width=24 height=32 type=uint8 layout=nhwc method={m}" for m in METHODS]
    made, rgb = tensors(cases, "NV12", frames.noise("NV12", 90, 120), backend, regions.add(boxes))
    for method, (got, result) in zip(METHODS, made):
        assert list(zip(*(result[field] for field in ("x", "y", "width", "height")))) == inside
        want = [
            letterbox(method, rgb[y : y + h, x : x + w], 24, 32, GRAY)[0] for x, y, w, h in inside
        ]
        frames.assert_within(got, want, method == "area")


def test_thousands_of_regions_a_margin_and_none(backend, tmp_path):
    boxes = [("a", i % 100, i // 100, 10 + i % 7, 30) for i in range(5000)]
    common = "width=6 height=5 fit=stretch method=bicubic type=uint8 layout=nhwc"
    cases = ["regions=* max-regions=9999", "regions=a margin=0.1", "regions=b"]
    (every, grown, none), rgb = tensors(
        [f"{common} {case}" for case in cases],
        "NV12",
        frames.noise("NV12", 90, 120),
        backend,
        regions.add(boxes, kind="roi", file=tmp_path / "boxes"),
    )
    want = [by_library("bicubic", rgb[y : y + h, x : x + w], 6, 5) for _, x, y, w, h in boxes]
    assert np.array_equal(every[0], want)
    assert grown[1]["count"] == 64
    assert [grown[1][field][8] for field in ("x", "y", "width", "height")] == [6, 0, 15, 33]
    assert np.array_equal(grown[0][8], by_library("bicubic", rgb[:33, 6:21], 6, 5))
    assert none[0].shape == (0, 5, 6, 3) and none[1]["count"] == 0 and none[1]["x"] == []


def test_a_changing_number_of_regions_allocates_no_more(trace):
    def costs(repeats):
        counts = [30, *range(1, 30)] * repeats
        found = [[("a", i, i, 20 + i, 20) for i in range(n)] for n in counts]
        events = trace(
            f"videotestsrc num-buffers={len(found)} ! video/x-raw,format=NV12"
            f" ! {regions.add(*found)} ! cudatensor backend=cuda regions=a width=64 height=64"
            " method=bicubic ! fakesink enable-last-sample=false"
        )
        return count(events, "allocate")

    assert 0 < costs(1) == costs(3)


@pytest.mark.parametrize(
    "text",
    ["0.485, 0.456, 0.406", "[0.485, 0.456, 0.406]", " (0.485,0.456,0.406) ", "0.485;0.456;0.406"],
)
def test_numbers_may_be_pasted_from_code(text):
    cases = [f"width=8 height=8 mean={mean}" for mean in (support.quote(text), "0.485,0.456,0.406")]
    (pasted, typed), _ = tensors(cases, "RGB", frames.noise("RGB", 8, 8), "cpu")
    assert np.array_equal(pasted[0], typed[0])


@pytest.mark.parametrize(
    "settings, message",
    [
        ("std=0", "std: it must not be 0"),
        ("std=1,0,1", "std: it must not be 0"),
        ("std=1e-60", "std: it must not be 0"),
        ("mean=1e60", "mean: a number is too large"),
        ("mean=0,5", "mean: there are 2 numbers"),
        ("mean=nan", "mean: .* not a finite number"),
        ("mean=1,2,3 order=gray", "mean: there are 3 numbers; order=gray needs one"),
        ("type=uint8 std=2", "std: type=uint8 is not normalised"),
        ("width=16384 height=16384", "width and height: .* 3072 MB; the limit is 2 GB"),
        ("regions=* max-regions=500", "width, height and max-regions: .* the limit is 2 GB"),
        ("regions=,", "regions: there is no type"),
        *(
            (f"regions={support.quote(text)}", "regions: .* without quotes or brackets")
            for text in ("person;face", "[person,face]", "'person','face'", "(person)")
        ),
        ("tensor-location=t.txt", "tensor-location: the name must end in .npy"),
        ("tensor-location=/missing/t.npy", "tensor-location: No such file"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    assert re.match(message, support.refusal(f"cudatensor backend=cpu {settings}"))
