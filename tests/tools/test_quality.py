"""cudavision quality against FFmpeg's psnr filter, on files that FFmpeg makes."""

import math
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from encoding import LOSSLESS, LOSSY, SOURCE, VP9, ffmpeg, has_element, make, psnrs
from PIL import Image

import frames
import support
from command import cudavision, refusal, result_of

__test__ = not support.IN_BUNDLE

RETIME = "setpts=N/30/TB"
SAME = ("null", "null")


@pytest.fixture
def folder(tmp_path):
    make(tmp_path, SOURCE, {"original.mkv": LOSSLESS})
    return tmp_path


def scores(folder, *arguments):
    result = result_of("quality", "--backend=cpu", "--psnr-only", *arguments, cwd=folder)
    return {encode["file"]: encode for encode in result["encodes"]}


def assert_like_ffmpeg(folder, original, pairs):
    found = scores(folder, original, *pairs)
    for name, wanted in psnrs(folder, original, pairs).items():
        got = {field: found[name][field] or math.inf for field in wanted}
        assert got == pytest.approx(wanted, abs=1e-5), name
    return found


def lacking(score):
    return score["missing"], score["extra"], score["repeated-frames"]


def test_what_a_container_does_to_times_does_not_matter(folder):
    remuxes = {
        "late.mkv": "-c copy -output_ts_offset 0.023",
        "later.mp4": "-c copy -output_ts_offset 7.51",
        "fragments.mp4": "-c copy -movflags empty_moov -frag_duration 300000",
        "live.webm": "-c copy -live 1",
        "slower.mkv": "-c copy -bsf:v setts=ts=N*40",
        "jitter.mkv": "-c copy -bsf:v setts=ts=N*33+mod(N*N*7\\\\,31)",
        "pause.mkv": "-c copy -bsf:v setts=ts=N*33+gt(N\\\\,20)*9000",
    }
    make(folder, "-i original.mkv", remuxes)
    found = scores(folder, "original.mkv", *remuxes)
    for name in "slower.mkv", "jitter.mkv", "pause.mkv":
        found[f"{name} as the original"] = scores(folder, name, "original.mkv")["original.mkv"]
    for name, score in found.items():
        assert (score["frames"], score["combined-mse-worst"]) == (60, 0), name
        assert lacking(score) == ([], [], 0) and not score["notes"], name


def test_frames_that_either_side_lacks_are_named_and_the_rest_are_scored(folder):
    two_less = "select='not(eq(n,7)+eq(n,30))'"
    cases = {  # The filters that make it, those for the reference, and what is lacking.
        "plain.mkv": ("null", "null", [], [], 0),
        "gaps.mkv": (two_less, two_less, [[7, 7], [30, 30]], [], 0),
        "closed.mkv": (f"{two_less},{RETIME}", two_less, [[7, 7], [30, 30]], [], 0),
        "filled.mkv": (f"{two_less},fps=30", None, [[7, 7], [30, 30]], [], 2),
        "stutter.mkv": (f"loop=3:1:11,{RETIME}", None, [], [], 3),
        "shifted.mkv": (f"loop=1:1:1,{RETIME},trim=end_frame=60", None, [[59, 59]], [], 1),
        "short.mkv": ("trim=end_frame=10", None, [[10, 59]], [], 0),
        "in-3.mkv": (f"trim=start_frame=3,{RETIME}", None, [[0, 2]], [], 0),
        "in-35.mkv": (f"trim=start_frame=35,{RETIME}", None, [[0, 34]], [], 0),
        "twice.mkv": ("fps=60", None, [], [], 60),
        "24.mkv": ("fps=24", None, [[n, n] for n in range(2, 60, 5)], [], 0),
    }
    outputs = {name: f'-vf "{case[0]}" -vsync 0 {LOSSY}' for name, case in cases.items()}
    make(folder, "-i original.mkv", outputs)
    pairs = {name: ("null", case[1] or case[0]) for name, case in cases.items()}
    for name, score in assert_like_ffmpeg(folder, "original.mkv", pairs).items():
        assert lacking(score) == cases[name][2:], name

    for name in "gaps.mkv", "short.mkv", "in-35.mkv":
        score = scores(folder, name, "original.mkv")["original.mkv"]
        assert lacking(score) == ([], cases[name][2], 0), name


def test_another_speed_is_found_although_the_video_starts_still(tmp_path):
    make(tmp_path, SOURCE, {"original.mkv": f"-vf loop=30:1:0,{RETIME} {LOSSLESS}"})
    make(tmp_path, "-r 24 -i original.mkv", {"slower.mkv": LOSSLESS})
    make(tmp_path, "-r 50 -i original.mkv", {"faster.mkv": LOSSLESS})
    for name, score in scores(tmp_path, "original.mkv", "slower.mkv", "faster.mkv").items():
        assert lacking(score) == ([], [], 0) and score["frames"] == 90, name


def test_a_starved_encode_of_a_fade_is_scored_in_order(tmp_path):
    fade = "eq=contrast=0.3,fade=in:0:25,fade=out:35:25"
    make(tmp_path, SOURCE, {"original.mkv": f"-vf {fade} {LOSSLESS}"})
    outputs = {"vp9.mkv": f"{VP9} -b:v 2k", "vp8.mkv": "-c:v libvpx -deadline realtime -b:v 2k"}
    make(tmp_path, "-i original.mkv", outputs)
    found = assert_like_ffmpeg(tmp_path, "original.mkv", dict.fromkeys(outputs, SAME))
    for name, score in found.items():
        assert lacking(score) == ([], [], 0), name


def test_a_leader_is_left_out(folder):
    make(folder, "-i original.mkv", {"leader.mkv": f"-vf tpad=start=25,{RETIME} {LOSSLESS}"})
    score = scores(folder, "original.mkv", "leader.mkv")["leader.mkv"]
    assert lacking(score) == ([], [[0, 24]], 0) and score["combined-mse-worst"] == 0


def test_an_edit_that_pairing_cannot_follow_gets_no_score(folder):
    cut = f"-vf \"select='not(between(n,15,39))',{RETIME}\" {LOSSY}"
    make(folder, "-i original.mkv", {"edited.mkv": cut})
    arguments = "--report=out", "original.mkv", "edited.mkv"
    assert "cannot be kept in step" in refusal("quality", *arguments, cwd=folder)
    assert not (folder / "out").exists()
    assert "doubtful-frame" in scores(folder, "--force", *arguments)["edited.mkv"]


def test_depths_and_chroma_formats_meet_at_the_greater(folder):
    formats = ["yuv420p10le", "yuv422p", "yuv444p", "yuv422p10le"]
    make(folder, "-i original.mkv", {f"{f}.mkv": f"-pix_fmt {f} {LOSSY}" for f in formats})
    repeat = "scale=flags=neighbor+full_chroma_int,format="
    found = assert_like_ffmpeg(
        folder, "original.mkv", {f"{f}.mkv": ("null", repeat + f) for f in formats}
    )
    assert found["yuv422p10le.mkv"]["notes"] == [
        "The original has 8 bits and the encode 10. They are compared at 10.",
        "The original is 4:2:0 and the encode 4:2:2. The coarser chroma samples are repeated.",
    ]

    make(folder, "-i yuv422p10le.mkv", {"plus-2.mkv": f"-vf lutyuv=y=val+2:u=val:v=val {LOSSLESS}"})
    pairs = {"plus-2.mkv": SAME, "original.mkv": (repeat + "yuv422p10le", "null")}
    found = assert_like_ffmpeg(folder, "yuv422p10le.mkv", pairs)
    assert found["plus-2.mkv"]["y-psnr-overall"] == pytest.approx(20 * math.log10(1023 / 2))


def test_ranges_are_converted_unless_only_the_tag_differs(folder):
    outputs = {
        "full.mkv": f"-vf scale=out_range=pc -color_range pc {LOSSLESS}",
        "mistagged.mkv": "-c copy -color_range pc -bsf:v vp9_metadata=color_range=pc",
    }
    make(folder, "-i original.mkv", outputs)
    full, mistagged = scores(folder, "original.mkv", *outputs).values()
    assert full["y-max-error-worst"] <= 1 and "converted to limited range" in full["notes"][0]
    assert mistagged["combined-mse-worst"] == 0 and "tag is likely wrong" in mistagged["notes"][0]


def test_rotation_tags_are_followed(folder):
    for angle in 90, 180:
        make(folder, "-i original.mkv", {"tag.mp4": f"-c copy -metadata:s:v rotate={angle}"})
        make(folder, "-i tag.mp4", {"turned.mkv": LOSSLESS})
        score = scores(folder, "tag.mp4", "turned.mkv")["turned.mkv"]
        assert (score["frames"], score["combined-mse-worst"]) == (60, 0)
    assert scores(folder, "original.mkv", "turned.mkv", "--force")["turned.mkv"]["y-mse-mean"] > 999


def test_a_smaller_rung_is_scaled_up_and_other_sizes_are_refused(folder):
    make(
        folder,
        "-i original.mkv",
        {"rung.mkv": f"-s 64x48 {LOSSY}", "wide.mkv": f"-vf crop=128:72 {LOSSY}"},
    )
    found = scores(folder, "original.mkv", "rung.mkv")
    for name in "original", "rung":
        make(folder, f"-i {name}.mkv", {f"{name}.yuv": ""})
    originals = frames.unpack("I420", 96, 128, (folder / "original.yuv").read_bytes())
    rungs = frames.unpack("I420", 48, 64, (folder / "rung.yuv").read_bytes())
    for c, channel in enumerate("yuv"):
        size = originals[0][c].shape[::-1]
        scaled = [np.array(Image.fromarray(rung[c]).resize(size, Image.BICUBIC)) for rung in rungs]
        errors = np.array(scaled, float) - [original[c] for original in originals]
        assert found["rung.mkv"][f"{channel}-mse-mean"] == pytest.approx(np.mean(errors**2))
    assert "scaled from 64x48 to 128x96" in found["rung.mkv"]["notes"][0]
    assert "must not be the smaller" in refusal("quality", "rung.mkv", "original.mkv", cwd=folder)
    assert "shapes differ" in refusal("quality", "original.mkv", "wide.mkv", cwd=folder)


def test_the_table_the_report_and_the_plot(folder):
    names = ['-a <"b"> & %d.mkv', "short.mkv"]
    make(folder, "-i original.mkv", {"lossy.mkv": LOSSY, "short.mkv": f"-frames 10 {LOSSLESS}"})
    average = psnrs(folder, "original.mkv", {"lossy.mkv": SAME})["lossy.mkv"]
    (folder / "lossy.mkv").rename(folder / names[0])
    arguments = "--backend=cpu", "--report=out", "--plot=plot", "--", "original.mkv", *names
    lines = cudavision("quality", *arguments, cwd=folder).stdout.splitlines()
    assert lines[:2] == [names[0], "60 frames compared; without a partner: 0 encoded, 0 original"]
    assert lines[7].split()[:2] == ["yuv", f"{average['combined-psnr-overall']:.2f}"]
    assert lines[-1] == "50 frames are missing from the encode: 10-59 of the original."

    results = support.read_results(folder / "out")
    assert [(result["encode"], result["reference-frame"]) for result in results] == [
        (name, n) for name, count in zip(names, (60, 10)) for n in range(count)
    ]
    svg = ElementTree.parse(folder / "plot")
    assert {*names, "∞"} <= {text.text for text in svg.iterfind("{*}text")}
    curves = [line.get("points").split() for line in svg.iterfind("{*}polyline")]
    assert [len(set(curve)) for curve in curves] == [60, 10, 60, 10]
    heights = [float(point.split(",")[1]) for point in curves[0][::2]]
    worst = min(results[:60], key=lambda result: result["combined-psnr"])
    assert heights[worst["frame"]] == max(heights)


def test_the_script_counts_the_rest_and_never_overwrites_a_video(folder):
    make(folder, "-i original.mkv", {"short.mkv": "-frames 10 -c copy"})
    third = shutil.copy(folder / "short.mkv", folder / "third.mkv")
    script = [support.ROOT / "pipelines/encode-quality", "original.mkv", "short.mkv"]
    options = {"cwd": folder, "env": support.python_environment()}
    done = support.run([*script, third], ok=False, **options)
    assert done.returncode == 1 and "which is not a report" in done.stderr
    assert third.read_bytes() == (folder / "short.mkv").read_bytes()
    lines = support.run(script, **options).stdout.splitlines()
    assert lines[0] == "10 frames compared; without a partner: 0 encoded, 50 original"
    assert len(lines) == 6


if has_element("av1dec"):

    def test_av1_is_not_taken_for_damaged_after_a_look_at_its_first_frame(folder):
        make(folder, SOURCE, {"av1.mp4": "-c:v libaom-av1 -usage realtime -cpu-used 8"})
        assert_like_ffmpeg(folder, "av1.mp4", {"av1.mp4": SAME, "original.mkv": SAME})


if has_element("avdec_h264"):

    def test_h264_in_every_container_and_with_an_edit_list(tmp_path):
        tags = "-color_range pc -colorspace bt709 -color_primaries bt709 -color_trc bt709"
        make(tmp_path, SOURCE, {"original.mp4": f"-c:v libx264 -pix_fmt yuvj420p {tags}"})
        remuxes = {f"copy.{kind}": "-c copy" for kind in ("mkv", "ts", "h264", "avi", "flv")}
        make(tmp_path, "-i original.mp4", remuxes)
        ffmpeg(tmp_path, "-ss 0.2 -i original.mp4 -c copy edit.mp4")
        found = scores(tmp_path, "original.mp4", *remuxes, "edit.mp4")
        assert lacking(edit := found.pop("edit.mp4")) == ([[0, 5]], [], 0)
        assert edit["combined-mse-worst"] == 0
        for name, score in found.items():
            assert (score["frames"], score["combined-mse-worst"], score["notes"]) == (
                60,
                0,
                [],
            ), name

    def test_full_range_deepens_as_in_ffmpeg_and_rgb_is_converted(tmp_path):
        full = "-vf scale=out_range=pc -color_range pc -c:v ffv1"
        make(tmp_path, SOURCE, {"8.mkv": full, "rgb.mkv": "-pix_fmt bgr0 -c:v ffv1"})
        keep = "-vf scale=in_range=pc:out_range=pc -color_range pc -c:v ffv1"
        make(tmp_path, "-i 8.mkv", {"10.mkv": f"{keep} -pix_fmt yuv420p10le"})
        assert scores(tmp_path, "8.mkv", "10.mkv")["10.mkv"]["combined-mse-worst"] == 0

        make(tmp_path, "-i rgb.mkv", {"yuv.mkv": "-pix_fmt yuv444p -c:v ffv1"})
        score = scores(tmp_path, "rgb.mkv", "yuv.mkv")["yuv.mkv"]
        assert score["y-max-error-worst"] <= 2 and "compared as YUV 4:4:4" in score["notes"][0]
