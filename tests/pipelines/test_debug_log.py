"""What GST_DEBUG=cuda*:5 tells a user. test_traffic.py compares its transfers with CUPTI's."""

import re

import pytest

from support import BUILD, debug_log, launch

SOURCE = "videotestsrc num-buffers=3 ! video/x-raw,format=NV12,width=320,height=240"
FRAME = 320 * 240 * 3 // 2
RANGES = BUILD / "tests/trace/ranges.so"


def lines_of(pipeline, element):
    """Those in the category that has the element's name."""
    done = launch(f"{SOURCE} ! {pipeline}", env={"GST_DEBUG": "cuda*:5"})
    return [text for category, text in debug_log(done) if category == element]


def starting(lines, *starts):
    return [line for line in lines if line.startswith(starts)]


def test_the_backend_and_the_memory_are_named(backend):
    lines = lines_of(f"cudamedian backend={backend} ! fakesink", "cudamedian")
    place, memory = {
        "cpu": ("Running on the CPU: backend=cpu is set", "system memory"),
        "cuda": ("Running on GPU 0", "plain caps"),
    }[backend]
    assert starting(lines, place)
    assert starting(lines, f"Input: NV12 320x240, {memory}")
    assert starting(lines, f"Output: NV12 320x240, {memory}")
    assert "Choosing plain caps for the output: downstream does not ask for CUDA memory" in lines
    assert starting(lines, "Output pool: ")


def test_cuda_memory_is_named(gpu):
    pipeline = "cudamedian ! cudacompare name=c ! 'video/x-raw(memory:CUDAMemory)' ! fakesink"
    lines = lines_of(f"{pipeline} {SOURCE} ! c.reference", "cudacompare")
    assert "Choosing CUDA memory for the output: downstream asks for it" in lines
    assert {"Input: NV12 320x240, CUDA memory", "Output: NV12 320x240, CUDA memory"} <= set(lines)


@pytest.mark.parametrize("method", ["direct", "separable", "fft"])
def test_the_method_is_named_once(backend, method):
    element = f"cudaconvolve backend={backend} size=63 method={method} roi=0,0,64,64"
    lines = lines_of(f"{element} ! fakesink", "cudaconvolve")
    how = ", on the tensor cores" if backend == "cuda" and method != "fft" else ""
    assert starting(lines, "Method") == [f"Method of the convolution: {method}{how}"]


def test_the_cpu_has_no_transfers():
    lines = lines_of(
        "cudaconvolve backend=cpu method=fft ! filesink location=/dev/null", "cudaconvolve"
    )
    assert lines and not starting(lines, "Uploading", "Downloading")


def test_each_transfer_has_its_cause_and_the_elements_on_that_side(gpu):
    pipeline = "cudaconvolve name=it method=fft ! queue name=q ! filesink name=f location=/dev/null"
    lines = starting(lines_of(pipeline, "cudaconvolve"), "Uploading", "Downloading")
    up = "because the CPU wrote the input frame: videotestsrc0 ! capsfilter0 ! it"
    assert lines.count(f"Uploading {FRAME} bytes {up}") == 3
    assert lines.count(f"Downloading {FRAME} bytes because the CPU maps the frame: it ! q ! f") == 3
    assert len(lines) == 7 and re.fullmatch(r"Uploading \d+ bytes for new weights", lines[1])


# NVTX comes with the CUDA toolkit.
if RANGES.exists():

    def test_a_profiler_sees_each_frame_and_each_download(backend):
        pipeline = f"{SOURCE} ! cudamedian name=it backend={backend} ! filesink location=/dev/null"
        printed = launch(pipeline, env={"NVTX_INJECTION64_PATH": str(RANGES)}).stderr
        names = ["it", "cudavision download"] if backend == "cuda" else ["it"]
        assert re.findall(r"range begins: (.*)\nrange ends", printed) == 3 * names
        assert printed.count("range begins") == printed.count("range ends") == 3 * len(names)
