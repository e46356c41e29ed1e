"""cudavision batch and its scripts, on this host and on two hosts behind a real sshd."""

import json
import os
import signal
import socket
import subprocess
import sys
import time

import pytest
from cameras import CUDAVISION, PATIENCE, application
from hosts import Hosts

import support
from support import ROOT, read_results, run

__test__ = not support.IN_BUNDLE

FRAMES = 5
QUIET = {"ASAN_OPTIONS": "detect_leaks=0"}
SCRIPT, COMMAND = [ROOT / "pipelines/batch"], [*CUDAVISION, "batch"]
NAMES = ["-a b.mkv", "'q\" ! %d $(x) {} é.mkv", "new\nline\udcff.mkv", "deep/:::/-a b.mkv"]


def environment(folder):
    return {"HOME": str(folder), "XDG_CACHE_HOME": "", **support.python_environment()}


@pytest.fixture
def batch(tmp_path):
    def start(*arguments, command=SCRIPT, env=None, **options):
        env = {**environment(tmp_path), **(env or {})}
        return run([*command, *arguments], cwd=tmp_path, env=env, **options)

    return start


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    path = tmp_path_factory.mktemp("clip") / "clip"
    make = f"videotestsrc num-buffers={FRAMES} ! video/x-raw,format=I420 ! jpegenc ! matroskamux"
    support.launch(f"{make} ! filesink location={path}", env=QUIET)
    return path.read_bytes()


@pytest.fixture
def hosts(tmp_path):
    with Hosts(tmp_path / "hosts") as made:
        yield made


def host_environment(**more):
    """What a host has by itself: its GStreamer. The plugin and the package must come from batch."""
    own = {**support.sanitizer_environment(), **support.python_environment()}
    del own["PYTHONPATH"]
    registry = {"GST_REGISTRY": os.environ["GST_REGISTRY"], "GST_REGISTRY_UPDATE": "no"}
    return {**own, **registry, **more}


def fill(folder, names, clip):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(clip)


def files(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def test_every_file_gets_its_result_and_only_failures_are_tried_again(batch, clip, tmp_path):
    inputs, outputs = tmp_path / "-in {}", tmp_path / "out {1} 'x'"
    (tmp_path / "clip").write_bytes(clip)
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


def gate(folder):
    """Filters that hold each job until the FIFO `gate` has a reader."""
    os.mkfifo(folder / "gate")
    return f"--filters=tee name=t ! queue ! filesink location={folder}/gate async=false t. ! queue"


def unfinished(folder):
    return list(folder.rglob(".part.*"))


def test_each_gpu_of_each_host_gets_a_job(hosts, clip, tmp_path):
    fill(tmp_path / "in", NAMES, clip)
    for name in "one", "two":
        hosts.add(name, host_environment())
    options = "--json", "--gpus=2", "--hosts=one,two", f"--parallel=--ssh={hosts.ssh}"
    command = *COMMAND, "in", "out", *options, gate(tmp_path)
    with application(*command, env=environment(tmp_path), cwd=tmp_path) as batch:
        batch.wait_until(lambda: len(unfinished(tmp_path / "out")) == 4)
        with subprocess.Popen(["sh", "-c", "exec cat <>gate >/dev/null"], cwd=tmp_path) as reader:
            try:
                assert batch.wait(PATIENCE) == 0, batch.everything()
            finally:
                reader.kill()
    report = json.loads(batch.printed())
    places = sorted((job["host"], job["gpu"], job["frames"]) for job in report["jobs"])
    assert places == [(host, gpu, FRAMES) for host in ("one", "two") for gpu in (0, 1)]
    assert {job["file"] for job in report["jobs"]} == {f"{tmp_path}/in/{name}" for name in NAMES}
    assert [len(read_results(tmp_path / f"out/{name}.jsonl")) for name in NAMES] == [FRAMES] * 4


def test_the_others_do_the_work_of_a_host_that_is_down(batch, hosts, clip, tmp_path):
    fill(tmp_path / "in", ["a.mkv", "b.mkv"], clip)
    hosts.add("one", host_environment())
    down = hosts.add("two", host_environment())
    down.kill()
    down.wait()
    options = "--ssh", hosts.ssh, "--sshlogin", "one,two", "--retries", "2"
    assert sorted(batch("in", "out", "1", *options).stdout.splitlines()) == [
        *(f"Done on one, GPU 0: {tmp_path}/in/{name}.mkv" for name in "ab"),
        f"Every file has its result in {tmp_path}/out.",
    ]


def test_a_host_whose_folder_is_not_the_shared_one_is_a_failure(batch, hosts, clip, tmp_path):
    fill(tmp_path / "in", ["a.mkv"], clip)
    (tmp_path / "out").mkdir()
    hosts.add("one", host_environment(), private=tmp_path / "out")
    done = batch("in", "out", "1", "--ssh", hosts.ssh, "--sshlogin", "one", ok=False)
    assert "Done on one" in done.stdout and "Some files have no result" in done.stderr


def test_a_job_sees_only_the_gpu_that_is_free(tmp_path):
    program = """if True:
        from os import environ
        from cudavision._tools.batch_job import free_gpu
        with free_gpu(2, "a"):
            first, environ["CUDA_VISIBLE_DEVICES"] = environ["CUDA_VISIBLE_DEVICES"], "5,7"
            with free_gpu(2, "a"):
                print(first, environ["CUDA_VISIBLE_DEVICES"])"""
    env = {**environment(tmp_path), "CUDA_VISIBLE_DEVICES": "5,7"}
    assert run([sys.executable, "-c", program], env=env).stdout.split() == ["5", "7"]


def test_one_job_runs_by_itself(batch, clip, tmp_path):
    fill(tmp_path, ["-a"], clip)
    done = batch("1", "-a", "new/-b", command=[ROOT / "pipelines/batch-job"])
    assert done.stdout == f"Done on {socket.gethostname()}, GPU 0: -a\n"
    assert len(read_results(tmp_path / "new/-b")) == FRAMES


def test_the_filters_are_an_option(batch, clip, tmp_path):
    fill(tmp_path / "in", ["a.mkv"], clip)
    errors = batch("in", "out", "--filters=cudamedain", command=COMMAND, ok=False).stderr
    assert errors.count('no element "cudamedain"') == 1 and not (tmp_path / "out").exists()
    batch("in", "out", "--filters=cudaresize ! video/x-raw,width=20,height=10", command=COMMAND)
    assert [r["y-count"] for r in read_results(tmp_path / "out/a.mkv.jsonl")] == [200] * FRAMES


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


def test_each_bad_file_fails_with_its_cause(batch, clip, tmp_path):
    fill(tmp_path / "in", ["cut.mkv"], clip[: len(clip) // 2])
    fill(tmp_path, ["in/done.mkv", "out/done.mkv.jsonl"], b"")
    (tmp_path / "in/link.mkv").symlink_to("nowhere")
    sound = "audiotestsrc num-buffers=5 ! wavenc ! filesink location=in/sound.wav"
    support.launch(sound, cwd=tmp_path, env=QUIET)
    done = batch("in", "out", "--json", command=COMMAND, ok=False)
    report = json.loads(done.stdout)
    causes = {"cut.mkv": "is cut", "link.mkv": "There is no file", "sound.wav": "has no video"}
    assert report["missing"] == [f"{tmp_path}/in/{name}" for name in causes]
    assert [job["file"] for job in report["jobs"]] == report["missing"] and report["skipped"] == 1
    for job, cause in zip(report["jobs"], causes.values()):
        assert cause in job["error"] and f"{job['error']}\nFailed: {job['file']}" in done.stderr
    assert files(tmp_path / "out") == {"done.mkv.jsonl"}


def test_a_file_that_gives_neither_a_frame_nor_an_error_fails(batch, clip, tmp_path):
    fill(tmp_path / "in", ["a.mkv"], clip)
    stuck = "--filters=fakesink appsrc", "--timeout=0.5"
    errors = batch("in", "out", *stuck, command=COMMAND, ok=False).stderr
    assert "No frame of" in errors and f"Failed: {tmp_path}/in/a.mkv" in errors
    assert not files(tmp_path / "out")


@pytest.mark.parametrize("where", ["here", "over ssh"])
@pytest.mark.parametrize("send, number", [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
def test_a_signal_stops_the_jobs_and_leaves_no_partial_result(
    where, send, number, request, clip, tmp_path
):
    fill(tmp_path / "in", ["a.mkv", "b.mkv"], clip)
    slow = f"--filters=identity sleep-time={PATIENCE * 10**6}", f"--timeout={PATIENCE}"
    command = ["env", "--default-signal=INT", "setsid", *COMMAND, "in", "out", *slow]
    if where == "over ssh":
        hosts = request.getfixturevalue("hosts")
        hosts.add("one", host_environment())
        command += ["--hosts=one", f"--parallel=--ssh={hosts.ssh}"]
    with application(*command, env=environment(tmp_path), cwd=tmp_path) as batch:
        batch.wait_until(lambda: unfinished(tmp_path / "out"))
        send(batch.pid, number)
        assert batch.wait(PATIENCE) == 128 + number and "Traceback" not in batch.everything()
    # Another host learns of it only when the connection ends.
    deadline = time.monotonic() + (PATIENCE / 2 if where == "over ssh" else 0)
    while files(tmp_path / "out") and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not files(tmp_path / "out")


def test_a_signal_is_not_lost_while_parallel_starts(clip, tmp_path):
    """The real one ignores SIGTERM too briefly to hit. This one ignores the first."""
    fill(tmp_path / "in", ["a.mkv"], clip)
    (tmp_path / "parallel").write_text(
        f"""#!/bin/sh
        trap 'trap - TERM' TERM
        echo started
        for _ in $(seq {10 * PATIENCE}); do sleep 0.1; done"""
    )
    (tmp_path / "parallel").chmod(0o755)
    env = {**environment(tmp_path), "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    with application(*COMMAND, "in", "out", env=env, cwd=tmp_path) as batch:
        batch.wait_until(batch.printed)
        batch.terminate()
        assert batch.wait(PATIENCE / 2) == 128 + signal.SIGTERM
