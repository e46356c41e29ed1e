"""pipelines/live, with a real RTSP server, a real X server and a stand-in for the webcam."""

import re
import signal
import subprocess

import cv2
import numpy as np
import pytest
from cameras import (
    CUDAVISION,
    ESCAPED_PASSWORD,
    H264,
    JPEG,
    PATIENCE,
    WITH_WEBCAM,
    Program,
    application,
    picture,
    server,
    usual_codec,
)

import support
from support import ROOT

__test__ = not support.IN_BUNDLE

LIVE = [*CUDAVISION, "live", "--timeout", str(PATIENCE)]
WEBCAM = [*WITH_WEBCAM, "live", "/dev/video-stand-in"]
CODEC = usual_codec()
SOUND = "audiotestsrc is-live=true ! mulawenc ! rtppcmupay name=pay0"
RED, BLUE = (0xC0, 0x40, 0x20), (0x20, 0x40, 0xC0)
# Shows that frames went through the filters: it turns a flat picture gray.
EDGES = "cudaconvolve filter=laplacian bias=126"
GRAY = (128, 128, 128)
LOSS = 5  # Two conversions, and up to two lossy codecs.


def flat(color, **options):
    return picture(f"pattern=solid-color foreground-color=0xFF{bytes(color).hex()}", **options)


def near(pixels, color):
    return np.abs(np.int16(pixels) - color).max(axis=-1) <= LOSS


def play(path):
    """The frames as FFmpeg decodes them, in RGB, and their times in seconds."""
    video, pictures, times = cv2.VideoCapture(str(path), cv2.CAP_FFMPEG), [], []
    while (read := video.read())[0]:
        pictures.append(read[1][..., ::-1])
        times.append(video.get(cv2.CAP_PROP_POS_MSEC) / 1000)
    return np.array(pictures), np.array(times)


def record_more(live, path, frames=5):
    def count():
        return path.read_bytes().count(b"JFIF") if path.exists() else 0

    goal = count() + frames
    live.wait_until(lambda: count() >= goal)


def wait_for_line(live, text, times=1):
    live.wait_until(lambda: live.printed(1).count(text) >= times)


def finish(live, path, number=signal.SIGINT):
    """Stops the recording, which must hold every frame that it claims, in order, and an index."""
    live.interrupt(number)
    pictures, times = play(path)
    assert len(pictures) == int(re.search(r"Recorded (\d+) of", live.printed())[1])
    assert (np.diff(times) >= 0).all() and times[0] < 1
    cues = path.read_bytes().rfind(bytes.fromhex("1c53bb6b"))
    assert cues > path.read_bytes().rfind(b"JFIF")
    return pictures


def refusal(*command, **options):
    with application(*command, **options) as live:
        assert live.wait(PATIENCE) > 0 and "Traceback" not in live.everything(), live.everything()
        return live.everything()


def test_a_recording_goes_on_after_the_server_restarts_with_another_size_and_rate(tmp_path):
    path, results = tmp_path / '-a "b" ! %d.mkv', tmp_path / "stats.jsonl"
    with server({"/locked/a": f"{SOUND} {flat(RED)} ! {CODEC.replace('pay0', 'pay1')}"}) as first:
        url = first.url.replace("//", f"//me:{ESCAPED_PASSWORD}@") + "/locked/a"
        options = (
            f"--record={path.name}",
            "--filters",
            "cudamedian ! cudastats location=stats.jsonl",
        )
        with application(ROOT / "pipelines/live", *LIVE[-2:], url, *options, cwd=tmp_path) as live:
            record_more(live, path)
            first.kill()
            wait_for_line(live, "Connecting again")
            with server(
                {"/locked/a": f"{flat(BLUE, size=(320, 240), rate=15)} ! {CODEC}"}, first.port
            ):
                wait_for_line(live, "Connected", 2)
                live.wait_until(lambda: support.read_results(results)[-1]["y-count"] == 320 * 240)
                record_more(live, path)
                pictures = finish(live, path)

    # The results too are in one file, and say which frames came from which server.
    before = [result["y-count"] == 160 * 120 for result in support.read_results(results)]
    assert pictures.shape == (len(before), 120, 160, 3) and 5 <= sum(before) <= len(before) - 4
    assert near(pictures[before], RED).all() and near(pictures[~np.array(before)], BLUE).all()
    assert np.diff(play(path)[1])[sum(before) - 1] > 0.5  # The outage is a pause.
    assert "rtsp://***@127.0.0.1" in live.printed(1) and "cr%40et" not in live.everything()


def test_a_recording_can_be_stopped_while_its_camera_hangs(tmp_path):
    path = tmp_path / "out.mkv"
    with (
        server({"/a": f"{flat(RED)} ! {JPEG}"}) as camera,
        application(*LIVE, camera.url + "/a", "--record", path) as live,
    ):
        record_more(live, path)
        camera.send_signal(signal.SIGSTOP)
        assert len(finish(live, path, signal.SIGTERM)) >= 5


def test_a_recording_that_is_killed_can_be_played(tmp_path):
    path = tmp_path / "out.mkv"
    with application(*WEBCAM, "--record", path) as live:
        record_more(live, path)
    assert len(play(path)[0]) >= 4


@pytest.mark.parametrize("format, color", [("yuy2", RED), ("mjpeg", BLUE)])
def test_a_webcam_is_recorded_in_its_size_and_colours(format, color, tmp_path):
    path = tmp_path / "out.mkv"
    options = "--format", format, "--size", "176x144", "--filters", "cudamedian", "--record", path
    with application(*WEBCAM, *options) as live:
        record_more(live, path)
        pictures = finish(live, path)
    assert pictures.shape[1:] == (144, 176, 3) and near(pictures, color).all()


@pytest.fixture
def display():
    with Program(
        ["Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "400x300x24"],
        {},
    ) as x:
        yield {"DISPLAY": ":" + x.wait_until(x.printed).strip()}
        x.terminate()
        x.wait()


def area_on_screen(display, color):
    dump = subprocess.check_output(["xwd", "-root", "-display", display["DISPLAY"]])
    screen = np.frombuffer(dump[-400 * 300 * 4 :], "u1").reshape(300, 400, 4)
    return near(screen[..., 2::-1], color).sum()


def test_the_window_shows_an_rtsp_camera_before_and_after_a_restart(display):
    with (
        server({"/a": f"{flat(RED)} ! {CODEC}"}) as first,
        application(*LIVE, first.url + "/a", "--filters", "cudamedian", env=display) as live,
    ):
        live.wait_until(lambda: area_on_screen(display, RED) == 160 * 120)
        first.kill()
        first.wait()
        with server({"/a": f"{flat(BLUE)} ! {CODEC}"}, first.port):
            live.wait_until(lambda: area_on_screen(display, BLUE) == 160 * 120)
            live.interrupt()


def test_the_window_shows_a_webcam_through_the_filters(display):
    with application(*WEBCAM, "--size", "176x144", "--filters", EDGES, env=display) as live:
        live.wait_until(lambda: area_on_screen(display, GRAY) == 176 * 144)
        live.interrupt()


def test_a_failed_write_is_an_error_and_leaves_what_was_recorded(tmp_path):
    path = tmp_path / "out.mkv"
    printed = refusal("prlimit", "--fsize=20000", *WEBCAM, "--record", path)
    assert "File too large" in printed and len(play(path)[0]) > 1


def test_an_existing_file_is_never_overwritten(tmp_path):
    (tmp_path / "old.mkv").write_text("precious")
    assert "File exists" in refusal(*WEBCAM, "--record", tmp_path / "old.mkv")
    assert (tmp_path / "old.mkv").read_text() == "precious"


def test_a_camera_that_never_works_is_an_error_without_its_password_or_a_file(tmp_path):
    record = "--record", tmp_path / "out.mkv"
    with server({"/locked/a": f"{flat(RED)} ! {JPEG}"}) as camera:
        url = camera.url.replace("//", "//me:hunter2@")
        printed = [
            refusal(*LIVE, f"{url}/locked/a", *record),
            refusal(*LIVE, f"{url}/none?password=hunter2", *record),
            refusal(*LIVE, url, f"{url}/?pwd=hunter2"),
            refusal(*LIVE, url.replace("rtsp", "http")),
        ]
        camera.send_signal(signal.SIGSTOP)
        printed.append(refusal(*LIVE, f"{url}/locked/a", *record, "--timeout", "0.3"))
    causes = "Unauthorized", "Not found", "unrecognized", "rtsp:// URL", "No frame came for 0.3 s"
    for text, cause in zip(printed, causes):
        assert cause in text and "hunter2" not in text
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    "options, cause",
    [
        (["--filters", "cudamedain"], 'no element "cudamedain"'),
        (["--filters", "cudamedian size=4"], "4 is even"),
        (
            ["--filters", "jpegenc ! jpegdec ! video/x-raw,format=GRAY8"],
            "does not accept the format",
        ),
        (
            ["--size", "176x144", "--filters", "video/x-raw,width=8"],
            "does not offer the requested format",
        ),
        (["--size", "big"], "WIDTHxHEIGHT"),
        (["--filters", ""], "--filters: must start and end with an element"),
        (["--encoder", "jpegenc !"], "--encoder: must start and end with an element"),
    ],
)
def test_a_bad_option_is_named(options, cause, tmp_path):
    assert cause in refusal(*WEBCAM, *options, "--record", tmp_path / "out.mkv")
    assert not any(tmp_path.iterdir())


def test_another_encoder_can_record(tmp_path):
    path = tmp_path / "out.mkv"
    options = (
        "--filters",
        "cudamedian",
        "--encoder",
        "videoconvert ! vp8enc deadline=1",
        "--record",
        path,
    )
    with application(*WEBCAM, *options) as live:
        wait_for_line(live, "Connected")
        pictures = finish(live, path)
    assert b"V_VP8" in path.read_bytes() and near(pictures, RED).all()


def test_frames_that_a_slow_pipeline_drops_are_counted(tmp_path):
    path = tmp_path / "out.mkv"
    with (
        server({"/a": f"{flat(RED, size=(32, 32), rate=500)} ! {JPEG}"}) as camera,
        application(
            *LIVE, camera.url + "/a", "--filters", "identity sleep-time=20000", "--record", path
        ) as live,
    ):
        wait_for_line(live, "Dropping frames")
        record_more(live, path)
        finish(live, path)
    recorded, received = map(int, re.findall(r"\d+", live.printed()))
    assert recorded < received


def test_a_missing_decoder_is_named(tmp_path):
    hidden = {"GST_PLUGIN_FEATURE_RANK": "avdec_h264:0,openh264dec:0,nvh264dec:0,nvh264sldec:0"}
    with server({"/a": f"{flat(RED)} ! {H264}"}) as camera:
        printed = refusal(*LIVE, camera.url + "/a", "--record", tmp_path / "out.mkv", env=hidden)
    assert re.search("GStreamer has no H.264 .*decoder", printed)


def test_a_stream_without_video_and_a_server_that_is_down_are_named(tmp_path):
    record = "--record", tmp_path / "out.mkv"
    with server({"/a": SOUND}) as camera:
        assert "/a: The stream has no video" in refusal(*LIVE, camera.url + "/a", *record)
    assert "Failed to connect" in refusal(*LIVE, camera.url + "/a", *record)


def test_a_missing_webcam_or_display_is_named(tmp_path):
    device = tmp_path / "no ! camera"
    printed = refusal(*LIVE, device, "--record", tmp_path / "out.mkv")
    assert f"'{device}'" in printed and "No such file" in printed
    assert "Could not initialise X" in refusal(*WEBCAM, env={"DISPLAY": ""})
