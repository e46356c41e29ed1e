"""The main chain in real pipelines, beside GStreamer's own CUDA elements."""

import hashlib
import os
import re
import subprocess

import numpy as np
import pytest

import frames
import support
from support import CLIP, chain, launch, quote, read_results

PATTERN = "videotestsrc num-buffers=5 ! video/x-raw,format=NV12,width=322,height=242"
CUDA = "'video/x-raw(memory:CUDAMemory)'"


def digest(pipeline, **options):
    """Of all that the pipeline outputs, which for a real clip is too much to keep."""
    command = support.launch_command(f"-q {pipeline} ! fdsink sync=false")
    environment = {**os.environ, **support.sanitizer_environment(), **options}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        total, size = hashlib.sha1(), 0
        while data := process.stdout.read(1 << 20):
            total.update(data)
            size += len(data)
    assert process.returncode == 0 and size > 0
    return size, total.hexdigest()


def test_decoded_clips_agree_with_the_cpu(decoder, video, tmp_path):
    def run_chain(decode, backend):
        stats = f"location={tmp_path}/stats.jsonl measure=basic+histogram"
        source = f"filesrc location={quote(video)} ! {decode}"
        output = digest(
            f"{source} ! {chain(backend, stats)}", GST_PLUGIN_FEATURE_RANK="nvh264dec:MAX"
        )
        results = read_results(tmp_path / "stats.jsonl")
        assert {result.pop("backend") for result in results} == {backend}
        return output, results

    want = run_chain("parsebin ! nvh264dec", "cpu")
    assert run_chain("parsebin ! nvh264dec", "cuda") == want
    assert run_chain("decodebin", "cuda") == want


def test_10_bit_hevc_keeps_its_depth(decoder, deep_video, tmp_path):
    def filters(backend):
        elements = "cudamedian @ ! cudahisteq @ mode=clahe ! cudaconvolve @ filter=sharpen"
        return elements.replace("@", f"backend={backend}")

    source = f"filesrc location={quote(deep_video)} ! parsebin ! nvh265dec"
    for backend in "cuda", "cpu":
        sink = f"video/x-raw,format=P010_10LE ! filesink location={tmp_path}/{backend}"
        shown = launch(f"-v {source} ! {filters(backend)} ! {sink}").stdout
        assert ("memory:CUDAMemory" in shown) == (backend == "cuda")
    got, want = (np.fromfile(tmp_path / backend, "<u2") for backend in ("cuda", "cpu"))
    assert np.array_equal(got, want) and not (got % 64).any()
    assert len(np.unique(got)) > 512


@pytest.mark.parametrize(
    "name, depth",
    [("yuv420p12le", 12), ("yuv444p", 8), ("yuv444p10le", 10), ("yuv444p12le", 12)]
    # Before 1.24 the decoder calls these YUV.
    + [("gbrp", 8), ("gbrp10le", 10)] * (support.gstreamer_version() >= (1, 24)),
)
def test_the_decoders_rare_formats_keep_their_depth(decoder, name, depth, tmp_path):
    source = (
        f"filesrc location={quote(CLIP.with_name(f'lossless-{name}.mp4'))} ! parsebin ! nvh265dec"
    )
    stats = f"cudastats location={tmp_path}/stats"
    shown = launch(f"-v {source} ! cudamedian ! {stats} ! fakesink").stdout
    (result,) = read_results(tmp_path / "stats")
    assert "cudamedian0.GstPad:sink: caps = video/x-raw(memory:CUDAMemory)" in shown

    # The decoder puts the bits at the top of 16, except in P012_LE.
    scale = 1 if depth == 8 or "P012_LE" in shown else 1 << 16 - depth
    for channel, first in zip("rgb" if "gbr" in name else "yuv", (0, 20, 41)):
        last_step = 4 if first and "420" in name else 9
        got = result[f"{channel}-min"], result[f"{channel}-max"]
        assert got == (first * scale, (first + 16 * last_step) * scale)
    assert digest(f"{source} ! {chain('cuda')}") == digest(f"{source} ! {chain('cpu')}")


def test_the_chain_equals_its_elements_one_by_one(backend):
    picture = frames.noise("NV12", 75, 99)
    got = support.process(
        chain(backend, sink="cudanv12convert"), "NV12", picture, out="BGR", backend=backend
    )
    for element in "cudamedian", "cudahisteq mode=clahe", "cudaconvolve filter=sharpen":
        picture = support.process(element, "NV12", picture)
    frames.assert_within(got, support.process("cudanv12convert", "NV12", picture, out="BGR"), 0)


def test_the_padding_of_rows_is_zero(backend, tmp_path):
    source = "videotestsrc num-buffers=3 ! video/x-raw,format=NV12,width=101,height=20"
    convert = f"cudanv12convert backend={backend} ! video/x-raw,format=BGR"
    # glibc then fills new memory with a pattern.
    launch(
        f"{source} ! {convert} ! filesink location={tmp_path}/out", env={"MALLOC_PERTURB_": "85"}
    )
    rows = np.fromfile(tmp_path / "out", "u1").reshape(3 * 20, 304)
    assert rows[:, :303].any() and not rows[:, 303:].any()


def test_queues_between_the_elements_change_nothing(backend):
    source = PATTERN.replace("=5", "=60 pattern=ball")
    queued = chain(backend).replace(" ! cuda", " ! queue ! cuda")
    assert digest(f"{source} ! queue ! {queued}") == digest(f"{source} ! {chain('cpu')}")


def test_a_tee_keeps_its_plain_branch_unchanged(backend, tmp_path):
    launch(
        f"{PATTERN} ! cudamedian backend={backend} ! tee name=t"
        f" t. ! queue ! cudahisteq backend={backend} ! filesink location={tmp_path}/filtered"
        f" t. ! queue ! filesink location={tmp_path}/plain"
    )
    for name, elements in ("plain", ""), ("filtered", "! cudahisteq backend=cpu"):
        launch(f"{PATTERN} ! cudamedian backend=cpu {elements} ! filesink location={tmp_path}/want")
        got, want = (
            frames.unpack("NV12", 242, 322, (tmp_path / f).read_bytes()) for f in (name, "want")
        )
        frames.assert_within(sum(got, []), sum(want, []), 0)


@pytest.mark.parametrize(
    "downstream, cuda_memory",
    [
        ("fakesink", False),
        ("queue ! videoconvert ! fakesink", False),
        (f"{CUDA} ! fakesink", True),
        ("queue ! cudastats ! fakesink", True),
    ],
)
def test_output_is_cuda_memory_only_if_downstream_names_it(gpu, downstream, cuda_memory):
    shown = launch(f"-v {PATTERN} ! cudamedian name=it backend=cuda ! {downstream}").stdout
    (caps,) = (line for line in shown.splitlines() if "it.GstPad:src: caps" in line)
    assert ("CUDAMemory" in caps) == cuda_memory


@pytest.mark.parametrize("format", ["NV12", "I420", "GRAY8", "RGBA"])
def test_an_encoders_caps_get_nv12_in_cuda_memory(gpu, format):
    formats = "format={NV12,Y444,RGBA,BGRx}"
    encoder = f"'video/x-raw(memory:CUDAMemory),{formats};video/x-raw,{formats}'"
    source = PATTERN.replace("NV12", format)
    shown = launch(
        f"-v {source} ! cudanv12convert name=it ! {encoder} ! cudastats ! fakesink"
    ).stdout
    caps = [line for line in shown.splitlines() if "it.GstPad:src: caps" in line][-1]
    assert "CUDAMemory" in caps and "format=(string)NV12" in caps


@pytest.mark.parametrize("format", ["NV12", "RGBA"])
def test_cudaupload_feeds_us_and_we_feed_cudadownload(gpu, format):
    source = (
        "videotestsrc num-buffers=5 pattern=ball ! video/x-raw,format=NV12,width=324,height=242"
    )
    plain = f"video/x-raw,format={format}"
    download = f"'video/x-raw(memory:CUDAMemory),format={format}' ! cudadownload ! {plain}"
    got = digest(f"{source} ! cudaupload ! {CUDA} ! {chain('cuda', sink=download)}")
    assert got == digest(f"{source} ! {chain('cpu', sink=plain)}")


# Before 1.28, GStreamer has no cudaconvert that loads with CUDA 13.
if support.gstreamer_version() >= (1, 28):

    def test_we_feed_cudaconvert(decoder):
        source = f"filesrc location={quote(CLIP)} ! parsebin ! nvh264dec"
        ours = "'video/x-raw(memory:CUDAMemory),format=RGBA'"
        theirs = f"{ours} ! cudaconvert ! cudadownload ! video/x-raw,format=BGRA"
        got = digest(f"{source} ! {chain('cuda', sink=theirs)}")
        assert got == digest(f"{source} ! {chain('cpu', sink='video/x-raw,format=BGRA')}")


@pytest.mark.parametrize(
    "source, chosen",
    [
        ("", "(BGRA|RGBA)"),  # GStreamer's versions differ.
        ("! video/x-raw,format=AYUV ! compositor ! queue", "(BGRA|RGBA)"),
        ("! video/x-raw,format=RGBA64_LE ! compositor", "RGBA64_LE"),
        ("! video/x-raw,format=AYUV ! compositor ! video/x-raw,format=RGBA64_LE", "RGBA64_LE"),
        ("! video/x-raw,format=RGB16 ! videoconvert", "RGBP"),
        ("! video/x-raw,format=v210 ! videoconvert", "I422_10LE"),
        ("! video/x-raw,format=RGBA64_BE ! videoconvert", "RGBA64_LE"),
    ],
)
def test_only_deep_input_gets_a_rare_format(source, chosen):
    # In 1.28, -v sometimes omits the caps after a queue.
    pipeline = f"videotestsrc num-buffers=1 {source} ! cudastats ! fakesink"
    log = launch(pipeline, env={"GST_DEBUG": "cudastats:4"}).stderr
    formats = re.findall(r"Input: (\w+)", log)
    assert re.fullmatch(chosen, formats[-1])


@pytest.mark.parametrize(
    "format, allowed, chosen",
    [
        ("NV12", "", "RGB"),
        ("BGR", "", "BGR"),
        ("RGBA", "RGB,BGRA", "BGRA"),
        ("I420", "GRAY8,NV12", "NV12"),
        ("GRAY16_LE", "RGB,GRAY8", "GRAY8"),
        ("P010_10LE", "GRAY8,GRAY16_LE", "GRAY16_LE"),
        ("GBR", "", "RGB"),
        ("RGBA64_LE", "", "RGBA"),
        ("NV12", "NV12,Y444,RGBA", "NV12"),
        ("RGBA", "Y444,NV12,RGBA,BGRx", "NV12"),
        ("GRAY8", "NV12,RGBA", "NV12"),
        ("GRAY8", "NV12,GRAY8", "GRAY8"),
        ("NV12", "RGBA,NV12", "RGBA"),
        ("NV12", "NV12,BGR", "BGR"),
    ],
)
def test_conversion_picks_the_format_that_loses_least(format, allowed, chosen):
    caps = f"video/x-raw,format={{{allowed}}} !" if allowed else ""
    source = f"videotestsrc num-buffers=1 ! video/x-raw,format={format}"
    shown = launch(f"-v {source} ! cudanv12convert backend=cpu ! {caps} fakesink").stdout
    (line,) = (line for line in shown.splitlines() if "fakesink0.GstPad:sink: caps" in line)
    assert f"format=(string){chosen}," in line + ","
