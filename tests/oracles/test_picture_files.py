"""What reference-file reads, against OpenCV's imread and Pillow."""

import cv2
import numpy as np
from PIL import Image

import pictures
from pictures import by_pillow, noise
from support import launch, read_results, run

QUIET = {"ASAN_OPTIONS": "detect_leaks=0"}


def raw_source(path, samples):
    """In the format that has the samples' depth and channels."""
    height, width = samples.shape[:2]
    deep = samples.dtype == "u2"
    format = "GRAY16_LE" if deep else "GRAY8"
    if samples.ndim == 3:
        samples = np.dstack([samples[..., :3], samples[..., 0]])
        format = "RGBA64_LE" if deep else "RGBx"
    rows = np.ascontiguousarray(samples).reshape(height, -1).view("u1")
    path.write_bytes(np.pad(rows, [(0, 0), (0, -rows.shape[1] % 4)]).tobytes())
    return (
        f"filesrc location={path} blocksize={path.stat().st_size} ! video/x-raw,framerate=1/1"
        f",format={format},width={width},height={height}"
    )


def worst_errors(folder, cases, backend="cpu", **options):
    """Each case has a name, a reference's bytes, and the elements up to cudacompare."""
    branches = []
    for name, data, start in cases:
        (folder / name).write_bytes(data)
        branches.append(
            f"{start} backend={backend} measure=error reference-file={name} location={name}.json"
            " ! fakesink"
        )
    launch(" ".join(branches), cwd=folder, **options)
    results = {name: read_results(folder / f"{name}.json")[0] for name, *_ in cases}
    return {
        name: max(value for field, value in result.items() if field.endswith("max-error"))
        for name, result in results.items()
    }


def test_every_kind_has_the_samples_that_other_readers_give(tmp_path):
    cases = [
        (name, data, f"{raw_source(tmp_path / f'{name}.raw', samples)} ! cudacompare")
        for name, (data, samples) in pictures.examples().items()
    ]
    errors = worst_errors(tmp_path, cases)
    assert len(errors) > 50 and not {name: error for name, error in errors.items() if error}


def test_a_jpeg_keeps_its_own_planes_in_a_yuv_or_gray_stream(backend, tmp_path):
    color = Image.fromarray(noise(shape=(48, 64)))
    decode = "filesrc location={} ! jpegdec idct-method=islow ! cudacompare"
    cases = [
        (name := f"{i}.jpg", by_pillow(color, "JPEG", subsampling=i), decode.format(name))
        for i in range(3)
    ]
    data = by_pillow(color, "JPEG", exif=pictures.exif(6))
    luma = raw_source(tmp_path / "luma", pictures.imread(data, cv2.IMREAD_GRAYSCALE))
    cases.append(("luma.jpg", data, f"{luma} ! cudacompare"))
    errors = worst_errors(tmp_path, cases, backend, env=QUIET)
    assert not any(errors.values()), errors


def test_12_bit_files_equal_a_12_bit_stream(tmp_path):
    cases = []
    for name, samples in ("bright", noise(1, 12)), ("dark", noise(1).astype("u2")):
        start = f"{raw_source(tmp_path / name, samples)} ! cudacompare bit-depth=12"
        cases.append((f"{name}.tif", pictures.tiff(samples, 12, 1), start))
        cases.append((f"{name}.pgm", b"P5 37 23 4095\n" + samples.astype(">u2").tobytes(), start))
    errors = worst_errors(tmp_path, cases)
    assert not any(errors.values()), errors


def test_what_else_gstreamer_decodes_is_read_too(tmp_path):
    source = "videotestsrc num-buffers=1 ! video/x-raw,format=I420,width=64,height=48"
    launch(f"{source} ! matroskamux ! filesink location=video", cwd=tmp_path, env=QUIET)
    cases = [("video.mkv", (tmp_path / "video").read_bytes(), f"{source} ! cudacompare")]
    if run(["gst-inspect-1.0", "--exists", "webpdec"], ok=None, env=QUIET).returncode == 0:
        data = by_pillow(Image.fromarray(noise()), "WEBP", lossless=True)
        cases.append(("a.webp", data, f"{raw_source(tmp_path / 'raw', noise())} ! cudacompare"))
    errors = worst_errors(tmp_path, cases, env=QUIET)
    assert not any(errors.values()), errors
