"""The Python package. It must load the build's GStreamer, so its cases run in other processes."""

import importlib.util
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import support
from support import CLIP, CLIP_FRAMES, CLIP_PIXELS, read_results
from tracing import frames_moved

HERE = Path(__file__).parent
SOURCE = "videotestsrc ! video/x-raw,format=I420,width=64,height=48"
RECORD = "jpegenc ! qtmux ! filesink location=out.mp4"


def python(*arguments, env=None, **options):
    environment = {**support.python_environment(), **(env or {})}
    return support.run([sys.executable, *arguments], env=environment, timeout=300, **options)


def run_cases(name, folder, **env):
    options = (
        "-q",
        "--capture=sys",  # GLib says why before it aborts.
        "--noconftest",
        "-c",
        support.ROOT / "pyproject.toml",
        "--basetemp",
        folder / "t",
    )
    env = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", **env}
    printed = python("-m", "pytest", *options, HERE / f"cases_{name}.py", env=env).stdout
    assert " passed" in printed and " skipped" not in printed, printed


@pytest.fixture
def libraries(gpu):
    for library in "cupy", "torch":
        if not importlib.util.find_spec(library):
            pytest.skip(f"{library} is not installed")


def test_loops(tmp_path):
    run_cases("loops", tmp_path)


def test_frames(backend, request, tmp_path):
    if backend == "cuda":
        request.getfixturevalue("libraries")
    run_cases("frames", tmp_path, BACKEND=backend)


def test_streams(libraries, tmp_path):
    # Streams that share a queue of the hardware could wait for each other.
    run_cases("streams", tmp_path, CUDA_DEVICE_MAX_CONNECTIONS="32")


def test_no_frame_crosses_from_the_decoder_to_a_network_and_back(
    decoder, libraries, trace, tmp_path
):
    program = f"""
import cudavision, torch
for frame in cudavision.frames(
    'filesrc location="{CLIP}" ! parsebin ! nvh264dec ! cudatensor name=net backend=cuda',
    then="cudaredact backend=cuda method=fill fill=255 ! clockoverlay ! cudadraw backend=cuda"
    " ! cudastats backend=cuda roi=200,120,20,20 location={tmp_path}/results ! fakesink",
):
    score = torch.from_dlpack(frame.array("net")).mean(dtype=torch.float64)
    frame.add_region(*frame.from_tensor("net", (220, 240, 200, 200)), "thing", score)
"""
    events = trace([sys.executable, "-c", program], env=support.python_environment())
    large = [(event, size) for event, size in events if "load" in event and size >= 4096]
    assert frames_moved(events, CLIP_PIXELS)[1] == 0, large
    # Text is uploaded, and is smaller than a plane of luma.
    assert frames_moved(events, 4 * CLIP_PIXELS)[0] == 0, large
    assert events.count(("download", 8)) >= CLIP_FRAMES  # The scores.
    hidden = [(result["y-min"], result["y-max"]) for result in read_results(tmp_path / "results")]
    assert hidden == [(235, 235)] * CLIP_FRAMES


def count_frames(path):
    support.launch(f"filesrc location={path} ! qtdemux ! multifilesink location={path}-%d")
    return len(list(path.parent.glob(f"{path.name}-*")))


def test_ctrl_c_ends_a_loop_that_waits_and_finishes_its_file(tmp_path):
    program = f"""
import cudavision, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
# An appsrc that is given nothing stalls.
camera = "concat name=c {SOURCE.replace(" !", " num-buffers=3 !")} ! c. appsrc format=time ! c. c."
for frame in cudavision.frames(camera, then="{RECORD}"):
    print(flush=True)
    last = frame
"""
    with subprocess.Popen(
        [sys.executable, "-c", program],
        env={**os.environ, **support.sanitizer_environment(), **support.python_environment()},
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        for _ in range(3):
            process.stdout.readline()
        process.send_signal(signal.SIGINT)
        errors = support.finish(process, 60)[1]
    assert errors.endswith("KeyboardInterrupt\n"), errors
    assert count_frames(tmp_path / "out.mp4") in (2, 3)  # The signal may find it in the third.


def test_ctrl_c_is_not_lost_while_break_finishes_the_output():
    program = f"""
import cudavision, os, signal, threading
from gi.repository import Gst
signal.signal(signal.SIGINT, signal.default_int_handler)
interrupted = threading.Event()
def interrupt(pad, info):
    if info.get_event().type == Gst.EventType.EOS:
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        interrupted.wait()
    return Gst.PadProbeReturn.OK
try:
    for frame in cudavision.frames("{SOURCE}", then="fakesink name=sink"):
        if frame.timestamp:
            pad = frame.pipeline.get_by_name("sink").get_static_pad("sink")
            pad.add_probe(Gst.PadProbeType.EVENT_DOWNSTREAM, interrupt)
            break
    os.getpid()
except KeyboardInterrupt:
    print("interrupted", flush=True)
os._exit(0)
"""
    assert python("-c", program).stdout == "interrupted\n"


def test_running_out_of_files_is_an_error():
    program = f"""
import cudavision, resource
next(cudavision.frames("{SOURCE}"))
resource.setrlimit(resource.RLIMIT_NOFILE, (3, 3))
try:
    list(cudavision.frames("{SOURCE}"))
except cudavision.PipelineError as error:
    print(error)
"""
    printed = python("-c", program, env={"G_DEBUG": ""}).stdout
    assert "too many open files" in printed


def test_a_program_may_exit_with_an_open_loop_and_live_tensors(backend, request, tmp_path):
    if backend == "cuda":
        request.getfixturevalue("libraries")
    program = f"""
import cudavision, {"torch" if backend == "cuda" else "numpy"} as library
loop = cudavision.frames("{SOURCE} ! cudatensor name=net backend={backend}", then="{RECORD}")
tensors = [library.from_dlpack(next(loop).array("net")) for _ in range(5)]
unused = next(loop).array("net").__dlpack__()
"""
    assert "Exception" not in python("-c", program, cwd=tmp_path).stderr
    assert count_frames(tmp_path / "out.mp4") == 5


def test_a_missing_part_is_named_on_first_use():
    program = "import sys; sys.modules['gi'] = None; import cudavision; next(cudavision.frames(''))"
    assert "ImportError: cudavision needs PyGObject" in python("-c", program, ok=False).stderr


def test_threads_that_start_together_share_the_classes_of_gstreamer():
    program = """
import sys, threading
from concurrent.futures import ThreadPoolExecutor
from cudavision._gstreamer import typelib

def classes(_):
    found = []
    for library, names in [
        ("Gst", "Message Structure Caps Event Buffer Sample Query MessageType PadProbeReturn"),
        ("GstVideo", "VideoInfo VideoFormatInfo VideoFormat"),
    ]:
        module = typelib(library)
        for name in names.split():
            together.wait(60)
            found.append(getattr(module, name))
    return tuple(found)

sys.setswitchinterval(1e-6)
together = threading.Barrier(8)
print(len(set(ThreadPoolExecutor(8).map(classes, range(8)))))
"""
    assert python("-c", program).stdout == "1\n"
