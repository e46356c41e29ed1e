"""Several elements with one output file."""

import contextlib
import json
import os
import subprocess
from collections import Counter

import numpy as np
import pytest

import frames
from support import launch, launch_command, read_results, run, sanitizer_environment

FRAMES = 40
SOURCE = f"videotestsrc num-buffers={FRAMES} ! video/x-raw,format=GRAY8,width=64,height=48"
# Its lines are longer than a pipe holds.
LONG = "cudastats backend=cpu measure=histogram bins=40000"


def branches(*locations):
    return " ".join(
        f"{SOURCE} ! {LONG} name=e{i} location={location} ! fakesink"
        for i, location in enumerate(locations)
    )


def assert_all_lines(text, writers):
    results = [json.loads(line) for line in text.splitlines()]
    assert Counter(result["element"] for result in results) == {
        f"e{i}": FRAMES for i in range(writers)
    }


def test_one_file_gets_whole_lines_under_any_of_its_paths(tmp_path):
    (tmp_path / "out").write_text("old\n")
    (tmp_path / "soft").symlink_to("out")
    os.link(tmp_path / "out", tmp_path / "hard")
    for _ in range(2):
        launch(branches("out", "out", "soft", "hard"), cwd=tmp_path)
        assert_all_lines((tmp_path / "out").read_text(), 4)


def test_a_pipe_gets_whole_lines():
    pipeline = branches("/dev/stdout", "/dev/stdout", "/dev/stdout", "/dev/null", "/dev/null")
    assert_all_lines(launch(f"-q {pipeline}").stdout, 3)


def test_redirected_output_gets_whole_lines(tmp_path):
    command = launch_command("-q " + branches("/dev/stdout", "/dev/stdout"))
    run(
        ["sh", "-c", '"$@" >out', "sh", *command],
        cwd=tmp_path,
        env={"ASAN_OPTIONS": "detect_leaks=0"},
    )
    assert_all_lines((tmp_path / "out").read_text(), 2)


@contextlib.contextmanager
def other_process(element, folder):
    """Has put one frame through the element on entry, and puts a second through it on exit."""
    (plane,) = frames.flat("GRAY8", 48, 64, [0])
    plane[:, ::8] = plane[:, 1::8] = plane[:, 2::8] = plane[:, 3::8] = 200
    pipeline = (
        f"-q fdsrc ! rawvideoparse format=gray8 width=64 height=48 ! {element} name=other"
        " ! video/x-raw,format=GRAY8 ! fdsink sync=false"
    )
    with subprocess.Popen(
        launch_command(pipeline),
        cwd=folder,
        env={**os.environ, **sanitizer_environment()},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as process:
        process.stdin.write(plane.tobytes())
        process.stdin.flush()
        assert len(process.stdout.read(plane.size)) == plane.size
        yield
        assert len(process.communicate(plane.tobytes(), timeout=60)[0]) == plane.size
    assert process.returncode == 0


def test_a_second_process_adds_its_lines(tmp_path):
    with other_process("cudastats backend=cpu location=out", tmp_path):
        launch(f"{SOURCE} ! cudastats backend=cpu name=it location=./out ! fakesink", cwd=tmp_path)
    writers = [result["element"] for result in read_results(tmp_path / "out")]
    assert writers == ["other", *["it"] * FRAMES, "other"]


FTP = "cudaftp backend=cpu output=phase"


@pytest.mark.parametrize("name", ["h.npy", "h%03d.ply"])
def test_two_elements_cannot_share_height_maps(name, tmp_path):
    pipeline = " ".join(
        f"fringesrc num-buffers=2 ! {FTP} height-location={path} ! fakesink"
        for path in (name, tmp_path / name)
    )
    errors = launch(pipeline, ok=False, cwd=tmp_path).stderr
    assert "height-location: another element or program is writing" in errors


def test_a_second_process_leaves_the_height_maps_alone(tmp_path):
    second = f"fringesrc num-buffers=1 ! {FTP} height-location=./%d.npy ! fakesink"
    with other_process(f"{FTP} height-location=%d.npy", tmp_path):
        assert 'is writing "./0.npy"' in launch(second, ok=False, cwd=tmp_path).stderr
    assert np.load(tmp_path / "0.npy").shape == np.load(tmp_path / "1.npy").shape == (48, 64)
    launch(second, cwd=tmp_path)
    assert np.load(tmp_path / "0.npy").shape != (48, 64)


def test_height_maps_may_share_a_device(tmp_path):
    (tmp_path / "null.npy").symlink_to("/dev/null")
    branch = f"fringesrc num-buffers=2 ! {FTP} height-location=null.npy ! fakesink "
    launch(branch * 2, cwd=tmp_path)
