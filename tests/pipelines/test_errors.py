"""Bad settings and missing hardware: the message names the property and the cause."""

import re

import pytest

import frames
import support
from support import chain, launch, quote, read_results, refusal

NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}


@pytest.mark.parametrize(
    "element, message",
    [
        ("cudamedian size=4", "size: 4 is even"),
        ("cudamedian roi=64,0,10,10", "roi: 64,0,10,10 is outside the 64x48 frame"),
        ("cudamedian roi=-10,0,10,10", "roi: -10,0,10,10 is outside"),
        ("cudamedian roi=0,0,10", "roi: expected four numbers"),
        ("cudamedian roi=0,0,0,10", "roi: the width and the height must be at least 1"),
        ("cudamedian roi=0,0,1.5,10", 'roi: "1.5" is not an integer'),
        ("cudamedian roi=0,0,99999999999,1", 'roi: "99999999999" is not an integer from'),
        ("cudaconvolve size=2", "size: 2 is even"),
        ("cudaconvolve sigma=50", "sigma: the kernel size would be 301"),
        ("cudaconvolve anchor=3,0", "anchor: 3,0 is outside the 3x3 kernel"),
        (
            "cudaconvolve filter=matched-edge direction=ne size=255",
            "size: the kernel size would be 257",
        ),
        ("cudaconvolve filter=sobel anchor=0,0", "anchor: the sobel filter is always centred"),
        ("cudaconvolve filter=laplacian divisor=0", "divisor: 0 means the sum of the weights"),
        (
            "cudaconvolve filter=sharpen method=separable",
            "method: separable needs a kernel that is",
        ),
        ("cudahisteq low-percentile=60 high-percentile=60", "low-percentile: it must be less than"),
        ("cudaconvolve anchor=1", "anchor: expected two numbers"),
        (
            "cudaconvolve kernel=1,-1 divisor=0",
            "divisor: 0 means the sum of the weights, which is 0",
        ),
        (
            "cudaconvolve kernel=1e9,1",
            "divisor: the sum of the absolute weights is more than 65536",
        ),
        ("cudaconvolve kernel-file=/no/such/file", 'kernel-file: "/no/such/file": No such file'),
        ("cudaconvolve kernel-file=/dev/zero", "not a regular file"),
        ("cudastats histogram-range=5,5", "histogram-range: the numbers must increase"),
        ("cudastats histogram-range=1,2,3", "histogram-range: a range needs two numbers"),
        ("cudastats levels=7", "levels: a list needs at least two numbers"),
        (f"cudastats levels={quote('0,1;0,2')}", "levels: there are 2 lists; NV12 needs one"),
        (
            "cudastats location=/no/such/file",
            'location: cannot write "/no/such/file": No such file',
        ),
        ("cudastats location=/dev/full", 'location: cannot write "/dev/full": No space left'),
    ],
)
def test_a_bad_value_is_an_error(element, message):
    assert message in refusal(f"{element} backend=cpu")


def test_too_many_deep_tiles_are_refused():
    message = refusal("cudahisteq backend=cpu mode=clahe tiles-x=33 tiles-y=32", "GRAY16_LE")
    assert "33x32 tiles are too many at 16 bits, where the limit is 1024" in message


@pytest.mark.parametrize("backend", ["auto", "cuda"])
def test_a_gpu_that_does_not_exist_is_an_error(backend):
    message = refusal(f"cudamedian backend={backend} cuda-device-id=99")
    assert message.startswith("cuda-device-id: GPU 99 is not usable: ")


def test_the_cuda_backend_never_falls_back():
    assert "backend: cuda needs a usable GPU: " in refusal("cudamedian backend=cuda", env=NO_GPU)


def test_auto_falls_back_with_one_warning(tmp_path):
    pipeline = (
        f"videotestsrc num-buffers=1 ! {chain('auto', f'location={tmp_path}/out')} ! fakesink"
    )
    done = launch(pipeline, env=NO_GPU)
    assert (done.stdout + done.stderr).count("Running on the CPU, which is much slower: the ") == 1
    assert read_results(tmp_path / "out")[0]["backend"] == "cpu"


def test_auto_takes_the_gpu_silently(gpu, tmp_path):
    done = launch(f"videotestsrc num-buffers=1 ! cudastats location={tmp_path}/out ! fakesink")
    assert "WARNING" not in done.stdout + done.stderr
    assert read_results(tmp_path / "out")[0]["backend"] == "cuda"


def test_the_cpu_backend_says_why_it_has_no_cuda_memory():
    message = refusal("cudamedian backend=cpu ! 'video/x-raw(memory:CUDAMemory)'")
    assert message.startswith("Downstream requires CUDA memory") and "backend=cpu" in message


def test_the_cpu_backend_says_why_it_takes_no_cuda_memory(gpu):
    message = refusal("cudaupload ! 'video/x-raw(memory:CUDAMemory)' ! cudamedian backend=cpu")
    assert message.startswith("Upstream requires CUDA memory")


def test_a_failed_start_keeps_the_old_results(tmp_path):
    (tmp_path / "out").write_text("old")
    refusal(f"cudastats backend=cpu levels=2,1 location={tmp_path}/out")
    assert (tmp_path / "out").read_text() == "old"


def depth_warnings(element, pictures, backend):
    done = support.feed(f"{element} backend={backend} ! fakesink", "GRAY16_LE", pictures)
    return re.findall(r"WARNING: from element \S+ (bit-depth: .*)", done.stdout + done.stderr)


@pytest.mark.parametrize("element", ["cudamedian", "cudastats", "cudanv12convert range=limited"])
def test_data_in_the_high_bits_gets_one_warning(backend, element):
    black, (twelve,) = (
        frames.flat("GRAY16_LE", 20, 20, [0]),
        frames.noise("GRAY16_LE", 20, 20, high=4096),
    )
    pictures = [black] + [[twelve << 4]] * 250
    (warning,) = depth_warnings(f"{element} bit-depth=12", pictures, backend)
    assert "do not fit in 12 bits" in warning and "high bits" in warning

    twelve[3, :5] = 65535
    assert not depth_warnings(f"{element} bit-depth=12", [[twelve]], backend)
