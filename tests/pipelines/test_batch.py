"""pipelines/batch. Its other hosts are a stand-in for ssh that runs the command here."""

import os
import shutil
import signal
from pathlib import Path

import pytest
from cameras import PATIENCE, Program

import support
from support import ROOT, read_results, run

__test__ = not support.IN_BUNDLE

FRAMES = 5
QUIET = {"ASAN_OPTIONS": "detect_leaks=0"}
NAMES = ["-a b.mkv", "'q\" ! %d $(x) {} é.mkv", "new\nline.mkv", "deep/:::/-a b.mkv"]


@pytest.fixture
def batch(tmp_path):
    def start(*arguments, env=None, **options):
        home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": "", **QUIET}
        command = [ROOT / "pipelines/batch", *arguments]
        return run(command, cwd=tmp_path, env={**home, **(env or {})}, **options)

    return start


def fill(folder, names, clip):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(clip)


def files(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def write_program(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/usr/bin/env bash\n{text}\n")
    path.chmod(0o755)


def two_hosts(folder, shell="/bin/sh"):
    """parallel's options for them. Like sshd, the stand-in sets SHELL, which runs the jobs."""
    write_program(
        folder / "bin/ssh",
        f"export SHELL={shell} HOSTNAME=$1; shift; [[ $1 != -- ]] || shift\n"
        'unset GST_PLUGIN_PATH; exec sh -c "$*"',
    )
    return "--ssh", folder / "bin/ssh", "--sshlogin", "one,two"


def test_every_file_gets_its_result_and_only_failures_are_tried_again(batch, tmp_path):
    inputs, outputs = tmp_path / "-in {}", tmp_path / "out {1} 'x'"
    make = f"videotestsrc num-buffers={FRAMES} ! video/x-raw,format=I420 ! jpegenc ! matroskamux"
    support.launch(f"{make} ! filesink location={tmp_path}/clip", env=QUIET)
    clip = (tmp_path / "clip").read_bytes()
    fill(inputs, NAMES, clip)
    (inputs / "bad.mkv").write_bytes(clip[:100])
    (inputs / "empty.mkv").touch()
    errors = batch(inputs.name, outputs.name, "2", ok=False).stderr
    assert f"Failed: {inputs}/bad.mkv" in errors and f"Failed: {inputs}/empty.mkv" in errors
    assert files(outputs) == {f"{name}.jsonl" for name in NAMES}

    chain = support.chain("cpu", f"location={tmp_path}/want")
    source = f"filesrc location={tmp_path}/clip ! decodebin"
    support.launch(f"{source} ! {chain} ! fakesink", env=QUIET)
    want = [result["y-sum"] for result in read_results(tmp_path / "want")]
    assert len(want) == FRAMES
    for name in NAMES:
        assert [result["y-sum"] for result in read_results(outputs / f"{name}.jsonl")] == want

    fill(inputs, ["bad.mkv"], clip)
    (inputs / "empty.mkv").unlink()
    assert batch(inputs.name, outputs.name).stdout.count("Done") == 1
    assert len(read_results(outputs / "bad.mkv.jsonl")) == FRAMES


def test_each_gpu_of_each_host_gets_a_job(batch, tmp_path):
    """The stand-in for gst-launch says where it runs, and ends once four are running."""
    fill(tmp_path / "in", NAMES, b"")
    (tmp_path / "running").mkdir()
    write_program(
        tmp_path / "bin/gst-launch-1.0",
        'echo "$HOSTNAME $CUDA_VISIBLE_DEVICES $GST_PLUGIN_PATH" >&4; touch ~/running/$$\n'
        "until (($(ls ~/running | wc -l) == 4 || SECONDS > 60)); do sleep 0.05; done",
    )
    environment = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "CUDA_VISIBLE_DEVICES": "5,7"}
    batch("in", "out", "2", *two_hosts(tmp_path), env=environment)
    places = {Path(tmp_path, "out", f"{name}.jsonl").read_text() for name in NAMES}
    plugins = support.BUILD / "gst"
    assert places == {f"{host} {gpu} {plugins}\n" for host in ("one", "two") for gpu in (5, 7)}


def test_a_host_that_reports_success_and_leaves_no_result_is_a_failure(batch, tmp_path):
    fill(tmp_path / "in", ["a.mkv"], b"")
    write_program(tmp_path / "bin/idle", 'rm -- "$1"')
    hosts = two_hosts(tmp_path, shell=tmp_path / "bin/idle")
    assert "Some files have no result" in batch("in", "out", "1", *hosts, ok=False).stderr


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["none", "out"], 'no folder "none"'),
        ([".", "out"], "inside"),
        (["in", ""], "Usage"),
        (["in", "out", "0"], '"0" is not a number of GPUs'),
        (["in", "out", "--sshlogin", "one"], '"--sshlogin" is not a number of GPUs'),
        (["empty", "out"], 'no files in "empty"'),
        (["in", "file"], 'Cannot write to the folder "file"'),
        (["in", "out", "2"], "names fewer than 2 GPUs"),
    ],
)
def test_bad_arguments_are_named(batch, arguments, cause, tmp_path):
    fill(tmp_path, ["in/a.mkv", "file"], b"precious")
    (tmp_path / "empty").mkdir()
    assert cause in batch(*arguments, env={"CUDA_VISIBLE_DEVICES": "3"}, ok=False).stderr
    assert (tmp_path / "file").read_bytes() == b"precious" and not files(tmp_path / "out")


def test_help_is_not_an_error(batch):
    assert "pipelines/batch INPUT OUTPUT" in batch("--help").stdout


def test_a_broken_link_and_a_file_without_video_are_named(batch, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/link.mkv").symlink_to("nowhere")
    sound = "audiotestsrc num-buffers=5 ! wavenc ! filesink location=in/sound.wav"
    support.launch(sound, cwd=tmp_path, env=QUIET)
    errors = batch("in", "out", ok=False).stderr
    assert "link.mkv: No such file" in errors and "has no video" in errors
    assert errors.count("Failed: ") == 2 and not files(tmp_path / "out")


def test_a_file_that_gives_neither_a_frame_nor_an_error_fails(batch, tmp_path):
    """The real gst-launch runs, with a source that stays silent and a shorter wait."""
    fill(tmp_path / "in", ["a.mkv"], b"")
    write_program(
        tmp_path / "bin/gst-launch-1.0",
        f'shift 2; exec {shutil.which("gst-launch-1.0")} appsrc "${{@/timeout=60000/timeout=500}}"',
    )
    environment = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
    errors = batch("in", "out", env=environment, ok=False).stderr
    assert "No frame came" in errors and f"Failed: {tmp_path}/in/a.mkv" in errors
    assert not files(tmp_path / "out")


def test_ctrl_c_leaves_no_partial_result(tmp_path):
    """Like gst-launch, the stand-in takes an interrupt for a good end."""
    fill(tmp_path / "in", ["a.mkv"], b"")
    write_program(
        tmp_path / "bin/gst-launch-1.0",
        f"trap 'exit 0' INT; echo half >&4; touch ~/running; sleep {PATIENCE}",
    )
    environment = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "HOME": str(tmp_path)}
    command = ["env", "--default-signal=INT", "setsid", ROOT / "pipelines/batch", "in", "out"]
    with Program(command, {**environment, "XDG_CACHE_HOME": ""}, tmp_path) as batch:
        batch.wait_until((tmp_path / "running").exists)
        os.killpg(batch.pid, signal.SIGINT)
        assert batch.wait(PATIENCE) != 0
    assert not (tmp_path / "out/a.mkv.jsonl").exists()
