"""A pipeline gives the same bytes on both backends, whatever stock elements are in it."""

import re
import shlex
import shutil

import pytest

import support
from support import BUILD, ROOT
from tracing import frames_moved

# 328 is no multiple of the GPU's pitch, and needs no padding in system memory.
SIZE = "width=328,height=240"
PATTERN = "videotestsrc num-buffers=30 horizontal-speed=3 ! video/x-raw,format=NV12,framerate=30/1"
WORDS = {
    "PATTERN": f"{PATTERN},{SIZE}",
    "FIELDS": f"{PATTERN},{SIZE},interlace-mode=interleaved",
    "DECODER": "filesrc location=bars.mp4 ! parsebin ! nvh264dec",
    "DECODEBIN": "filesrc location=bars.mp4 ! decodebin",
    "DECODED_FIELDS": "filesrc location=interlaced.mp4 ! parsebin ! nvh264dec",
    "DECODEBIN_FIELDS": "filesrc location=interlaced.mp4 ! decodebin",
    "DECODED_10_BITS": "filesrc location=deep.mp4 ! parsebin ! nvh265dec",
    "OUT": "filesink location=first",
    "OTHER": "filesink location=second async=false",
}

AT_WORK = [
    "videocrop left=16",
    "videocrop left=3 right=5 top=7 bottom=1",
    "aspectratiocrop aspect-ratio=1/1",
    "videoscale ! video/x-raw,width=160,height=120",
    "videoconvert ! video/x-raw,format=BGRx",
    "deinterlace mode=interlaced",
    "videoflip video-direction=90r",
    "videobalance saturation=0.5",
    "videorate ! video/x-raw(ANY),framerate=10/1",
    "compositor background=black ! video/x-raw,format=NV12",
]
IDLE = [
    "videocrop",
    "videoscale",
    "videoconvert",
    "deinterlace",
    "videobalance",
    "videorate",
    "queue",
    "tee",
    "input-selector",
    "output-selector pad-negotiation-mode=active",
    "videoconvert ! deinterlace ! videobalance ! videoscale ! queue",
]
TEE = "tee name=t ! queue ! cudastats ! {} t. ! queue ! {}"
PLACES = {
    "before": "DECODER ! {} ! cudahisteq ! OUT",
    "between": "PATTERN ! cudamedian ! {} ! cudahisteq ! OUT",
    "after": "DECODER ! cudastats ! {} ! OUT",
    "beside": f"PATTERN ! cudamedian ! {TEE.format('OUT', '{} ! OTHER')}",
    "beside the decoder": f"DECODER ! {TEE.format('OUT', '{} ! OTHER')}",
}

PIPELINES = [
    *(place.format(stock) for place in PLACES.values() for stock in AT_WORK),
    *(place.format(" ! ".join(IDLE[:-2])) for place in PLACES.values()),
    "FIELDS ! cudamedian ! deinterlace ! cudahisteq ! OUT",
    "FIELDS ! cudaupload ! deinterlace ! cudahisteq ! OUT",
    "DECODED_FIELDS ! deinterlace ! cudahisteq ! OUT",
    "DECODED_FIELDS ! queue ! deinterlace ! video/x-raw(ANY),interlace-mode=progressive"
    " ! cudastats ! OUT",
    "DECODED_FIELDS ! cudastats ! deinterlace ! cudanv12convert ! OUT",
    "DECODED_FIELDS ! cudanv12convert ! OUT",
    "DECODEBIN_FIELDS ! deinterlace ! cudahisteq ! OUT",
    "DECODEBIN ! videocrop left=16 ! cudahisteq ! OUT",
    "DECODER ! videocrop left=16 ! cudastats ! OUT",
    "DECODER ! videocrop left=16 ! cudastats ! cudamedian ! OUT",
    "DECODER ! videocrop left=16 ! queue ! videocrop top=9 bottom=7 ! cudanv12convert ! OUT",
    "DECODER ! videocrop left=16 ! videobalance hue=0.2 ! cudamedian ! OUT",
    f"DECODER ! videocrop left=16 ! {TEE.format('OUT', 'cudamedian ! OTHER')}",
    f"DECODER ! videocrop left=16 ! {TEE.format('OUT', 'fakesink')}",
    f"DECODER ! {TEE.format('OUT', 'OTHER')}",
    f"DECODER ! {TEE.format('OUT', 'cudadownload ! OTHER')}",
    "DECODER ! videocrop left=16 ! cudacompare name=c output=difference ! OUT"
    " DECODER ! videocrop right=16 ! c.",
    "DECODER ! videoscale ! cudamedian ! video/x-raw,width=160,height=120 ! OUT",
    "DECODER ! videoconvert ! cudamedian ! video/x-raw,format=RGBA ! OUT",
    "DECODED_10_BITS ! videoconvert ! cudamedian ! video/x-raw,format=NV12 ! OUT",
    "DECODER ! videocrop left=16 ! concat name=c ! cudamedian ! OUT DECODER ! videocrop top=8 ! c.",
    "DECODER ! input-selector name=s ! videocrop left=16 ! cudamedian ! OUT",
    "DECODER ! cudamedian ! compositor name=c sink_1::xpos=99 ! video/x-raw,format=NV12"
    " ! cudahisteq ! OUT PATTERN ! cudahisteq ! c.",
    "PATTERN ! cudaupload ! videocrop left=16 ! cudahisteq ! OUT",
    "PATTERN ! videoconvert ! video/x-raw,format=YUY2 ! cudaupload ! videocrop left=3 right=5"
    " ! cudanv12convert ! OUT",
    *(
        f"playbin uri=file://$PWD/{clip}.mp4 {ours}"
        for clip in ("bars", "interlaced")
        for ours in (
            'video-sink="cudamedian ! video/x-raw,format=NV12 ! OUT"',
            'video-sink="videocrop left=16 ! cudamedian ! OUT"',
            'video-filter="cudamedian" video-sink="OUT"',
        )
    ),
]

STARTING = [
    ("videocrop name=it", "left", "16"),
    ("videocrop name=it left=16", "left", "0"),
    ("videoflip name=it", "video-direction", "180"),
    ("videobalance name=it", "saturation", "0"),
    ("deinterlace name=it", "mode", "interlaced"),
    ("videoscale ! capsfilter name=it", "caps", "video/x-raw,width=160,height=120"),
    ("videoconvert ! capsfilter name=it", "caps", "video/x-raw,format=BGRx"),
]
CHANGES = [
    *(
        (f"{source} ! {stock} ! cudahisteq ! OUT name=at", property, value)
        for source in ("DECODER", "PATTERN ! cudamedian")
        for stock, property, value in STARTING
    ),
    *(
        (
            f"{source} ! {TEE.format('OUT', f'{stock} ! cudahisteq ! OTHER name=at')}",
            property,
            value,
        )
        for source in ("DECODER", "PATTERN ! cudamedian")
        for stock, property, value in (STARTING[0], STARTING[3])
    ),
    *(
        (f"PATTERN ! cudamedian ! queue ! {stock} ! cudahisteq ! OUT name=at", property, value)
        for stock, property, value in STARTING[4:]
    ),
    (
        "DECODER ! videoscale ! cudahisteq ! capsfilter name=it ! OUT name=at",
        "caps",
        "video/x-raw,width=160,height=120",
    ),
    (
        "DECODER ! identity name=at ! output-selector name=it"
        " it.src_0 ! cudamedian ! OUT it.src_1 ! videocrop left=16 ! OTHER",
        "active-pad",
        "src_1",
    ),
]

# None of these moves a frame between the host and the GPU.
ON_THE_GPU = [
    *(f"DECODER ! {stock} ! cudamedian ! fakesink" for stock in IDLE),
    *(f"DECODER ! cudamedian ! {stock} ! cudahisteq ! fakesink" for stock in IDLE),
    *(f"DECODER ! cudastats ! {stock} ! cudahisteq ! fakesink" for stock in IDLE[:2]),
    f"DECODER ! {TEE.format('fakesink', 'fakesink')}",
    f"DECODER ! {TEE.format('fakesink', 'videoconvert ! fakesink')}",
    "DECODEBIN ! videoconvert ! cudamedian ! fakesink",
    f"DECODER ! videoscale ! videoconvert ! cudamedian ! video/x-raw,format=NV12,{SIZE} ! fakesink",
    "DECODED_10_BITS ! videoconvert ! cudamedian ! video/x-raw,format=P010_10LE ! fakesink",
    "DECODED_FIELDS ! videoconvert ! cudamedian ! fakesink",
    "DECODER ! cudamedian ! videoconvert ! video/x-raw(memory:CUDAMemory) ! fakesink",
    'playbin uri=file://$PWD/bars.mp4 video-sink="cudamedian ! fakesink"',
    "DECODER ! videocrop left=16 ! cudamedian ! fakesink",
    "DECODER ! cudamedian ! videocrop left=16 ! cudahisteq ! fakesink",
]


def spell_out(pipeline, backend, folder):
    """Also puts the clips in the folder, where the pipeline is to run."""
    folder.mkdir()
    for clip in "bars", "interlaced", "deep":
        shutil.copy(ROOT / f"tests/data/{clip}.mp4", folder)
    text = re.sub(r"\b[A-Z][A-Z0-9_]+\b", lambda word: WORDS.get(word[0], word[0]), pipeline)
    text = re.sub(r"\bcuda(?!upload|download)\w+", rf"\g<0> backend={backend}", text)
    return text.replace("$PWD", str(folder))


def play(pipeline, backend, folder, *change):
    """What the files have received."""
    text = spell_out(pipeline, backend, folder)
    support.run(
        [BUILD / "tests/neighbours/change", text, *change]
        if change
        else ["gst-launch-1.0", "--no-fault", *shlex.split(text)],
        cwd=folder,
        env={"GST_PLUGIN_FEATURE_RANK": "nvh264dec:MAX"},
        timeout=60,
    )
    names = ["first", "second"][: 1 + ("OTHER" in pipeline)]
    return [(folder / name).read_bytes() for name in names]


def expect_same(got, want):
    assert all(want) and list(map(len, got)) == list(map(len, want))
    assert [a == b for a, b in zip(got, want)] == [True] * len(want)


@pytest.mark.parametrize("pipeline", PIPELINES)
def test_both_backends_give_the_same_bytes(decoder, pipeline, tmp_path):
    want = play(pipeline, "cpu", tmp_path / "cpu")
    expect_same(play(pipeline, "cuda", tmp_path / "cuda"), want)


@pytest.mark.parametrize("pipeline, property, value", CHANGES)
def test_a_stock_element_starts_in_mid_stream(decoder, pipeline, property, value, tmp_path):
    want = play(pipeline, "cpu", tmp_path / "cpu", property, value)
    changed = want != play(pipeline, "cpu", tmp_path / "unchanged")
    assert changed
    expect_same(play(pipeline, "cuda", tmp_path / "cuda", property, value), want)


@pytest.mark.parametrize("pipeline", ON_THE_GPU)
def test_frames_stay_on_the_gpu(decoder, trace, pipeline, tmp_path, monkeypatch):
    text = spell_out(pipeline, "cuda", tmp_path / "clips")
    monkeypatch.chdir(tmp_path / "clips")
    assert frames_moved(trace(text), 208 * 160) == (0, 0)
