"""pipelines/hot-spots, with its simulated camera and with known frames."""

import re

import matplotlib
import numpy as np

from support import ROOT, python_environment, run

SCRIPT = [ROOT / "pipelines/hot-spots"]


def test_the_simulated_camera_has_one_moving_hot_spot_and_is_recorded_without_a_display(tmp_path):
    printed = run(
        SCRIPT, env={**python_environment(), "DISPLAY": "", "WAYLAND_DISPLAY": ""}, cwd=tmp_path
    ).stdout
    video = (tmp_path / "demo-output/hot-spots.mkv").read_bytes()
    assert video.count(b"JFIF") == 150
    alarms = re.findall(r"ALARM frame (\d+): (\S+) C at (\S+)", printed)
    assert [int(frame) for frame, _, _ in alarms] == list(range(150))
    assert all(30 < float(celsius) < 50 for _, celsius, _ in alarms)
    assert len({place for _, _, place in alarms}) > 100


def test_each_hot_spot_has_a_line_and_a_box(tmp_path):
    cold = np.full((120, 160), 29315, "<u2")
    hot = cold.copy()
    hot[40:61, 30:51], hot[80:91, 100:111] = 35315, 30815
    np.stack([cold, hot]).tofile(tmp_path / "in")
    camera = "filesrc location=in ! rawvideoparse format=gray16-le width=160 height=120"
    env = {**python_environment(), "CAMERA": camera, "SCREEN": "filesink location=out"}
    assert run(SCRIPT, env=env, cwd=tmp_path).stdout.splitlines() == [
        "ALARM frame 1: 80.0 C at 40,50",
        "ALARM frame 1: 35.0 C at 105,85",
    ]

    first, second = np.fromfile(tmp_path / "out", "u1").reshape(2, 120, 160, 3)
    inferno = np.rint(255 * np.array(matplotlib.colormaps["inferno"].colors))
    assert (first == inferno[85]).all()
    assert (second[50, 40] == inferno[255]).all()
    box = second[50, 30]
    assert (box == second[85, 110]).all() and not (box == inferno).all(axis=1).any()


def test_a_camera_that_fails_is_named(tmp_path):
    env = {**python_environment(), "CAMERA": "filesrc location=missing.raw", "SCREEN": "fakesink"}
    errors = run(SCRIPT, ok=False, env=env, cwd=tmp_path).stderr
    assert "filesrc" in errors and "Traceback" not in errors
