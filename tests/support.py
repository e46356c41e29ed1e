"""Runs programs and pipelines against the built plugin, as tests/run has set it up."""

import functools
import json
import os
import re
import shlex
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import frames

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ["CUDAVISION_BUILD"])
IN_BUNDLE = (ROOT / "runtime").exists()  # Which has few plugins.
CLIP = ROOT / "tests/data/clip.mp4"
CLIP_FRAMES, CLIP_PIXELS = 30, 426 * 240

SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": "abort_on_error=1:exitcode=0",
    "LSAN_OPTIONS": f'suppressions="{ROOT}/tests/leaks.supp":print_suppressions=0',
    "UBSAN_OPTIONS": "halt_on_error=1:abort_on_error=1:print_stacktrace=1",
}
# GLib keeps its first table of quarks on purpose. No suppression can name it in a stripped GLib, so
# leaks leave the exit status alone, and any other one is found in what the sanitizer prints.
SANITIZER_REPORT = re.compile(r"SUMMARY: \w+Sanitizer: (?!16384 byte\(s\) leaked in 1 allocation)")


@functools.lru_cache
def sanitizer_environment():
    """gst-launch is not instrumented, so a plugin that is needs its runtime loaded first."""
    libraries = subprocess.check_output(["ldd", BUILD / "gst/libgstcudavision.so"], text=True)
    asan = re.search(r"/\S*libasan\S*", libraries)
    return {"LD_PRELOAD": asan[0], **SANITIZER_OPTIONS} if asan else {}


@functools.lru_cache
def python_environment():
    """Python must load the GStreamer that the plugin was built for. It frees little at exit."""
    libraries = subprocess.check_output(["ldd", BUILD / "gst/libgstcudavision.so"], text=True)
    gstreamer = re.search(r"=> (\S*)/libgstreamer-1\.0", libraries)[1]
    paths = [str(BUILD / "gst/api"), gstreamer, os.getenv("LD_LIBRARY_PATH")]
    return {
        "LD_LIBRARY_PATH": ":".join(filter(None, paths)),
        "PYTHONPATH": os.pathsep.join(
            filter(None, [str(ROOT / "pipelines"), str(ROOT / "python"), os.getenv("PYTHONPATH")])
        ),
        "ASAN_OPTIONS": "detect_leaks=0",
    }


def finish(process, timeout):
    """Returns the output. gst-launch can miss an error that comes before its main loop has started,
    with GStreamer's own elements too, and then waits for Ctrl+C."""
    deadline, stuck = time.monotonic() + timeout, False
    while True:
        try:
            return process.communicate(timeout=0.5)
        except subprocess.TimeoutExpired as waiting:
            if time.monotonic() > deadline:
                process.kill()
                raise
            failed = b"doesn't want to preroll" in (waiting.stderr or b"")
            if stuck and failed and b"Setting pipeline to NULL" not in (waiting.stdout or b""):
                process.send_signal(signal.SIGINT)
            stuck = failed and not stuck


def run(command, ok=True, env=None, timeout=120, cwd=None):
    """`ok` is whether it must succeed or fail cleanly; None accepts both."""
    with subprocess.Popen(
        command,
        env={**os.environ, **sanitizer_environment(), **(env or {})},
        cwd=cwd,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        errors="replace",
    ) as process:
        printed = finish(process, timeout)
    done = subprocess.CompletedProcess(command, process.returncode, *printed)
    output = done.stdout + done.stderr
    assert done.returncode >= 0 and not SANITIZER_REPORT.search(output), output
    assert ok is None or ok == (done.returncode == 0), output
    return done


def launch_command(pipeline):
    return ["gst-launch-1.0", "--no-fault", *shlex.split(pipeline)]


def launch(pipeline, **options):
    return run(launch_command(pipeline), **options)


def debug_log(done):
    """The category and the text of each line that GST_DEBUG has printed about an object."""
    plain = re.sub(r"\x1b\[[0-9;]*m", "", done.stderr)
    return re.findall(r"(?m) (\w+) \w+\.c:\d+:\w+:(?:<[^>]*>)? (.*)", plain)


def quote(value):
    """A property's value as a user would type it in a shell."""
    return shlex.quote('"' + str(value).replace("\\", "\\\\").replace('"', '\\"') + '"')


def chain(backend, stats="", sink="video/x-raw,format=BGR"):
    return (
        f"cudamedian backend={backend} ! cudahisteq backend={backend} mode=clahe"
        f" ! cudaconvolve backend={backend} filter=sharpen ! cudastats backend={backend} {stats}"
        f" ! cudanv12convert backend={backend} ! {sink}"
    )


@functools.lru_cache
def gstreamer_version():
    found = re.search(r"GStreamer (\d+)\.(\d+)", run(["gst-launch-1.0", "--version"]).stdout)
    return int(found[1]), int(found[2])


def is_h264(path):
    with open(path, "rb") as file:
        return path.suffix in (".264", ".h264") or b"avcC" in file.read()


def is_hevc(path):
    return b"hvcC" in path.read_bytes()


def read_results(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


def comma_locale(folder):
    """The environment of a locale that writes 1,5, which this compiles into the folder."""
    (folder / "source").write_text(
        'LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n'
    )
    # It warns of the categories that are missing, and exits with 1 for that.
    subprocess.run(["localedef", "-c", "-f", "/dev/null", "-i", "source", "./comma"], cwd=folder)
    locale = {"LOCPATH": str(folder), "LC_ALL": "", "LANG": "C", "LC_NUMERIC": "comma"}
    assert subprocess.check_output(["/usr/bin/printf", "%.1f", "1"], env=locale) == b"1,0"
    return locale


def feed(pipeline, format, pictures, tags="", **options):
    """Launches `pipeline` after a source of the pictures, each a list of components."""
    height, width = pictures[0][0].shape
    data = [frames.pack(format, picture) for picture in pictures]
    with tempfile.NamedTemporaryFile() as source:
        source.write(b"".join(data))
        source.flush()
        caps = f"video/x-raw,format={format},width={width},height={height},framerate=25/1,{tags}"
        return launch(
            f"filesrc location={source.name} blocksize={len(data[0])} ! {caps.rstrip(',')}"
            f" ! {pipeline}",
            **options,
        )


def process_all(element, format, pictures, tags="", out=None, out_tags="", backend="cpu"):
    out = out or format
    with tempfile.NamedTemporaryFile() as sink:
        caps = f"video/x-raw,format={out},{out_tags}".rstrip(",")
        pipeline = f"{element} backend={backend} ! {caps} ! filesink location={sink.name}"
        feed(pipeline, format, pictures, tags)
        results = frames.unpack(out, *pictures[0][0].shape, sink.read())
    assert len(results) == len(pictures)
    return results


def process(element, format, picture, *arguments, **options):
    """What the element makes of one picture."""
    return process_all(element, format, [picture], *arguments, **options)[0]


def process_each(elements, format, picture, tags="", backend="cpu"):
    """What each element makes of one picture, all in one process."""
    with tempfile.TemporaryDirectory() as folder:
        branches = (
            f"t. ! queue ! {element} backend={backend} ! filesink location={folder}/{i}"
            for i, element in enumerate(elements)
        )
        feed("tee name=t " + " ".join(branches), format, [picture], tags)
        outputs = [Path(folder, str(i)).read_bytes() for i in range(len(elements))]
    return [frames.unpack(format, *picture[0].shape, output)[0] for output in outputs]


def process_at_sizes(element, cases, format, picture, backend, tags=""):
    """A case is the width, the height, and more settings. All run in one process."""
    with tempfile.TemporaryDirectory() as folder:
        branches = (
            f"t. ! queue ! {element} backend={backend} width={width} height={height} {settings}"
            f" ! filesink location={folder}/{i}"
            for i, (width, height, settings) in enumerate(cases)
        )
        feed("tee name=t " + " ".join(branches), format, [picture], tags)
        return [
            frames.unpack(format, height, width, Path(folder, str(i)).read_bytes())[0]
            for i, (width, height, _) in enumerate(cases)
        ]


def measure(element, format, picture, tags="", backend="cpu"):
    with tempfile.NamedTemporaryFile() as results:
        pipeline = f"{element} backend={backend} location={results.name} ! fakesink"
        feed(pipeline, format, [picture], tags)
        (result,) = read_results(results.name)
    return result


def refusal(element, format="NV12", **options):
    """The error that the element posts for a small frame."""
    source = f"videotestsrc num-buffers=1 ! video/x-raw,format={format},width=64,height=48"
    errors = launch(f"{source} ! {element} ! fakesink", ok=False, **options).stderr
    found = re.search(r"ERROR: from element \S*/GstCuda\w+:\w+: (.*)", errors)
    assert found, errors
    return found[1]
