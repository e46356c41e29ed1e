"""A pipeline gives the same bytes on both backends, whatever stock elements are in it."""

import hashlib
import os
import re
import shutil
from subprocess import PIPE, Popen

import pytest

from support import BUILD, ROOT
from tracing import frames_moved

PLAYER = BUILD / "tests/neighbours/play"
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
    # Small, so that its upload does not count as a frame's.
    "STAMP": "timeoverlay font-desc=8px auto-resize=false",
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
    "DECODER ! input-selector ! videocrop left=16 ! cudamedian ! OUT",
    "DECODER ! videocrop left=16 ! input-selector ! cudamedian ! OUT",
    "DECODER ! cudamedian ! compositor name=c sink_1::xpos=99 ! video/x-raw,format=NV12"
    " ! cudahisteq ! OUT PATTERN ! cudahisteq ! c.",
    "DECODER ! STAMP ! cudadraw ! OUT",
    "DECODER ! cudamedian ! STAMP ! queue ! cudadraw ! OUT",
    "DECODER ! videocrop left=16 ! STAMP ! cudadraw ! OUT",
    "DECODER ! STAMP ! videocrop left=16 ! cudadraw ! OUT",
    "DECODER ! STAMP ! cudamedian ! cudadraw ! OUT",
    "DECODER ! STAMP ! tee name=t ! queue ! cudadraw ! OUT t. ! queue ! OTHER",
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
    ("DECODER ! videocrop name=it ! valve ! cudahisteq ! OUT name=at", "left", "16"),
    (
        "DECODED_FIELDS ! deinterlace name=it mode=disabled ! cudahisteq ! OUT name=at",
        "mode",
        "auto",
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
IDLE_ON_THE_GPU = [
    *(f"DECODER ! {stock} ! cudamedian ! fakesink" for stock in IDLE),
    *(f"DECODER ! cudamedian ! {stock} ! cudahisteq ! fakesink" for stock in IDLE),
    *(f"DECODER ! cudastats ! {stock} ! cudahisteq ! fakesink" for stock in IDLE[:2]),
    f"DECODER ! {TEE.format('fakesink', 'fakesink')}",
    f"DECODER ! {TEE.format('fakesink', 'videoconvert ! fakesink')}",
    "DECODEBIN ! videoconvert ! cudamedian ! fakesink",
    f"DECODER ! videoscale ! videoconvert ! cudamedian ! video/x-raw,format=NV12,{SIZE} ! fakesink",
    "DECODED_10_BITS ! videoconvert ! cudamedian ! video/x-raw,format=P010_10LE ! fakesink",
    "DECODED_FIELDS ! videoconvert ! cudamedian ! fakesink",
    "DECODED_FIELDS ! deinterlace mode=disabled ! cudamedian ! fakesink",
    "DECODER ! videocrop ! valve ! cudamedian ! fakesink",
    "DECODER ! cudamedian ! videocrop ! cudaupload ! video/x-raw(memory:CUDAMemory)"
    " ! cudastats ! fakesink",
    f"DECODER ! {TEE.format('fakesink', 'videocrop ! fakesink')}",
    "DECODER ! cudamedian ! videoconvert ! video/x-raw(memory:CUDAMemory) ! fakesink",
    "DECODER ! cudadraw ! fakesink",
    "DECODER ! STAMP ! cudadraw ! fakesink",
    "DECODEBIN ! STAMP ! queue ! cudadraw ! fakesink",
    "DECODED_10_BITS ! STAMP ! cudadraw ! fakesink",
    "DECODER ! cudastats ! cudamedian ! STAMP ! STAMP valignment=bottom ! cudadraw ! fakesink",
    'playbin uri=file://$PWD/bars.mp4 video-sink="cudamedian ! fakesink"',
]
CROPPED_ON_THE_GPU = [
    "DECODER ! videocrop left=16 ! cudamedian ! fakesink",
    "DECODER ! cudamedian ! videocrop left=16 ! cudahisteq ! fakesink",
]


def order(pipeline, backend, folder, *change):
    """The player's line of input. Also puts the clips in the folder."""
    folder.mkdir()
    for clip in "bars", "interlaced", "deep":
        shutil.copy(ROOT / f"tests/data/{clip}.mp4", folder)
    text = re.sub(r"\b[A-Z][A-Z0-9_]+\b", lambda word: WORDS.get(word[0], word[0]), pipeline)
    text = re.sub(r"\bcuda(?!upload|download)\w+", rf"\g<0> backend={backend}", text)
    return "\t".join([str(folder), text.replace("$PWD", str(folder)), *change]) + "\n"


@pytest.fixture(scope="module")
def play(decoder, tmp_path_factory):
    """Returns what the files have received. A player that has crashed is replaced."""
    players = []

    def play(pipeline, backend, *change):
        if not players or players[-1].poll() is not None:
            environment = {**os.environ, "GST_PLUGIN_FEATURE_RANK": "nvh264dec:MAX"}
            players.append(Popen(PLAYER, stdin=PIPE, stdout=PIPE, text=True, env=environment))
        folder = tmp_path_factory.mktemp(backend) / "clips"
        print(order(pipeline, backend, folder, *change), end="", file=players[-1].stdin, flush=True)
        answer = players[-1].stdout.readline() or f"status {players[-1].wait()}"
        assert answer == "ok\n", f"{backend}: {answer}"
        names = ["first", "second"][: 1 + ("OTHER" in pipeline)]
        received = [(folder / name).read_bytes() for name in names]
        shutil.rmtree(folder)
        return [data and (len(data), hashlib.sha1(data).hexdigest()) for data in received]

    yield play
    for player in players:
        player.communicate()


@pytest.mark.parametrize("pipeline", PIPELINES)
def test_both_backends_give_the_same_bytes(play, pipeline):
    want = play(pipeline, "cpu")
    assert all(want) and play(pipeline, "cuda") == want


@pytest.mark.parametrize("pipeline, property, value", CHANGES)
def test_a_stock_element_starts_in_mid_stream(play, pipeline, property, value):
    want = play(pipeline, "cpu", property, value)
    assert all(want) and want != play(pipeline, "cpu")
    assert want == play(pipeline, "cuda", property, value)


@pytest.mark.parametrize(
    "pipelines", [IDLE_ON_THE_GPU, CROPPED_ON_THE_GPU], ids=["idle", "cropped"]
)
def test_frames_stay_on_the_gpu(decoder, trace, pipelines, tmp_path_factory):
    def culprits(suspects):
        folder = tmp_path_factory.mktemp("traced")
        orders = (order(each, "cuda", folder / str(i)) for i, each in enumerate(suspects))
        (folder / "orders").write_text("".join(orders))
        moved = frames_moved(
            trace(["sh", "-c", '"$0" <"$1"', PLAYER, folder / "orders"]), 208 * 160
        )
        assert trace.done.stdout == "ok\n" * len(suspects)
        if moved == (0, 0) or len(suspects) == 1:
            return suspects * (moved != (0, 0))
        half = len(suspects) // 2
        return culprits(suspects[:half]) + culprits(suspects[half:]) or suspects

    assert not culprits(pipelines)
