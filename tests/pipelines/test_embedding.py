"""The C application, and the Python one that takes tensors."""

import importlib.util
import pickle
import re
import sys
from pathlib import Path

import numpy as np
import pytest

import frames
import support
from support import BUILD, CLIP, CLIP_FRAMES, CLIP_PIXELS, ROOT, run
from tracing import frames_moved

EMBED = BUILD / "pipelines/embed"
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}
PLAIN, CUDA = "video/x-raw", "video/x-raw(memory:CUDAMemory)"
OUTPUTS = [
    *((format, memory) for format in ("RGB", "RGBA", "RGBP") for memory in (PLAIN, CUDA)),
    ("GRAY8", PLAIN),
    ("GRAY16_LE", PLAIN),
]


def test_the_c_application_sees_its_change_in_the_results_and_on_the_device(backend):
    lines = run([EMBED, backend]).stdout.splitlines()
    assert len(lines) == 6
    for index, line in enumerate(lines):
        # A 3x3 median leaves 5 pixels of the speck, and a 5x5 one leaves none.
        gray, speck = 100 + index, 255 if index < 3 else 100 + index
        total = 320 * 240 * gray + 5 * (speck - gray)
        pointer = f", centre {speck} at 0x[0-9a-f]+ on GPU 0" * (backend == "cuda")
        assert re.fullmatch(f"frame {index} on {backend}: sum {total}, max {speck}{pointer}", line)


def test_the_c_application_does_not_fall_back_to_the_cpu():
    done = run([EMBED], env=NO_GPU, ok=False)
    assert not done.stdout and re.search("no NVIDIA driver|cuInit failed", done.stderr)


def python(*arguments, env=None, **options):
    environment = {**support.python_environment(), **(env or {})}
    return run([sys.executable, *arguments], env=environment, timeout=300, **options)


def refusal(pipeline, device=0, **options):
    program = f"import tensors; list(tensors.frames({pipeline!r}, {device}))"
    errors = python("-c", program, ok=False, **options).stderr
    return re.search(r"^tensors.PipelineError: (.*)", errors, re.M)[1]


def need(library):
    if not importlib.util.find_spec(library):
        pytest.skip(f"{library} is not installed")


@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_tensors_keep_their_frames_and_equal_the_cpu_backend(gpu, library, tmp_path):
    need(library)
    pictures = [frames.noise("NV12", 46, 70, seed) for seed in range(12)]
    data = [frames.pack("NV12", picture) for picture in pictures]
    (tmp_path / "in").write_bytes(b"".join(data))
    pipelines = [
        f"filesrc location=in blocksize={len(data[0])}"
        " ! video/x-raw,format=NV12,width=70,height=46,framerate=25/1"
        f" ! cudamedian backend=cuda ! cudanv12convert backend=cuda ! {memory},format={format}"
        for format, memory in OUTPUTS
    ]
    script = Path(__file__).with_name("take_tensors.py")
    printed = python(script, library, "out", *pipelines, cwd=tmp_path).stdout

    want = {}
    for format in dict(OUTPUTS):
        elements = "cudamedian backend=cpu ! cudanv12convert"
        planes = np.array(support.process_all(elements, "NV12", pictures, out=format))
        want[format] = planes if format == "RGBP" else planes.transpose(0, 2, 3, 1).squeeze()
    taken = pickle.loads((tmp_path / "out").read_bytes())
    for (format, memory), readings in zip(OUTPUTS, taken, strict=True):
        for pixels in readings:
            assert pixels[0].dtype == frames.sample_type(format)
            assert np.array_equal(pixels, want[format]), (format, memory)

    means = re.findall(r"^frame \d+: shape \(46, 70, 3\), mean (.*)", printed, re.M)
    assert list(map(float, means)) == pytest.approx(want["RGB"].mean((1, 2, 3)), abs=1e-4)


def test_no_frame_crosses_between_the_decoder_and_a_tensor(decoder, trace):
    need("cupy")
    pipeline = (
        f'filesrc location="{CLIP}" ! parsebin ! nvh264dec ! cudamedian backend=cuda'
        " ! cudanv12convert backend=cuda ! video/x-raw,format=RGB"
    )
    events = trace([ROOT / "pipelines/tensors", "cupy", pipeline])
    assert frames_moved(events, CLIP_PIXELS) == (0, 0)
    assert events.count(("download", 8)) >= CLIP_FRAMES  # The means.


@pytest.mark.parametrize(
    "elements, cause",
    [
        ("cudamedian backend=cpu", "not on a GPU"),
        ("cudamedian backend=cuda size=4", "4 is even"),
        ("video/x-raw,format=NV12 ! cudamedian backend=cuda", "NV12 is not one array"),
    ],
)
def test_a_pipeline_that_gives_no_tensors_says_why(gpu, elements, cause):
    assert cause in refusal(f"videotestsrc num-buffers=1 ! {elements}")


def test_tensors_need_a_gpu_and_a_pipeline_that_parses():
    assert "GPU 0 is not usable: " in refusal("videotestsrc ! cudamedian", env=NO_GPU)
    assert "GPU 99 is not usable: " in refusal("videotestsrc ! cudamedian", 99)
    assert "cudamedain" in refusal("videotestsrc ! cudamedain")
