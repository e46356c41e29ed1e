"""The demo, on top of the build that is under test."""

import re
import shutil

import cv2

from support import CLIP, ROOT, launch, python_environment, read_results, run

DEMO = [ROOT / "pipelines/demo"]
# GStreamer's decoders are not ours to keep free of leaks.
QUIET = {"ASAN_OPTIONS": "detect_leaks=0"}


def run_demo(folder, *arguments, **options):
    return run([*DEMO, *arguments], cwd=folder, env=python_environment(), **options)


def test_it_shows_its_own_clip_with_less_speckle_and_more_contrast(tmp_path):
    printed = run_demo(tmp_path).stdout
    results = read_results(tmp_path / "demo-output/stats.jsonl")
    assert f"Backend:    {results[0]['backend']}" in printed
    assert re.search(rf"Speed: +[\d.]+ frames/s over {len(results)} frames", printed)

    sheet = cv2.imread(str(tmp_path / "demo-output/before-after.png"), cv2.IMREAD_GRAYSCALE)
    before, after = sheet[20:, :640], sheet[20:, -640:]
    sky = [
        (cv2.absdiff(side, cv2.medianBlur(side, 3))[:50, :480] > 60).sum()
        for side in (before, after)
    ]
    assert sky[0] > 20 * sky[1]
    smooth = [cv2.medianBlur(side, 5) for side in (before, after)]
    local_contrast = [cv2.absdiff(side, cv2.blur(side, (31, 31))).mean() for side in smooth]
    assert local_contrast[1] > 1.5 * local_contrast[0]


def test_it_uses_the_hardware_decoder_on_a_file_of_any_name(decoder, tmp_path):
    video = shutil.copy(CLIP, tmp_path / 'my "clip" ! é.mp4')
    printed = run_demo(tmp_path, video).stdout
    assert "Backend:    cuda\nDecoder:    nvh264dec\n" in printed


def test_it_says_why_a_file_is_no_video(tmp_path):
    (tmp_path / "notes.mp4").write_bytes(bytes(10000))
    errors = run_demo(tmp_path, "notes.mp4", ok=False).stderr
    assert "Could not process notes.mp4" in errors and "determine type of stream" in errors


if run(["gst-inspect-1.0", "--exists", "av1enc"], ok=None, env=QUIET).returncode == 0:

    def test_it_takes_its_snapshot_of_av1(tmp_path):
        launch(
            "videotestsrc num-buffers=20 ! video/x-raw,width=96,height=64,format=I420"
            " ! av1enc cpu-used=5 usage-profile=realtime ! av1parse ! matroskamux"
            " ! filesink location=av1.mkv",
            cwd=tmp_path,
            env=QUIET,
        )
        assert "over 20 frames" in run_demo(tmp_path, "av1.mkv").stdout
        assert cv2.imread(str(tmp_path / "demo-output/before-after.png")).shape == (84, 200, 3)
