"""live and watch on each backend, with only what a bundle has: no RTSP server and no X."""

import json
import re

import cv2
import numpy as np
import pytest
from cameras import PATIENCE, WITH_WEBCAM, application

import support

NO_LEAK_CHECK = {"ASAN_OPTIONS": "detect_leaks=0"}


@pytest.fixture
def clip(backend, request, tmp_path):
    """On the GPU it is H.264, so that frames come from the hardware decoder."""
    if backend == "cuda":
        request.getfixturevalue("decoder")
        return support.CLIP
    make = "videotestsrc num-buffers=30 pattern=snow ! video/x-raw,format=I420,width=426,height=240"
    support.launch(
        f"{make} ! matroskamux ! filesink location=clip", cwd=tmp_path, env=NO_LEAK_CHECK
    )
    return tmp_path / "clip"


def filters(backend, results):
    return f"cudamedian backend={backend} ! cudastats backend={backend} location={results}"


def test_live_records_a_camera_that_comes_back(backend, clip, tmp_path):
    source = f"filesrc location={clip} ! decodebin ! video/x-raw"
    support.launch(
        f"{source} ! {filters('cpu', 'want')} ! fakesink", cwd=tmp_path, env=NO_LEAK_CHECK
    )
    want = {result["y-sum"] for result in support.read_results(tmp_path / "want")}

    path = tmp_path / "out.mkv"
    options = (
        "--json",
        f"--timeout={PATIENCE}",
        "--record",
        path,
        "--filters",
        filters(backend, "got"),
    )
    with application(*WITH_WEBCAM, "live", f"/dev/file{clip}", *options, cwd=tmp_path) as live:
        live.wait_until(lambda: live.printed(1).count("Connected.") >= 2)
        live.interrupt()

    counts, results = json.loads(live.printed()), support.read_results(tmp_path / "got")
    assert 30 < counts["recorded"] == len(results) <= counts["frames"], live.everything()
    assert {result["backend"] for result in results} == {backend}
    assert {result["y-sum"] for result in results} == want

    jpegs = re.findall(rb"(?s)\xff\xd8\xff\xe0..JFIF.*?\xff\xd9", path.read_bytes())
    pictures = [cv2.imdecode(np.frombuffer(jpeg, "u1"), cv2.IMREAD_GRAYSCALE) for jpeg in jpegs]
    assert [picture.shape for picture in pictures] == [(240, 426)] * len(results)
    # The results are in limited range, and JPEG in full range.
    means = [(result["y-mean"] - 16) * 255 / 219 for result in results]
    assert [picture.mean() for picture in pictures] == pytest.approx(means, abs=2)


def test_watch_tells_cameras_apart_in_one_context(backend, clip):
    patterns = {"snow": "ok", "black": "dark", "checkers-8": "frozen"}
    cameras = [*(f"/dev/pattern/{name}" for name in patterns), f"/dev/file{clip}"]
    options = (
        "--interval=0.1",
        "--patience=2",
        f"--timeout={PATIENCE}",
        "--frozen=1e-9",
        "--blurred=0",
    )
    env = {"GST_DEBUG": "cudastats:4", "GST_DEBUG_NO_COLOR": "1"}
    if backend == "cpu":
        env |= {"CUDA_VISIBLE_DEVICES": "", "GST_REGISTRY_UPDATE": "no"}

    def states():
        lines = list(map(json.loads, watch.printed().split("\n")[:-1]))
        return [[line["state"] for line in lines if line["address"] == name] for name in cameras]

    with application(*WITH_WEBCAM, "watch", *options, *cameras, env=env) as watch:
        watch.wait_until(lambda: all(states()) and states()[-1].count("ok") >= 2)
        watch.interrupt()
    assert states()[:-1] == [[state] for state in patterns.values()], watch.everything()
    assert set(states()[-1]) == {"ok", "offline"}, watch.everything()
    places = re.findall(r"<(\w+)> Running on GPU \d+, in CUDA context (\w+)", watch.printed(1))
    elements, contexts = ({place[i] for place in places} for i in (0, 1))
    assert (len(elements), len(contexts)) == (
        (4, 1) if backend == "cuda" else (0, 0)
    ), watch.everything()
