"""The program that times whole pipelines: what it runs and prints, never how fast."""

import json
import shutil

import pytest

import support
from support import BUILD, CLIP

PROGRAM = BUILD / "tests/benchmark/pipelines"
BRIEF = ["--seconds=0.01", "--streams=2", "--frames=20", "--timeout=300"]
ON_CPU = ["--cpu", "--shrink=20"]
RAW_CASES = ["device-frames", "round-trip", "conversion"]


def measure(*arguments, ok=True):
    printed = support.run([PROGRAM, *BRIEF, *arguments], ok=ok, timeout=600).stdout
    return {row["case"]: row for row in map(json.loads, printed.splitlines())}


def check_decoding(rows):
    assert rows["streams"]["rate"] > 0 and rows["streams"]["baseline"] > 0
    assert (rows["streams"]["width"], rows["streams"]["streams"]) == (426, 2)
    assert rows["memory"]["frames"] == 20
    assert rows["memory"]["early_mb"] > 0 and rows["memory"]["late_mb"] > 0


def check_pacing(rows):
    assert rows["host-cores"]["cores"] > 0 and rows["host-cores"]["baseline"] > 0
    latency = rows["latency"]
    assert latency["frames"] == 2 * 18 and 0 < latency["median_us"] <= latency["percentile_99_us"]


def test_raw_frames_have_a_rate_and_a_baseline():
    rows = measure(*ON_CPU, *RAW_CASES)
    assert list(rows) == RAW_CASES
    assert all(row["rate"] > 0 and row["baseline"] > 0 for row in rows.values())
    pixels = 192 * 108
    assert rows["round-trip"]["bytes_up"] == pixels * 3 // 2
    assert rows["round-trip"]["bytes_down"] == pixels * 3


def test_the_inspection_line_finds_its_defect():
    row = measure("--cpu", "--shrink=10", "inspection")["inspection"]
    assert row["rate"] > 0 and (row["width"], row["height"]) == (244, 204)


def test_another_chain_gets_every_frame_on_the_chosen_backend(tmp_path):
    measure(*ON_CPU, f"--chain=cudastats backend=cuda location={tmp_path}/out", "round-trip")
    results = support.read_results(tmp_path / "out")
    assert len(results) > 24 and {result["backend"] for result in results} == {"cpu"}
    assert results[3]["timestamp"] == 3 * (10**9 // 30) and results[3]["y-stddev"] > 5


@pytest.mark.parametrize(
    "option, case, cause",
    [
        ("--chain=cudamedian size=4", "round-trip", "4 is even"),
        ("--chain=cudanothing", "device-frames", 'no element "cudanothing"'),
        ("--chain=identity", "device-frames", "no usable pool"),
        ("--streams=1", "streams", "needs --clip"),
        ('--clip=no "such" 100%s', "streams", 'from no "such" 100%s'),
        (f"--clip={CLIP.with_name('deep.mp4')}", "streams", "No H.264 video"),
    ],
)
def test_a_failure_names_its_cause_and_spares_the_next_case(option, case, cause):
    rows = measure(*ON_CPU, option, case, "conversion", ok=False)
    assert cause in rows[case]["error"]
    assert rows["conversion"]["rate"] > 0


def test_a_case_whose_frames_never_arrive_times_out():
    chain = "--chain=cudamedian ! identity drop-probability=1"
    rows = measure(*ON_CPU, chain, "--timeout=1", "round-trip", ok=False)
    assert rows["round-trip"]["error"] == "Timed out after 1 s"


@pytest.mark.parametrize(
    "argument, cause", [("stream", "no case stream"), ("--shrink=0", "at least 1")]
)
def test_bad_arguments_are_refused(argument, cause):
    assert cause in support.run([PROGRAM, argument], ok=False).stderr


# Neither a bundle nor conda-forge's GStreamer has a software decoder.
if support.run(["gst-inspect-1.0", "--exists", "openh264dec"], ok=None).returncode == 0:

    def test_a_clip_is_decoded_in_a_loop(tmp_path):
        clip = shutil.copy(CLIP, tmp_path / '-a "b" ! 100%s.mp4')
        rows = measure(*ON_CPU, "--chain=cudastats", f"--clip={clip}", "streams", "memory")
        check_decoding(rows)
        assert rows["streams"]["clip"] == clip.name

    def test_paced_cameras_show_a_slow_chain():
        slow = "--chain=identity sleep-time=50000"
        rows = measure(*ON_CPU, slow, f"--clip={CLIP}", "host-cores", "latency")
        check_pacing(rows)
        assert rows["latency"]["late"] > 30 and rows["latency"]["median_us"] >= 50000


def test_every_case_runs_on_the_gpu(decoder):
    rows = measure("--shrink=2", f"--clip={CLIP}")
    check_decoding(rows)
    check_pacing(rows)
    assert all(rows[case]["rate"] > 0 for case in RAW_CASES)
    assert (rows["conversion"]["baseline"] or 0) > 0 or support.gstreamer_version() < (1, 28)
