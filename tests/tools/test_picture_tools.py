"""cudavision inspect and cudavision filter."""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
from PIL import Image

import pictures
import support
from pictures import by_opencv, by_pillow, imread, noise

QUIET = {"ASAN_OPTIONS": "detect_leaks=0"}
SOFTWARE_JPEG = {"GST_PLUGIN_FEATURE_RANK": "nvjpegdec:NONE"}
PASSED = "0 of 1 frames failed\n"


def run_all(folder, commands, backend="cpu"):
    with tempfile.NamedTemporaryFile("w") as file:
        json.dump(
            [[tool, f"--backend={backend}", *map(str, rest)] for tool, *rest in commands], file
        )
        file.flush()
        program = [sys.executable, Path(__file__).with_name("run_many.py"), file.name]
        done = support.run(
            program, cwd=folder, env={**support.python_environment(), **SOFTWARE_JPEG}
        )
    assert "Traceback" not in done.stderr, done.stderr
    return [SimpleNamespace(**result) for result in json.loads(done.stdout)]


def succeed(folder, commands, backend="cpu"):
    results = run_all(folder, commands, backend)
    assert not [(command, done) for command, done in zip(commands, results) if done.status]
    return results


def has(*elements):
    found = (support.run(["gst-inspect-1.0", "--exists", e], ok=None, env=QUIET) for e in elements)
    return all(done.returncode == 0 for done in found)


def make_video(path, elements="matroskamux", size="width=96,height=64"):
    support.launch(
        f"videotestsrc num-buffers=5 pattern=ball ! video/x-raw,format=I420,{size} ! {elements}"
        f" ! filesink location={path}",
        env=QUIET,
    )


def test_every_kind_of_picture_equals_itself_and_is_saved_whole(tmp_path):
    examples = pictures.examples()
    for name, (data, _) in examples.items():
        (tmp_path / name).write_bytes(data)
    commands = [("inspect", name, name, 0) for name in examples]
    commands += [("filter", name, "identity", f"{name}.png") for name in examples]
    results = succeed(tmp_path, commands)
    assert {done.out for done in results[: len(examples)]} == {PASSED}
    for name, (_, samples) in examples.items():
        saved = imread((tmp_path / f"{name}.png").read_bytes())
        assert saved.dtype == samples.dtype and np.array_equal(saved, samples), name


def test_each_kind_of_output_keeps_what_it_can_and_says_what_not(tmp_path):
    cases = [
        (channels, bits, suffix)
        for channels, bits in ((1, 8), (1, 16), (3, 8), (3, 16), (4, 8), (4, 16))
        for suffix in ("tif", "pnm", "bmp", "jpg")
    ]
    for channels, bits, _ in cases:
        (tmp_path / f"{channels}x{bits}.png").write_bytes(by_opencv(".png", noise(channels, bits)))
    commands = [("filter", f"{c}x{b}.png", "identity", f"{c}x{b}.{s}") for c, b, s in cases]
    for (channels, bits, suffix), done in zip(cases, succeed(tmp_path, commands)):
        want, path = noise(channels, bits), tmp_path / f"{channels}x{bits}.{suffix}"
        loses_depth = bits == 16 and suffix in ("bmp", "jpg")
        loses_alpha = channels == 4 and suffix != "tif"
        want = want[..., :3] if loses_alpha else want
        want = np.rint(want / 257).astype("u1") if loses_depth else want
        if suffix == "jpg":
            want = imread(by_pillow(Image.fromarray(want), "JPEG", quality=95, subsampling=0))
        # imread multiplies an 8-bit TIFF by its alpha.
        saved = np.asarray(Image.open(path)) if bits == 8 else imread(path.read_bytes())
        assert np.array_equal(saved, want), path.name
        assert ("keeps only 8" in done.errors) == loses_depth, path.name
        assert bits == 16 or ("Alpha is left out" in done.errors) == loses_alpha, path.name


def test_pictures_are_filtered_and_inspected_under_any_name(backend, tmp_path):
    source, result, report = (
        os.fsdecode(b'-a "b" ! %%d \xff.%s' % s) for s in (b"tif", b"png", b"x")
    )
    picture = noise(3, 16)
    want = cv2.medianBlur(picture, 3)
    (tmp_path / source).write_bytes(by_opencv(".tif", picture))
    (tmp_path / "8.png").write_bytes(by_opencv(".png", noise()))
    want[5, 7, 1] ^= 1
    (tmp_path / "want.png").write_bytes(by_opencv(".png", want))
    *filtered, inspected = run_all(
        tmp_path,
        [
            ("filter", "--", source, "cudamedian", "size=3", result),
            ("filter", "8.png", "cudamedian size=3", "gray.pgm"),
            ("inspect", "--json", f"--report={report}", "--", "want.png", result, 0),
        ],
        backend,
    )
    assert [done.status for done in filtered] == [0, 0] and inspected.status == 2, filtered
    fault = {"frame": 0, "channel": "g", "samples": 1, "worst": 1, "x": 7, "y": 5}
    scale = {"depth": 16, "tolerance-bits": 8, "backend": backend}
    assert json.loads(inspected.out) == {"frames": 1, "failed": 1, **scale, "faults": [fault]}
    assert support.read_results(tmp_path / report)[0]["g-max-error"] == 1
    gray = cv2.cvtColor(cv2.medianBlur(noise(), 3), cv2.COLOR_RGB2GRAY)
    assert cv2.absdiff(imread((tmp_path / "gray.pgm").read_bytes()), gray).max() <= 1


def test_a_tolerance_keeps_its_scale_at_any_depth(tmp_path):
    for name, shape in ("rgb", (8, 8, 3)), ("gray", (8, 8)):
        golden = np.full(shape, 1000, "u2")
        part = golden.copy()
        np.atleast_3d(part)[2, 3:5, 0] += np.array([20 * 257, 20 * 257 + 1], "u2")
        (tmp_path / f"{name}.png").write_bytes(by_opencv(".png", golden))
        (tmp_path / f"{name}-part.png").write_bytes(by_opencv(".png", part))
    rgb, exact, gray = run_all(
        tmp_path,
        [
            ("inspect", "rgb.png", "rgb-part.png"),
            ("inspect", "--tolerance-bits=16", "rgb.png", "rgb-part.png"),
            ("inspect", "gray.png", "gray-part.png"),
        ],
    )
    assert rgb.out.startswith("Frame 0: 1 samples of r are off, the worst by 21 at 4,2\n")
    assert exact.out.startswith("Frame 0: 2 samples of r are off, the worst by 5141 at 4,2\n")
    assert gray.out.startswith("Frame 0: 2 samples of y are off, the worst by 5141 at 4,2\n")
    assert "in 8-bit levels" in rgb.errors and not exact.errors + gray.errors


def test_each_frame_of_a_video_or_of_a_series_of_jpegs_is_inspected(tmp_path):
    make_video(tmp_path / "ball.mkv")
    commands = [("inspect", "ball.mkv", "ball.mkv")]
    if has("jpegparse"):
        make_video(tmp_path / "ball.mjpeg", "jpegenc")
        commands.append(("inspect", "ball.mjpeg", "ball.mjpeg"))
    for done in run_all(tmp_path, commands):
        assert done.status == 2 and done.out.startswith("Frame 1: "), done
        assert done.out.endswith("4 of 5 frames failed\n")


def test_a_bad_picture_is_refused_as_the_input_and_as_reference_file(tmp_path):
    (tmp_path / "good.png").write_bytes(by_opencv(".png", noise()))
    commands, causes = [], []
    for name, data, cause in pictures.bad_files():
        (tmp_path / name).write_bytes(data)
        commands += [("inspect", "good.png", name), ("inspect", name, "good.png")]
        causes += [(name, cause)] * 2
    for (name, cause), done in zip(causes, run_all(tmp_path, commands)):
        assert done.status == 1 and f'"{name}"' in done.errors and cause in done.errors, (
            name,
            done,
        )


def test_failures_name_their_cause_and_change_no_file(tmp_path):
    jpeg = by_opencv(".jpg", noise())
    files = {"a.jpg": jpeg, "cut.jpg": jpeg[:900], "old.png": by_opencv(".png", noise(1)[:9])}
    files |= {"large.png": pictures.png(noise(), 8, 2, size=(20000, 9)), "text.png": b"notes"}
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    cases = {
        "inspect a.jpg cut.jpg": '"cut.jpg": the JPEG data is truncated',
        "inspect cut.jpg a.jpg --report=new": '"cut.jpg": cannot read an image: the JPEG data',
        "inspect old.png a.jpg": '"old.png": the image is 37x9, but the stream is 37x23',
        "inspect a.jpg large.png": "20000x9, but the maximum width and height is 16384",
        "inspect a.jpg a.jpg 65536": "at most 65535",
        "inspect a.jpg a.jpg --report=a.jpg": "which is an input",
        "inspect a.jpg a.jpg --report=old.png": "which is not a report",
        "filter cut.jpg cudamedian old.png": "the JPEG data is truncated",
        "filter a.jpg cudamedian a.jpg": "which is an input",
        "filter a.jpg cudamedian text.png": "which is not a picture",
        "filter a.jpg cudamedian out.doc": "must end in one of",
        "filter a.jpg absent old.png": 'no element "absent"',
        "filter a.jpg cudamedian roi=99,0,1,1 old.png": "roi: 99,0,1,1 is outside",
        "filter a.jpg video/x-raw,width=5 old.png": "does not accept the format or size",
        "filter a.jpg identity drop-probability=1 old.png": "no frames",
        "filter a.jpg identity drop-probability=1 out.mkv": "no frames",
        "filter a.jpg cudamedian out.webm --encoder=jpegenc": "cannot hold what jpegenc makes",
    }
    for (command, cause), done in zip(cases.items(), run_all(tmp_path, [*map(str.split, cases)])):
        assert (done.status, done.out) == (1, "") and cause in done.errors, (command, done)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == files


def test_a_video_is_saved_in_each_container_with_all_its_frames(tmp_path):
    make_video(tmp_path / "in.mkv")
    make_video(tmp_path / "odd.mkv", size="width=37,height=23")
    jobs = [("in.mkv", "a.mkv"), ("in.mkv", "a.mov"), ("odd.mkv", "b.mkv")]
    jobs += [("in.mkv", "a.mp4"), ("in.mkv", "a.webm")] if has("vp9enc", "vp9parse") else []
    commands = [("filter", a, "videoflip method=horizontal-flip", b, "--json") for a, b in jobs]
    commands += [("filter", a, "videoflip method=horizontal-flip", f"{b}.png") for a, b in jobs]
    saved = succeed(tmp_path, commands)[: len(jobs)]
    inspected = run_all(tmp_path, [("inspect", f"{b}.png", b, 60, "--json") for _, b in jobs])
    for job, filtered, done in zip(jobs, saved, inspected):
        assert done.status == 2, (job, done)
        result = json.loads(done.out)
        assert json.loads(filtered.out)["frames"] == result["frames"] == 5, job
        assert result["faults"][0]["frame"] > 0, job


def test_a_turned_video_comes_out_upright(backend, tmp_path):
    shutil.copy(support.CLIP.with_name("phone.mov"), tmp_path / "in.mov")
    commands = [
        ("filter", "in.mov", "cudamedian", "first.png"),
        ("filter", "in.mov", "cudamedian", "out.mov", "--encoder=jpegenc quality=100"),
        ("filter", "out.mov", "identity", "again.png"),
        ("inspect", "again.png", "in.mov", 255),
    ]
    succeed(tmp_path, commands, backend)
    first, again = (cv2.imread(str(tmp_path / name)) for name in ("first.png", "again.png"))
    assert first.shape == again.shape == (64, 48, 3)
    assert first.std() > 20 and cv2.absdiff(first, again).mean() < 4


def test_the_hardware_decoder_feeds_both_tools(decoder, tmp_path):
    deep = support.CLIP.with_name("deep.mp4")
    results = {}
    for backend in "cpu", "cuda":
        commands = [
            ("filter", support.CLIP, "cudamedian ! cudahisteq", f"{backend}.mkv", "--json"),
            ("filter", support.CLIP, "cudamedian", f"{backend}.png"),
            ("filter", deep, "cudamedian", f"{backend}.tif"),
            ("inspect", "cpu.png", support.CLIP, "--json"),
        ]
        *filtered, inspected = run_all(tmp_path, commands, backend)
        assert not any(done.status for done in filtered) and inspected.status != 1, (
            filtered,
            inspected,
        )
        results[backend] = json.loads(inspected.out)
        assert json.loads(filtered[0].out)["frames"] == results[backend]["frames"] == 30
        assert results[backend].pop("backend") == backend
    assert results["cpu"] == results["cuda"]
    for suffix, type in ("png", "u1"), ("tif", "u2"):
        cpu, cuda = (imread((tmp_path / f"{name}.{suffix}").read_bytes()) for name in results)
        assert cuda.dtype == type and np.array_equal(cpu, cuda), suffix


if has("avenc_ffv1", "vorbisenc"):

    def test_a_video_keeps_its_depth_and_says_what_it_loses(tmp_path):
        (tmp_path / "in.png").write_bytes(by_opencv(".png", noise(1, 16)))
        make_video(
            tmp_path / "sound.mkv",
            "mux. audiotestsrc num-buffers=5 ! vorbisenc ! matroskamux name=mux",
        )
        deep, same, shallow, silent = succeed(
            tmp_path,
            [
                ("filter", "in.png", "identity", "deep.mkv"),
                ("inspect", "in.png", "deep.mkv", 0),
                ("filter", "in.png", "identity", "shallow.mkv", "--encoder=jpegenc"),
                ("filter", "sound.mkv", "identity", "silent.mkv", "--encoder=jpegenc"),
            ],
        )
        assert not deep.errors and same.out == PASSED
        assert shallow.errors == "The frames have 16 bits, but jpegenc keeps only 8.\n"
        assert silent.errors == "The sound is left out.\n"


if has("jpegparse"):

    def test_raw_motion_jpeg_is_read_exactly_and_whole(tmp_path):
        frame = by_opencv(".jpg", noise(shape=(48, 64)), cv2.IMWRITE_JPEG_QUALITY, 100)
        files = {"a.jpg": frame, "a.mjpeg": (frame + bytes(5)) * 3, "cut.mjpeg": (frame * 3)[:-900]}
        for name, data in files.items():
            (tmp_path / name).write_bytes(data)
        support.launch(
            "filesrc location=a.jpg ! jpegparse ! matroskamux ! filesink location=a.mkv",
            cwd=tmp_path,
            env=QUIET,
        )
        commands = [("inspect", golden, "a.mjpeg", 0) for golden in ("a.jpg", "a.mjpeg", "a.mkv")]
        commands += [("inspect", "a.jpg", "cut.mjpeg", 255)]
        for output in "out.mkv", "out.mov":
            commands += [
                ("filter", "a.mjpeg", "identity", output),
                ("inspect", "a.jpg", output, 255),
            ]
        *same, cut, mkv, mkv_read, mov, mov_read = run_all(tmp_path, commands)
        assert {done.out for done in (*same, mkv_read, mov_read)} == {"0 of 3 frames failed\n"}
        assert cut.status == 1 and "the last picture is truncated" in cut.errors
        assert "get 25 a second" in mkv.errors and mov.errors == mkv.errors


if shutil.which("ffmpeg") and has("vp9enc", "vp9parse", "x265enc", "avdec_ffv1"):

    def test_ffmpeg_shows_the_colours_and_frames_that_were_saved(tmp_path):
        def ffmpeg(arguments):
            support.run(["ffmpeg", "-v", "error", "-y", *arguments.split()], cwd=tmp_path)

        # Only the matrix is tagged, and the last frame is late.
        ffmpeg(
            "-f lavfi -i color=0x20c040:64x64,format=rgb24 -frames 10 -vsync passthrough"
            " -vf setpts=N+4*eq(N\\,9),scale=out_color_matrix=bt709,format=yuv420p"
            " -colorspace bt709 -c ffv1 in.mkv"
        )
        jobs = ["vp9.webm", "vp8.webm --encoder=vp8enc lag-in-frames=0", "a.mov --encoder=jpegenc"]
        jobs = [job.split(maxsplit=1) for job in (*jobs, "hevc.mp4")]
        succeed(tmp_path, [("filter", "in.mkv", "identity", *job) for job in jobs])
        for name, *_ in jobs:
            ffmpeg(f"-i {name} -vsync passthrough -pix_fmt rgb24 -f rawvideo rgb -frames 1 a.y4m")
            frames = np.fromfile(tmp_path / "rgb", "u1").reshape(-1, 64 * 64, 3)
            assert len(frames) == 10, name
            assert np.abs(frames.mean((0, 1)) - (0x20, 0xC0, 0x40)).max() < 6, name
            assert b" C420" in (tmp_path / "a.y4m").read_bytes()[:80], name


def test_an_encoder_that_loses_frames_fails(tmp_path):
    make_video(tmp_path / "in.mkv")
    encoder = "--encoder=videorate drop-only=true max-rate=15 ! jpegenc"
    (done,) = run_all(tmp_path, [("filter", "in.mkv", "identity", "out.mkv", encoder)])
    assert done.status == 1 and "has lost" in done.errors and " of 5 frames" in done.errors
    assert not (tmp_path / "out.mkv").exists()
