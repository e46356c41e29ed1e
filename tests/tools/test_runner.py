"""What every tool does about bad inputs, stalls and its outputs."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import support

COUNT = [sys.executable, Path(__file__).with_name("count_frames.py"), "count", "--backend=cpu"]
PHONE = support.CLIP.with_name("phone.mov")
OLD = '{"element":"old"}\n'


def count(*arguments, **options):
    return support.run([*COUNT, *arguments], env=support.python_environment(), **options)


def failure(folder, *arguments):
    """Nothing in the folder may change."""
    before = {path: path.is_file() and path.read_bytes() for path in folder.iterdir()}
    done = count("--json", *arguments, ok=False, cwd=folder)
    assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
    assert {path: path.is_file() and path.read_bytes() for path in folder.iterdir()} == before
    assert json.loads(done.stdout)["error"] == done.stderr.splitlines()[-1]
    return done.stderr


@pytest.fixture
def folder(tmp_path):
    shutil.copy(PHONE, tmp_path / "in.mov")
    (tmp_path / "out").write_text(OLD)
    return tmp_path


def test_names_stay_text_and_the_picture_is_upright(folder):
    video, report = os.fsdecode(b'-a "b" ! %d \xff.mov'), os.fsdecode(b"-$(c) %s \xfe")
    (folder / "in.mov").rename(folder / video)
    done = count("--", video, report, cwd=folder)
    assert json.loads(done.stdout) == {"frames": 2, "ratio": [None]} and not done.stderr
    assert len(support.read_results(folder / report)) == 2
    count("--through=video/x-raw,width=48,height=64", "--", video, report, cwd=folder)
    assert sorted(path.name for path in folder.iterdir()) == sorted([video, report, "out"])


@pytest.mark.parametrize(
    "content, cause",
    [
        (None, 'There is no file "bad"'),
        (b"", 'The file "bad" is empty'),
        (b"Some notes.\n" * 20, '"bad" has no video that can be read'),
        (b"\0" * 5000, '"bad" has no video that can be read'),
        (PHONE.read_bytes()[:1000], '"bad" (has no video|is cut)'),
        (
            b"RIFF\x24\x04\0\0WAVEfmt \x10\0\0\0\1\0\1\0\x40\x1f\0\0\x40\x1f\0\0\1\0\x08\0"
            b"data\0\4\0\0" + bytes(1024),
            '"bad" has no video that can be read|"bad": GStreamer has no WAV',
        ),
    ],
    ids=["missing", "empty", "text", "zeros", "cut", "sound"],
)
def test_a_bad_input_is_named_and_the_old_output_stays(content, cause, folder):
    if content is not None:
        (folder / "bad").write_bytes(content)
    assert re.search(cause, failure(folder, "bad", "out"))


def test_a_pipe_is_refused_at_once(folder):
    os.mkfifo(folder / "pipe")
    assert '"pipe" is not a regular file' in failure(folder, "pipe", "out")


def test_a_stall_is_a_failure(folder):
    # One sink waits for a frame that never comes.
    stuck = "--through=fakesink appsrc"
    assert 'No frame of "in.mov" has moved' in failure(
        folder, "--timeout=1", stuck, "in.mov", "out"
    )


@pytest.mark.parametrize("filters", ["cpu", "cuda"])
def test_a_gpu_gets_more_time_to_start(decoder, filters, folder):
    stuck = f"--backend={filters}", "--timeout=0.5", "--through=fakesink appsrc"
    assert (
        int(re.search(r"has moved for (\d+) s", failure(folder, *stuck, "in.mov", "out"))[1]) >= 6
    )


def test_an_elements_error_is_passed_on(folder):
    assert "size: 4 is even" in failure(folder, "--through=cudamedian size=4", "in.mov", "out")
    assert 'no element "nothing"' in failure(folder, "--through=nothing", "in.mov", "out")


@pytest.mark.parametrize(
    "report, cause",
    [
        ("in.mov", "which is an input"),
        ("link", "which is an input"),
        ("other.mov", "which is not a report"),
        ("notes", "which is not a report"),
        (".", "is a folder"),
        ("missing/out", 'Cannot write "missing/out": No such file'),
    ],
)
def test_an_output_replaces_only_its_own_kind(report, cause, folder):
    (folder / "link").symlink_to("in.mov")
    shutil.copy(PHONE, folder / "other.mov")
    (folder / "notes").write_text('{"mine": 1}')
    assert cause in failure(folder, "in.mov", report)


def test_an_output_keeps_its_link_and_mode_or_may_be_a_device(folder):
    (folder / "link").symlink_to("out")
    (folder / "out").chmod(0o600)
    count("in.mov", "link", cwd=folder)
    assert (folder / "link").is_symlink() and len(support.read_results(folder / "out")) == 2
    assert (folder / "out").stat().st_mode & 0o777 == 0o600
    assert len(count("in.mov", "/dev/stdout", cwd=folder).stdout.splitlines()) == 3


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_long_work_shows_progress_and_a_signal_leaves_nothing(number, folder):
    with subprocess.Popen(
        [*COUNT, "--timeout=99", "--through=identity sleep-time=20000000", "in.mov", "out"],
        env={**os.environ, **support.sanitizer_environment(), **support.python_environment()},
        cwd=folder,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        assert re.match(r"Counting: \d frames", process.stderr.readline())
        process.send_signal(number)
        assert process.wait(60) == 128 + number
    assert sorted(os.listdir(folder)) == ["in.mov", "out"] and (folder / "out").read_text() == OLD


def test_a_signal_in_a_callback_from_gstreamer_leaves_nothing(folder):
    program = f"""
import runpy, signal
from cudavision._tools.runner import Job
Job._set_backend = lambda *_: signal.raise_signal(signal.SIGTERM)
runpy.run_path({str(COUNT[1])!r}, run_name="__main__")
"""
    command = [sys.executable, "-c", program, *COUNT[2:], "in.mov", "out"]
    done = support.run(command, env=support.python_environment(), cwd=folder, ok=False)
    assert done.returncode == 128 + signal.SIGTERM and "Traceback" not in done.stderr
    assert sorted(os.listdir(folder)) == ["in.mov", "out"] and (folder / "out").read_text() == OLD


def test_a_tool_that_is_killed_while_gstreamer_starts_leaves_nothing(folder, tmp_path_factory):
    scanner = tmp_path_factory.mktemp("scan") / "scanner"
    scanner.write_text("#!/bin/sh\nkill -KILL $PPID\n")
    scanner.chmod(0o755)
    env = {**os.environ, **support.sanitizer_environment(), **support.python_environment()}
    env |= {"GST_PLUGIN_SCANNER": str(scanner), "GST_REGISTRY": f"{scanner.parent}/registry"}
    done = subprocess.run([*COUNT, "in.mov", "new"], env=env, cwd=folder, timeout=120)
    assert done.returncode == -signal.SIGKILL
    assert sorted(os.listdir(folder)) == ["in.mov", "out"]


def test_a_finished_job_waits_until_its_elements_have_stopped(folder):
    program = """
import argparse, time
from cudavision._tools import runner, videos
runner.STOP_SECONDS, stopped = 0, []
job = runner.Job("fakesink name=end", argparse.Namespace(backend="cpu", timeout=5), "")
job.feed(video := videos.Video("in.mov"), "end")
video.close = lambda: stopped.append(time.sleep(0.3))
job.run()
assert stopped
"""
    support.run([sys.executable, "-c", program], env=support.python_environment(), cwd=folder)


@pytest.mark.parametrize("name, status", [("in.mov", 0), ("missing.mov", 1)])
def test_a_library_that_crashes_at_exit_does_not_spoil_the_status(name, status, folder):
    program = """
import ctypes, runpy
libc = ctypes.CDLL(None)
libc.on_exit(libc.abort, None)
runpy.run_module("cudavision")
"""
    command = [sys.executable, "-c", program, "filter", "--json", name, "identity", "out.png"]
    done = support.run(command, ok=None, env=support.python_environment(), cwd=folder)
    assert done.returncode == status and ("error" in json.loads(done.stdout)) == bool(status)


def test_no_streaming_thread_ends_while_the_process_exits():
    program = """
import atexit, os, time
def count_threads_that_end():
    before = set(os.listdir("/proc/self/task"))
    pipeline.set_state(Gst.State.NULL)
    time.sleep(1.5)
    print(len(before - set(os.listdir("/proc/self/task"))))
atexit.register(count_threads_that_end)
from cudavision._gstreamer import gstreamer
Gst = gstreamer()
pipeline = Gst.parse_launch("videotestsrc ! " + "queue ! " * 8 + "fakesink")
pipeline.set_state(Gst.State.PAUSED)
pipeline.get_state(Gst.CLOCK_TIME_NONE)
"""
    done = support.run([sys.executable, "-c", program], env=support.python_environment())
    assert done.stdout == "0\n"
