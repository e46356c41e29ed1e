"""Results as an application in plain PyGObject reads them."""

import math
import pickle
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

import frames
import support
from measuring import luma


def read_with_python(pipeline, format, pictures, folder, env=None):
    """Returns the decimal point, the messages as (name, fields), and each frame's meta."""
    height, width = pictures[0][0].shape
    data = [frames.pack(format, picture) for picture in pictures]
    (folder / "in").write_bytes(b"".join(data))
    source = (
        f"filesrc location={folder}/in blocksize={len(data[0])}"
        f" ! video/x-raw,format={format},width={width},height={height},framerate=25/1"
    )
    environment = {**support.python_environment(), **(env or {})}
    script = Path(__file__).with_name("read_results.py")
    support.run([sys.executable, script, f"{source} ! {pipeline}", folder / "out"], env=environment)
    return pickle.loads((folder / "out").read_bytes())


def as_json(fields):
    def is_null(value):
        return value == 2**64 - 1 or (isinstance(value, float) and not math.isfinite(value))

    return {name: None if is_null(value) else value for name, value in fields.items()}


def tables(result):
    shape = result["map-height"], result["map-width"]
    types = {"integral": f"<u{result['integral-bits'] // 8}", "squared-integral": "<u8"}
    return [
        np.frombuffer(result[name], type).reshape(shape)
        for name, type in types.items()
        if name in result
    ]


def assert_integrals(result, plane):
    want = cv2.integral2(plane.astype(float), sdepth=cv2.CV_64F, sqdepth=cv2.CV_64F)
    frames.assert_within(tables(result), want, 0)


def test_message_meta_and_json_agree_for_elements_in_series(backend, tmp_path):
    series = {
        "first": "cudastats measure=basic+histogram bins=7",
        "tables": "cudaintegral output=mean size=3",
        "score": "cudacompare measure=error+ssim+ms-ssim",
        "last": "cudastats",
    }
    elements = " ! ".join(
        f"{element} name={name} backend={backend} location={tmp_path}/{name}"
        for name, element in series.items()
    )
    pictures = [frames.noise("I420", 48, 64, seed) for seed in range(3)]
    point, messages, metas = read_with_python(
        f"tee name=t ! queue ! {elements} ! appsink name=out  t. ! queue ! score.reference",
        "I420",
        pictures,
        tmp_path,
        support.comma_locale(tmp_path),
    )
    assert point == ","
    assert [list(meta) for meta in metas] == [list(series)] * len(pictures)

    for name, element in series.items():
        posted = [
            as_json(fields)
            for title, fields in messages
            if title == element.split()[0] and fields["element"] == name
        ]
        attached = [
            as_json({key: value for key, value in meta[name].items() if type(value) is not bytes})
            for meta in metas
        ]
        assert posted == attached == support.read_results(tmp_path / name)

    for meta, picture in zip(metas, pictures):
        assert meta["first"]["u-histogram"] == np.histogram(picture[1], 7, (0, 256))[0].tolist()
        assert meta["last"]["u-mean"] == 128
        assert 0 < meta["score"]["y-ssim"] < 1 and math.isnan(meta["score"]["y-ms-ssim"])
        assert_integrals(meta["tables"], picture[0])

    (summary,) = (fields for title, fields in messages if title == "cudacompare-summary")
    mse, ssim = ([meta["score"][field] for meta in metas] for field in ("y-mse", "v-ssim"))
    assert summary["frames"] == len(pictures)
    assert (summary["y-mse-worst"], summary["y-mse-worst-frame"]) == (max(mse), np.argmax(mse))
    assert (summary["v-ssim-worst"], summary["v-ssim-worst-frame"]) == (min(ssim), np.argmin(ssim))
    assert summary["v-ssim-mean"] == pytest.approx(np.mean(ssim))
    assert summary["y-psnr-overall"] == pytest.approx(10 * math.log10(255**2 / np.mean(mse)))
    assert "y-ms-ssim-mean" not in summary


@pytest.mark.parametrize("format", frames.COMMON_FORMATS)
def test_integrals_equal_opencv(format, tmp_path):
    picture = frames.noise(format, 37, 51)
    _, _, (meta,) = read_with_python(
        "cudaintegral backend=cpu name=whole"
        " ! cudaintegral backend=cpu name=part roi=11,7,99,1 squared=false ! appsink name=out",
        format,
        [picture],
        tmp_path,
    )
    plane = luma(format, picture)
    assert_integrals(meta["whole"], plane)
    assert (meta["part"]["map-x"], meta["part"]["map-y"]) == (11, 7)
    frames.assert_within(tables(meta["part"]), [cv2.integral(plane[7:8, 11:].astype(float))], 0)


def test_the_sums_are_32_bit_as_long_as_they_cannot_overflow(tmp_path):
    (plane,) = picture = frames.flat("GRAY16_LE", 257, 256, [65535])
    _, _, (meta,) = read_with_python(
        "cudaintegral backend=cpu name=over ! cudaintegral backend=cpu name=under roi=0,0,256,256"
        " ! cudaintegral backend=cpu name=shallow bit-depth=12 ! appsink name=out",
        "GRAY16_LE",
        [picture],
        tmp_path,
    )
    assert [result["integral-bits"] for result in meta.values()] == [64, 32, 32]
    assert_integrals(meta["over"], plane)
    assert_integrals(meta["under"], plane[:256])
    assert_integrals(meta["shallow"], plane >> 4)
