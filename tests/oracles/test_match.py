import sys

import cv2
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import frames
from measuring import luma, measure_series, positions, texture, textured
from support import ROOT, measure, python_environment, read_results, refusal, run

METRICS = {
    "sqdiff": cv2.TM_SQDIFF,
    "sqdiff-normed": cv2.TM_SQDIFF_NORMED,
    "ccorr": cv2.TM_CCORR,
    "ccorr-normed": cv2.TM_CCORR_NORMED,
    "ccoeff-normed": cv2.TM_CCOEFF_NORMED,
}


@pytest.fixture
def finding(tmp_path):
    """The element for a template, which is a gray plane or an RGB array."""

    def describe(template):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.png"
        cv2.imwrite(str(path), template if template.ndim == 2 else template[:, :, ::-1])
        return f"cudamatch template-file={path}"

    return describe


def select(scores, shape, most, lowest=False):
    """Takes the best, and drops what overlaps it by over half of both sides."""
    merits, found = np.array(-scores if lowest else scores, float), []
    rows, columns = np.indices(scores.shape)
    while len(found) < most and merits.max() > -np.inf:
        y, x = np.unravel_index(merits.argmax(), merits.shape)
        found.append((x, y))
        across, down = shape[1] - abs(columns - x), shape[0] - abs(rows - y)
        merits[(across > shape[1] / 2) & (down > shape[0] / 2)] = -np.inf
    return found


def assert_like_opencv(result, plane, template, metric, most):
    scores = cv2.matchTemplate(plane, template, METRICS[metric])
    want = select(scores, template.shape, most, metric.startswith("sqdiff"))
    assert positions(result) == want
    # OpenCV's scores are floats, and come from an FFT too.
    tolerance = 1e-4 if metric.endswith("normed") else 1e-6 * 255**2 * template.size
    assert result["score"] == pytest.approx([scores[y, x] for x, y in want], abs=tolerance)


def test_every_metric_equals_opencv(finding, backend):
    planes = [texture(90, 131, seed) for seed in range(2)]
    template = planes[0][40:57, 70:94]
    elements = [f"{finding(template)} metric={metric} max-matches=12" for metric in METRICS]
    series = measure_series(elements, "GRAY8", [[plane] for plane in planes], backend=backend)
    for metric, results in zip(METRICS, series):
        assert len(results) == len(planes)
        for plane, result in zip(planes, results):
            assert_like_opencv(result, plane, template, metric, 12)


def score_maps(element, format, pictures, folder):
    """Each frame's result, and its map of scores."""
    height, width = pictures[0][0].shape
    data = [frames.pack(format, picture) for picture in pictures]
    (folder / "in").write_bytes(b"".join(data))
    pipeline = (
        f"filesrc location=in blocksize={len(data[0])}"
        f" ! video/x-raw,format={format},width={width},height={height},framerate=25/1"
        f" ! {element} name=it score-map=true location=results ! video/x-raw ! appsink name=out"
    )
    reader = [sys.executable, ROOT / "tests/read_array.py", pipeline, "score-map", "maps"]
    run(reader, env=python_environment(), cwd=folder)
    results = read_results(folder / "results")
    shape = len(pictures), results[0]["map-height"], results[0]["map-width"]
    return zip(results, np.fromfile(folder / "maps", "<f4").reshape(shape))


@pytest.mark.parametrize("metric", METRICS)
def test_the_map_of_scores_equals_opencv(finding, metric, backend, tmp_path):
    planes = [texture(90, 331, seed) for seed in range(2)] + [np.zeros((90, 331), "u1")]
    planes[1][20:60, 30:90] = 255
    template = planes[0][40:57, 70:94]
    element = (
        f"{finding(template)} backend={backend} metric={metric} max-matches=12 roi=11,7,300,70"
    )
    maps = score_maps(element, "GRAY8", [[plane] for plane in planes], tmp_path)
    tolerance = 1e-4 if metric.endswith("normed") else 1e-6 * 255**2 * template.size
    for plane, (result, scores) in zip(planes, maps):
        want = cv2.matchTemplate(plane[7:77, 11:311], template, METRICS[metric])
        assert (result["map-x"], result["map-y"], scores.shape) == (11, 7, want.shape)
        assert abs(scores - want).max() <= tolerance
        found = [scores[y - 7, x - 11] for x, y in positions(result)]
        assert len(found) == 12 and result["score"] == pytest.approx(found, abs=tolerance)


@pytest.mark.parametrize("shape", [(9, 12), (40, 50)])
def test_the_map_of_a_bright_16_bit_frame_equals_float64(finding, shape, backend, tmp_path):
    plane = 51241 + texture(40, 50, full=940)
    template = 51241 + texture(*shape, seed=1, full=940)
    element = f"{finding(template)} backend={backend}"
    ((_, scores),) = score_maps(element, "GRAY16_LE", [[plane]], tmp_path)
    windows = sliding_window_view(plane.astype(float), shape)
    centred, wanted = windows - windows.mean((2, 3), keepdims=True), template - template.mean()
    want = (centred * wanted).sum((2, 3)) / np.sqrt((centred**2).sum((2, 3)) * (wanted**2).sum())
    assert scores.shape == want.shape and abs(scores - want).max() <= 1e-5


@pytest.mark.parametrize("shape", [(1, 9), (8, 2), (5, 6), (30, 41)])
def test_matches_run_out_when_all_else_overlaps(finding, shape):
    (plane,), (template,) = frames.noise("GRAY8", 30, 41), frames.noise("GRAY8", *shape, 1)
    result = measure(f"{finding(template)} metric=ccorr max-matches=4096", "GRAY8", [plane])
    scores = (sliding_window_view(plane, shape) * template.astype(int)).sum((2, 3))
    assert positions(result) == select(scores, shape, 4096)
    assert result["score"] == [scores[y, x] for x, y in positions(result)]


@pytest.mark.parametrize("format", frames.COMMON_FORMATS)
def test_the_file_takes_the_streams_depth_and_range(finding, format):
    picture, depth = textured(format, 75, 99), frames.FORMATS[format].depth
    part = luma(format, picture)[31:50, 43:70].astype(float)
    level = (part / 2 ** (depth - 8) - 16) / 219 if format in frames.YUV else part / (2**depth - 1)
    template = np.rint(level * 65535).astype("u2")
    result = measure(f"{finding(template)} metric=sqdiff roi=11,7,80,60", format, picture)
    assert positions(result) == [(43, 31)] and result["score"] == [0]


def test_a_colour_file_is_taken_by_its_luma(finding):
    picture = textured("RGB", 75, 99)
    element = finding(np.dstack(picture)[31:50, 43:70])
    for format, frame in ("BGR", picture), ("GRAY8", [luma("RGB", picture)]):
        result = measure(element, format, frame)
        assert positions(result) == [(43, 31)] and result["score"][0] > 0.9999


def test_the_threshold_holds_exact_scores(finding, backend):
    plane, template = texture(90, 131), texture(16, 20, seed=1)
    for x, y in (100, 3), (5, 40), (60, 70):
        plane[y : y + 16, x : x + 20] = template
    plane[45, 9] += 30
    settings = [
        "metric=sqdiff threshold=0",
        "metric=sqdiff threshold=899",
        "metric=sqdiff threshold=900",
        "threshold=1",
        "threshold=0.95",
        "metric=ccorr-normed threshold=1.01",
    ]
    elements = [f"{finding(template)} max-matches=50 {setting}" for setting in settings]
    series = measure_series(elements, "GRAY8", [[plane]], backend=backend)
    exact, marred = [(100, 3), (60, 70)], [(100, 3), (60, 70), (5, 40)]
    assert [positions(result) for (result,) in series] == [exact, exact, marred, exact, marred, []]


@pytest.mark.parametrize(
    "frame, part", [(0, 0), (77, 77), (0, None), (77, None), (None, 0), (None, 77)]
)
def test_flat_frames_and_templates_have_opencvs_values(finding, frame, part):
    plane = texture(40, 50) if frame is None else np.full((40, 50), frame, "u1")
    template = texture(8, 10, seed=1) if part is None else np.full((8, 10), part, "u1")
    elements = [f"{finding(template)} metric={metric} max-matches=2" for metric in METRICS]
    for metric, (result,) in zip(METRICS, measure_series(elements, "GRAY8", [[plane]])):
        scores = cv2.matchTemplate(plane, template, METRICS[metric])
        best = scores.min() if metric.startswith("sqdiff") else scores.max()
        assert result["score"][0] == pytest.approx(best, abs=1e-5 if "normed" in metric else 1)
        if frame is not None:
            assert positions(result) == [(0, 0), (5, 0)]


def test_faint_detail_on_a_bright_16_bit_frame_is_ranked_as_in_float64(finding, backend):
    """A thermal scene beside a black half, and a saturated patch with single stray values."""
    plane = 51241 + texture(96, 160, full=940)
    template = plane[50:74, 100:124].copy()
    plane[:, :60], plane[:40, 60:] = 0, 65535
    plane[5:40:13, 70::17] -= 1
    windows = sliding_window_view(plane.astype(float), template.shape)
    centred, wanted = windows - windows.mean((2, 3), keepdims=True), template - template.mean()
    norms = np.sqrt((centred**2).sum((2, 3)) * (wanted**2).sum())
    scores = (centred * wanted).sum((2, 3)) / np.maximum(norms, 1e-9)

    result = measure(f"{finding(template)} max-matches=6", "GRAY16_LE", [plane], backend=backend)
    want = select(scores, template.shape, 6)
    assert positions(result) == want and want[0] == (100, 50)
    assert result["score"] == pytest.approx([scores[y, x] for x, y in want], abs=1e-12)


def test_without_a_template_nothing_is_found():
    assert positions(measure("cudamatch", "NV12", textured("NV12", 48, 64))) == []


def test_a_bad_template_is_an_error(finding, tmp_path):
    def message(element):
        return refusal(f"{element} backend=cpu")

    (tmp_path / "notes.png").write_text("no picture")
    assert "template-file: the 65x9 template does not fit into the 64x48 frame" in message(
        finding(texture(9, 65))
    )
    assert "template-file: the 9x9 template does not fit into the 20x8 roi" in message(
        f"{finding(texture(9, 9))} roi=0,0,20,8"
    )
    for name in "notes.png", "missing.png":
        assert f'template-file: cannot read an image from "{tmp_path / name}"' in message(
            f"cudamatch template-file={tmp_path / name}"
        )
