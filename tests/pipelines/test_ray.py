"""pipelines/on_ray.py, on a real cluster of two nodes that can reach only loopback."""

import json
import tempfile
from pathlib import Path

import pytest
from hosts import require_namespaces

import support
from support import ROOT

# It is slow, and no different with another GStreamer or with sanitizers, so it runs in one suite.
__test__ = (
    not support.IN_BUNDLE
    and not support.sanitizer_environment()
    and support.python_environment()["LD_LIBRARY_PATH"].split(":")[1].startswith(("/usr/", "/lib"))
)

PYTHON = ROOT / "build-ray/bin/python"
ALONE = "unshare --map-root-user --net --uts --pid --mount-proc --fork --kill-child".split()
FRAMES = 1500


def test_every_file_gets_one_result_although_workers_and_a_node_die(tmp_path):
    require_namespaces()
    folder = tmp_path / "videos"
    (folder / "deep").mkdir(parents=True)
    levels = {"a.mkv": 0, 'b "c" ! %d.mkv': 51, "d.mkv": 102, "deep/a.mkv": 204, "e.mkv": 255}
    for number, (name, level) in enumerate(levels.items()):
        support.launch(
            f"videotestsrc num-buffers={FRAMES + number} pattern=solid-color"
            f" foreground-color={0xFF000000 + 0x10101 * level}"
            " ! video/x-raw,format=I420,width=32,height=32 ! matroskamux ! filesink location=made",
            cwd=tmp_path,
        )
        (tmp_path / "made").rename(folder / name)
    (folder / "notes.txt").write_text("No video.\n" * 9)

    environment = {
        **support.python_environment(),
        "HOME": str(tmp_path),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Then its address is 127.0.0.1, on Linux too.
        "RAY_memory_monitor_refresh_ms": "0",
        "RAY_enable_worker_prestart": "0",
    }
    # The paths of Ray's sockets must be short.
    with tempfile.TemporaryDirectory(dir="/tmp") as temporary:
        cluster = PYTHON, Path(__file__).with_name("ray_cluster.py")
        example = PYTHON, ROOT / "pipelines/on_ray.py", folder
        environment["RAY_TMPDIR"] = temporary
        done = support.run([*ALONE, *cluster, *example], ok=False, env=environment, timeout=300)

    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [line["file"] for line in lines] == [
        f"{folder}/{name}" for name in [*levels, "notes.txt"]
    ], done.stderr
    for number, (line, level) in enumerate(zip(lines, levels.values())):
        assert line.get("frames") == FRAMES + number, line
        assert line["brightness"] == pytest.approx(16 + level * 219 / 255, abs=1)
    assert "Could not determine type" in lines[-1]["error"]
