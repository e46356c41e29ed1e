"""cudacompare on real files, its errors, and the two scripts that are built on it."""

import shutil

import cv2
import numpy as np
import pytest
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

import frames
import support
from support import CLIP, CLIP_FRAMES, ROOT, launch, quote, read_results, refusal, run
from tracing import count, frames_moved

REENCODED = CLIP.with_name("clip-reencoded.mp4")
# GStreamer's decoders, and the programs that a script runs, are not ours to keep free of leaks.
QUIET = {"ASAN_OPTIONS": "detect_leaks=0"}
ON_CPU = {**QUIET, "CUDA_VISIBLE_DEVICES": "", "GST_PLUGIN_FEATURE_RANK": "nvjpegdec:NONE"}


def assert_clip_scores(decoder_elements, folder):
    branches = (
        f"filesrc location={quote(clip)} ! {decoder_elements} ! videoconvert"
        f" ! video/x-raw,format=I420 ! filesink location={folder}/{name}"
        for name, clip in [("a", REENCODED), ("b", CLIP)]
    )
    launch(" ".join(branches), env=QUIET)
    pictures = [frames.unpack("I420", 240, 426, (folder / name).read_bytes()) for name in "ab"]
    results = read_results(folder / "out")
    assert len(results) == CLIP_FRAMES
    for result, *pair in zip(results, *pictures):
        for prefix, a, b in zip("yuv", *pair):
            ssim = structural_similarity(a, b, gaussian_weights=True, use_sample_covariance=False)
            assert result[f"{prefix}-psnr"] == pytest.approx(
                peak_signal_noise_ratio(a, b), abs=1e-6
            )
            assert result[f"{prefix}-ssim"] == pytest.approx(ssim, abs=1e-4)


def score_clip(decoder_elements, folder, backend):
    return (
        f"filesrc location={quote(REENCODED)} ! {decoder_elements} ! cudacompare name=c"
        f" backend={backend} measure=error+ssim+ms-ssim location={folder}/out"
        f" ! cudaintegral backend={backend} output=threshold ! fakesink"
        f"  filesrc location={quote(CLIP)} ! {decoder_elements} ! c.reference"
    )


def test_a_clip_is_scored_against_its_copy_with_no_download(decoder, trace, tmp_path):  # noqa: F811
    events = trace(score_clip("parsebin ! nvh264dec", tmp_path, "cuda"))
    assert frames_moved(events, support.CLIP_PIXELS) == (0, 0)
    assert_clip_scores("parsebin ! nvh264dec", tmp_path)


if run(["gst-inspect-1.0", "--exists", "openh264dec"], ok=None, env=QUIET).returncode == 0:

    def test_a_clip_is_scored_against_its_copy_on_the_cpu(tmp_path):
        launch(score_clip("qtdemux ! h264parse ! openh264dec", tmp_path, "cpu"), env=QUIET)
        assert_clip_scores("qtdemux ! h264parse ! openh264dec", tmp_path)


def test_the_steady_state_allocates_nothing(trace, tmp_path):  # noqa: F811
    cv2.imwrite(str(tmp_path / "golden.png"), frames.scene(240, 320))

    def costs(frame_count):
        events = trace(
            f"videotestsrc num-buffers={frame_count} ! video/x-raw,format=NV12,width=320,height=240"
            " ! cudacompare measure=error+ms-ssim output=ssim-map"
            f" reference-file={tmp_path}/golden.png"
            " ! cudaintegral output=stddev ! fakesink"
        )
        assert frames_moved(events, 320 * 240) == (frame_count + 1, 0)
        return count(events, "allocate")

    # How many buffers are under way at once depends on how the two threads run.
    assert 0 < costs(200) <= costs(10) + 3


@pytest.mark.parametrize("other", ["I420 64x48", "NV12 64x50"])
def test_inputs_that_differ_are_an_error_that_shows_both(other):
    format, width, height = other.replace("x", " ").split()
    message = refusal(
        f"c.sink  videotestsrc ! video/x-raw,format={format},width={width},height={height}"
        " ! c.reference  cudacompare name=c backend=cpu"
    )
    assert message.endswith(f"sink is NV12 64x48 and reference is {other}")


@pytest.mark.parametrize(
    "properties, message",
    [
        ("", 'link the pad "reference", or set reference-file'),
        (
            "reference-file=/no/such.png",
            'reference-file: cannot read an image from "/no/such.png"',
        ),
        ("reference-file={}/text.png", "reference-file: cannot read an image from"),
        (
            "reference-file={}/small.png",
            "reference-file: the image is 9x5, but the stream is 64x48",
        ),
        ("reference-file={}/turned.png", "the image is 48x64, but the stream is 64x48"),
        ("reference-file={}/good.png roi=64,0,1,1", "roi: 64,0,1,1 is outside"),
        ("reference-file={}/good.png location=/no/such", 'location: cannot write "/no/such"'),
        ("reference-file={}/good.png location=/dev/full", "No space left"),
        (
            "reference-file={}/good.png ! 'video/x-raw(memory:CUDAMemory)'",
            "Downstream requires CUDA",
        ),
    ],
)
def test_what_cannot_work_is_an_error(properties, message, tmp_path):
    (tmp_path / "text.png").write_text("no picture")
    cv2.imwrite(str(tmp_path / "small.png"), frames.scene(5, 9))
    cv2.imwrite(str(tmp_path / "turned.png"), frames.scene(64, 48))
    cv2.imwrite(str(tmp_path / "good.png"), frames.scene(48, 64))
    assert message in refusal(f"cudacompare backend=cpu {properties.format(tmp_path)}", env=QUIET)


@pytest.fixture(params=["cpu", "cuda"])
def original_and_copy(request, tmp_path):
    """H.264 for the hardware decoder, or Motion JPEG, which every GStreamer has."""
    if request.param == "cuda":
        request.getfixturevalue("decoder")
        return CLIP, REENCODED
    branch = "t. ! queue ! jpegenc quality={0} ! matroskamux ! filesink location={0}.mkv"
    launch(
        "videotestsrc num-buffers=30 ! video/x-raw,format=I420,width=320,height=240 ! tee name=t"
        f" {branch.format(95)} {branch.format(20)}",
        cwd=tmp_path,
        env=QUIET,
    )
    return tmp_path / "95.mkv", tmp_path / "20.mkv"


def test_the_encode_quality_report(original_and_copy, tmp_path):
    original, copy = original_and_copy
    encoded = shutil.copy(copy, tmp_path / 'my "copy" ! é')
    environment = {**support.python_environment(), **(QUIET if original == CLIP else ON_CPU)}
    script = ROOT / "pipelines/encode-quality"
    printed = run([script, original, encoded], cwd=tmp_path, env=environment).stdout
    results = read_results(tmp_path / "encode-quality.jsonl")
    assert results[0]["backend"] == ("cuda" if original == CLIP else "cpu")

    mse, psnr, ssim, ms_ssim = (
        np.array([result[f"y-{name}"] for result in results])
        for name in ("mse", "psnr", "ssim", "ms-ssim")
    )
    lines = printed.splitlines()
    assert lines[0] == "30 frames compared; without a partner: 0 encoded, 0 original"
    assert " ".join(lines[3].split()) == (
        f"y {10 * np.log10(255**2 / mse.mean()):.2f} {psnr.min():.2f} {psnr.argmin()}"
        f" {ssim.mean():.4f} {ssim.min():.4f} {ssim.argmin()} {ms_ssim.mean():.4f}"
    )
    assert [line[0] + line[-1] for line in lines[4:]] == ["u-", "v-"]


def test_the_report_takes_the_same_samples_in_two_layouts(tmp_path):
    branch = (
        "t. ! queue ! videoconvert ! video/x-raw,format={0} ! matroskamux ! filesink location={0}"
    )
    launch(
        "videotestsrc num-buffers=3 ! video/x-raw,format=I420,width=64,height=48 ! tee name=t"
        f" {branch.format('I420')} {branch.format('YV12')}",
        cwd=tmp_path,
        env=QUIET,
    )
    environment = {**support.python_environment(), **ON_CPU}
    run([ROOT / "pipelines/encode-quality", "I420", "YV12"], cwd=tmp_path, env=environment)
    results = read_results(tmp_path / "encode-quality.jsonl")
    assert [result[f"{c}-max-error"] for result in results for c in "yuv"] == [0] * 9


def test_the_inspection_finds_a_scratch_and_lets_noise_pass(tmp_path):
    golden = np.dstack([frames.scene(90, 120, seed) for seed in range(3)])
    part = golden + 20
    part[40, 70:75, 2] = golden[40, 70:75, 2] + [30, 30, 50, 30, 30]
    cv2.imwrite(str(tmp_path / 'golden "1".png'), golden)
    cv2.imwrite(str(tmp_path / "part ! 7.png"), part)
    command = [ROOT / "pipelines/inspect", 'golden "1".png', "part ! 7.png"]
    environment = {**ON_CPU, **support.python_environment()}

    failed = run(command, ok=False, cwd=tmp_path, env=environment)
    assert failed.returncode == 2
    assert failed.stdout.splitlines() == [
        "Frame 0: 5 samples of r are off, the worst by 50 at 72,40",
        "1 of 1 frames failed",
    ]
    assert (
        run([*command, "30", "1"], cwd=tmp_path, env=environment).stdout == "0 of 1 frames failed\n"
    )


@pytest.mark.parametrize("script", ["encode-quality", "inspect"])
def test_a_script_names_a_missing_file(script, tmp_path):
    command = [ROOT / "pipelines" / script, CLIP, "absent"]
    done = run(command, ok=False, cwd=tmp_path, env=support.python_environment())
    assert done.stderr == 'There is no file "absent".\n' and not list(tmp_path.iterdir())
