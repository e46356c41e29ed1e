import cv2
import numpy as np
import pytest

import frames
from support import measure, quote


def expected_basic(plane, origin=(0, 0), step=(1, 1)):
    low, high, _, _ = cv2.minMaxLoc(plane)
    fields = {
        "count": plane.size,
        "sum": int(plane.sum(dtype="u8")),
        "mean": pytest.approx(plane.mean(), rel=1e-14),
        "stddev": pytest.approx(plane.std(), rel=1e-12),
        "min": low,
        "max": high,
        "norm-inf": cv2.norm(plane, cv2.NORM_INF),
        "norm-l1": cv2.norm(plane, cv2.NORM_L1),
        "norm-l2": pytest.approx(cv2.norm(plane, cv2.NORM_L2), rel=1e-14),
    }
    for name, first in ("min", plane.argmin()), ("max", plane.argmax()):
        y, x = np.unravel_index(first, plane.shape)
        fields[f"{name}-x"] = (origin[0] + x) * step[0]
        fields[f"{name}-y"] = (origin[1] + y) * step[1]
    return fields


def channel(result, prefix):
    return {name[2:]: value for name, value in result.items() if name.startswith(prefix + "-")}


@pytest.mark.parametrize("shape", [(1, 1), (75, 99)])
@pytest.mark.parametrize("format", frames.FILTER_FORMATS)
def test_basic_equals_numpy_and_opencv(format, shape):
    picture = frames.noise(format, *shape, low=7, high=240)
    result = measure("cudastats", format, picture)
    chroma_step = [1 << halved for halved in frames.FORMATS[format].halved]
    for prefix, plane in zip("yuv", picture):
        assert channel(result, prefix) == expected_basic(
            plane, step=(1, 1) if prefix == "y" else chroma_step
        )
    assert ("u-mean" in result) == (format != "GRAY8")


def test_positions_in_a_region_are_the_frames(backend):
    y, u, _ = picture = frames.noise("NV12", 75, 99)
    result = measure("cudastats roi=11,7,40,30", "NV12", picture, backend=backend)
    assert channel(result, "y") == expected_basic(y[7:37, 11:51].copy(), (11, 7))
    assert channel(result, "u") == expected_basic(u[3:19, 5:26].copy(), (5, 3), (2, 2))


def test_totals_of_the_largest_frame_are_exact(backend):
    side = 16384
    picture = frames.flat("GRAY8", side, side, [255])
    picture[0][-1, -1] = 254
    result = channel(
        measure("cudastats measure=basic+histogram", "GRAY8", picture, backend=backend), "y"
    )
    assert result["sum"] == 255 * side**2 - 1
    assert result["stddev"] == pytest.approx((side**2 - 1) ** 0.5 / side**2, rel=1e-9)
    assert (result["min-x"], result["min-y"]) == (side - 1, side - 1)
    assert result["histogram"][254:] == [1, side**2 - 1]


@pytest.mark.parametrize(
    "bins, low, high", [(256, 0, 256), (7, 0, 256), (10, 16, 236), (512, -128, 384), (1, 5, 6)]
)
def test_even_bins_equal_numpy(bins, low, high):
    picture = frames.noise("I420", 75, 99)
    element = f"cudastats measure=histogram bins={bins} histogram-range={low},{high}"
    result = measure(element, "I420", picture)
    for prefix, plane in zip("yuv", picture):
        want = np.histogram(plane[plane.astype(int) < high], bins, (low, high))[0].tolist()
        assert channel(result, prefix) == {"histogram": want}


def test_each_channel_may_have_its_own_levels():
    levels = [[0, 16, 236, 256], [100, 128], [-5, 1, 2, 3, 1000]]
    picture = frames.noise("NV12", 75, 99)
    text = quote("; ".join(", ".join(map(str, edges)) for edges in levels))
    result = measure(f"cudastats measure=histogram levels={text}", "NV12", picture)
    for prefix, plane, edges in zip("yuv", picture, levels):
        assert (
            result[f"{prefix}-histogram"] == np.histogram(plane, np.array(edges) - 0.5)[0].tolist()
        )
