"""What pipelines ask of the CUDA driver, as NVIDIA's CUPTI sees it from outside the plugin."""

import itertools
import re
from collections import Counter

import pytest

import regions
import support
from support import CLIP, CLIP_FRAMES, CLIP_PIXELS, chain, debug_log, quote
from test_programs import ELEMENTS, element_tests
from tracing import count, frames_moved

GRAY_CHAIN = chain("cuda", sink="video/x-raw,format=GRAY8")
DECODERS = ["parsebin ! nvh264dec", "decodebin"]


def decode(decoder_elements=DECODERS[0]):
    return f"filesrc location={quote(CLIP)} ! {decoder_elements}"


@pytest.mark.parametrize("elements", DECODERS)
def test_no_frame_crosses_between_the_decoder_and_a_fakesink(decoder, trace, elements):
    events = trace(f"{decode(elements)} ! {chain('cuda')} ! fakesink")
    assert frames_moved(events, CLIP_PIXELS) == (0, 0)
    assert count(events, "cuLaunchKernel") >= 6 * CLIP_FRAMES


@pytest.mark.parametrize("elements", DECODERS)
def test_a_filesink_costs_one_download_per_frame(decoder, trace, elements):
    events = trace(f"{decode(elements)} ! {chain('cuda')} ! filesink location=/dev/null")
    assert frames_moved(events, CLIP_PIXELS) == (0, CLIP_FRAMES)


def test_a_tee_into_two_filesinks_still_costs_one(decoder, trace):
    branch = "t. ! queue ! filesink location=/dev/null"
    events = trace(f"{decode()} ! {chain('cuda')} ! tee name=t {branch} {branch}")
    assert frames_moved(events, CLIP_PIXELS) == (0, CLIP_FRAMES)


@pytest.mark.parametrize("before", ["", "cudatensor ! cudaredact areas=0,0,99,99 !"])
def test_a_clock_is_stamped_without_moving_a_frame(decoder, trace, before):
    pipeline = f"{decode()} ! {before} clockoverlay ! cudadraw ! fakesink"
    events = trace(pipeline, {"GST_DEBUG": "cuda*:5"})
    log = [text for _, text in debug_log(trace.done)]
    assert frames_moved(events, CLIP_PIXELS) == (0, 0), log[:60]
    assert any("for new labels or overlays" in text for text in log), log[:60]


def pattern(frames, format="GRAY8", pageable=False):
    caps = f"video/x-raw,format={format},width=320,height=240"
    return f"videotestsrc num-buffers={frames} ! {caps} ! identity drop-allocation={pageable}"


@pytest.mark.parametrize("pageable", [False, True])
def test_a_gray_chain_costs_one_upload_per_frame(trace, pageable):
    events = trace(f"{pattern(20, pageable=pageable)} ! cudastats ! {GRAY_CHAIN} ! fakesink")
    assert frames_moved(events, 320 * 240) == (20, 0)


def test_frames_that_the_interval_skips_are_not_uploaded(trace):
    events = trace(f"{pattern(90)} ! cudastats interval=1000000000 ! filesink location=/dev/null")
    assert frames_moved(events, 320 * 240) == (3, 0)


@pytest.mark.parametrize("format, pageable", [("NV12", False), ("GRAY8", True)])
def test_the_steady_state_allocates_nothing(trace, format, pageable):
    def costs(frames):
        events = trace(
            f"{pattern(frames, format, pageable)} ! {chain('cuda')} ! filesink location=/dev/null"
        )
        assert count(events, "cuCtxSynchronize", "cuDevicePrimaryCtxRetain") == 0
        return count(events, "allocate"), count(events, "cuEventCreate", "cuStreamCreate")

    few = costs(10)
    assert min(few) > 0 and costs(100) == few


def test_labels_with_changing_confidences_upload_and_allocate_nothing(trace):
    def costs(frames):
        found = ([("car", i, 9, 50, 50, i / 100), ("dog", 9, i, 30, 30, 0.5)] for i in range(100))
        draw = f"{regions.add(*found)} ! textoverlay text=Gate ! cudadraw"
        events = trace(f"{pattern(frames, 'NV12')} ! {draw} ! fakesink")
        assert count(events, "cuLaunchKernel") == frames
        return count(events, "upload") - frames, count(events, "allocate")

    few = costs(10)
    assert min(few) > 0 and costs(100) == few


@pytest.mark.parametrize(
    "elements",
    [
        "cudamedian ! cudaconvolve method=fft ! filesink location=/dev/null",
        "cudaconvolve size=33 method=direct ! videoscale ! video/x-raw,width=160"
        " ! cudahisteq ! fakesink",
        "cudanv12convert ! video/x-raw,format=GRAY16_LE ! cudamedian size=9"
        " ! cudastats measure=histogram ! fakesink",
        "cudaftp period=8 ideal-reference=true height-location=h%d.npy ! fakesink",
    ],
)
def test_the_debug_log_has_every_transfer(trace, elements, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pipeline = f"{pattern(5, 'NV12', pageable=True)} ! {elements}"
    events = trace(pipeline, {"GST_DEBUG": "cuda*:5"})
    lines = (
        re.match(r"(Up|Down)loading (\d+) bytes \w", text) for _, text in debug_log(trace.done)
    )
    logged = [(f"{found[1].lower()}load", int(found[2])) for found in lines if found]
    seen = [event for event in events if event[0] in ("upload", "download")]
    assert len(logged) > 5 and Counter(logged) <= Counter(seen)
    # cuFFT uploads tables of its own when it makes a plan.
    unlogged = Counter(seen) - Counter(logged)
    uses_cufft = "fft" in elements or "ftp" in elements
    assert not [event for event, _ in unlogged if event == "download" or not uses_cufft]


if support.gstreamer_version() >= (1, 24):

    def test_filters_do_not_block_the_host(decoder, trace):
        filters = "cudamedian ! cudahisteq ! cudaconvolve ! cudanv12convert"
        alone = trace(f"{decode()} ! 'video/x-raw(memory:CUDAMemory)' ! fakesink")
        filtered = trace(f"{decode()} ! {filters} ! fakesink")
        waits = [count(events, "cuEventSync", "cuStreamSync") for events in (alone, filtered)]
        # Starting and stopping wait a few times. A wait in any filter would add one per frame.
        assert waits[1] - waits[0] < CLIP_FRAMES


@pytest.mark.parametrize("path", element_tests("/cuda/restarts_200_times/"))
def test_restarts_leave_device_memory_flat(trace, path):
    events = trace([ELEMENTS, "-p", path])
    for take, give in (
        ("allocate", "free"),
        ("cuEventCreate", "cuEventDestroy"),
        ("cuStreamCreate", "cuStreamDestroy"),
    ):
        changes = [
            (size or 1) * (1 if event.startswith(take) else -1)
            for event, size in events
            if event.startswith((take, give))
        ]
        # The last tenth would include the end of the process.
        in_use, tenth = list(itertools.accumulate(changes)), len(changes) // 10
        assert tenth >= 40, take
        assert min(in_use[8 * tenth : 9 * tenth]) <= min(in_use[tenth : 2 * tenth]), take
    # cuFFT loads modules for each plan.
    assert count(events, "cuModuleLoadData") == count(events, "cuModuleUnload")
