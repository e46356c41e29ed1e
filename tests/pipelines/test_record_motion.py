"""pipelines/record-motion, on a video and on an RTSP camera."""

import subprocess

import numpy as np
from cameras import JPEG, application, picture, server

import support
from support import ROOT

__test__ = not support.IN_BUNDLE

SCRIPT = ROOT / "pipelines/record-motion"


def read(path, height, width):
    """The times in milliseconds, and the frames."""
    probe = ["ffprobe", "-v", "error", "-show_entries", "packet=pts", "-of", "csv=p=0", path]
    decode = ["ffmpeg", "-v", "error", "-i", path, "-vsync", "0", "-f", "rawvideo"]
    pixels = subprocess.check_output([*decode, "-pix_fmt", "rgb24", "-"])
    times = sorted(int(line.rstrip(b",")) for line in subprocess.check_output(probe).split())
    return times, np.frombuffer(pixels, "u1").reshape(-1, height, width, 3).astype(int)


def is_coloured(frames):
    return np.ptp(frames, axis=-1).max(axis=(-1, -2)) > 60


def test_only_the_frames_with_motion_and_their_hold_are_kept(tmp_path):
    video = np.full((200, 120, 160), 90, "u1")
    for i in range(100, 120):
        video[i, 50:80, 5 * (i - 99) : 5 * (i - 99) + 30] = 230
    raw = "ffmpeg -v error -f rawvideo -pix_fmt gray -s 160x120 -i - -pix_fmt yuvj420p -c:v mjpeg"
    subprocess.run([*raw.split(), tmp_path / "-a day.mkv"], input=video.tobytes(), check=True)
    support.run(
        [SCRIPT, "-a day.mkv", "events.mkv"], env=support.python_environment(), cwd=tmp_path
    )

    times, frames = read(tmp_path / "events.mkv", 120, 160)
    kept = [*range(26), *range(100, 145)]
    assert [(time - times[0]) / 40 for time in times] == kept
    assert is_coloured(frames).tolist() == [100 <= i < 120 for i in kept]


def test_a_camera_is_recorded_with_its_boxes(tmp_path):
    path = tmp_path / "door.mkv"
    with (
        server({"/door": f"{picture('pattern=ball')} ! {JPEG}"}) as camera,
        application(SCRIPT, camera.url + "/door", path) as recorder,
    ):
        recorder.wait_until(lambda: path.exists() and path.read_bytes().count(b"JFIF") > 20)
        recorder.interrupt()
    assert is_coloured(read(path, 120, 160)[1]).sum() > 10
