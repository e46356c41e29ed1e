"""How loops start, hand over and end. test_package.py runs these."""

import gc
import itertools
import os
import threading
import time
import weakref

import numpy as np
import pytest

import cudavision
import regions
from cudavision import PipelineError, batches, frames
from support import gstreamer_version

STALLED = "appsrc is-live=true"


def source(count=-1, format="GRAY8"):
    return (
        f"videotestsrc pattern=ball num-buffers={count}"
        f" ! video/x-raw,format={format},width=64,height=48,framerate=25/1"
    )


def numbers(loop):
    return [frame.timestamp // 40_000_000 for frame in loop]


def recorder(path):
    return f"jpegenc ! qtmux ! filesink location={path}"


def recording(path):
    return numbers(frames(f"filesrc location={path} ! qtdemux ! jpegdec"))


@pytest.fixture(autouse=True)
def no_thread_is_left():
    yield
    assert threading.enumerate() == [threading.main_thread()]


def test_every_frame_comes_in_order_and_outlives_the_loop():
    kept = list(frames(source(50)))
    assert numbers(kept) == list(range(50))
    copies = [np.from_dlpack(frame).copy() for frame in frames(source(50))]
    assert len({copy.tobytes() for copy in copies}) > 40
    assert np.array_equal([np.from_dlpack(frame) for frame in kept], copies)
    assert (kept[0].width, kept[0].height, kept[0].format, kept[0].source) == (64, 48, "GRAY8", 0)
    assert kept[0].results == {} and kept[0].regions == []


def test_then_gets_every_frame_unchanged(tmp_path):
    seen = list(frames(source(20), then=f"filesink location={tmp_path}/out"))
    assert (tmp_path / "out").read_bytes() == b"".join(np.from_dlpack(f).tobytes() for f in seen)
    assert len(seen) == 20


def test_then_negotiates_with_the_description():
    (frame,) = frames(
        "videotestsrc num-buffers=1", then="video/x-raw,format=BGR,width=12 ! fakesink"
    )
    assert (frame.format, frame.width) == ("BGR", 12)


def test_regions_continue_with_their_frame_only(tmp_path):
    list(frames(source(0)))
    from gi.repository import Gst

    Gst.Plugin.load_file(regions.LOAD.split("=")[1])
    found = "addregions regions=car,1,2,3,4"
    # The tee shares each buffer, and its other branch must not get the new regions.
    description = (
        f"{source(6)} ! {found} ! tee name=t ! queue ! addregions location={tmp_path}/beside"
        " ! fakesink async=false t. ! queue"
    )
    for index, frame in enumerate(
        frames(description, f"addregions location={tmp_path}/r ! fakesink")
    ):
        assert frame.regions == [cudavision.Region(1, 2, 3, 4, "car", None)]
        if index % 2:
            frame.add_region(index, 0, 5, 6, "traffic light, red ! x", 0.25)
    with pytest.raises(RuntimeError, match="continued already"):
        frame.add_region(0, 0, 1, 1)

    car = ("car", 1, 2, 3, 4, None)
    want = [[car] + [("traffic light, red ! x", i, 0, 5, 6, 0.25)] * (i % 2) for i in range(6)]
    for kind in ["roi"] + ["object"] * (gstreamer_version() >= (1, 24)):
        assert regions.recorded(tmp_path / "r", kind) == want
        assert regions.recorded(tmp_path / "beside", kind) == [[car]] * 6


def test_boxes_are_rounded_outwards_and_cut():
    (frame,) = frames(source(1))
    for box in [
        (1.5, 2.9, 3, 1.2),
        (np.float32(9.99999), 10, 10.00002, 10),
        (-5, -1e30, 10, 2e30),
        (60, 40, 100, 100),
        (64, 0, 5, 5),
        (5.5, 5.5, 0, 3),
        (5.5, 5.5, 3, -0.2),
    ]:
        frame.add_region(*box)
    boxes = [(1, 2, 4, 3), (10, 10, 10, 10), (0, 0, 5, 48), (60, 40, 4, 8)]
    assert frame.regions == [(*box, "object", None) for box in boxes]
    with pytest.raises(ValueError, match="not finite"):
        frame.add_region(0, float("nan"), 1, 1)
    with pytest.raises(ValueError, match="null character"):
        frame.add_region(0, 0, 1, 1, "a\0b")


def test_thousands_of_regions_keep_their_order():
    (frame,) = frames(source(1))
    boxes = [(i % 60, i // 60 % 40, 1 + i // 2400, 2) for i in range(5000)]
    for box in boxes:
        frame.add_region(*box)
    assert [region[:4] for region in frame.regions] == boxes


@pytest.mark.parametrize("leave", ["break", "raise"])
def test_leaving_early_finishes_the_files_without_the_unfinished_frame(leave, tmp_path):
    description = f"{source(format='I420')} ! tee name=t ! queue ! {recorder(tmp_path / 'all')} t."
    try:
        for index, _ in enumerate(frames(description, recorder(tmp_path / "out"))):
            if index == 7 and leave == "break":
                break
            assert index < 7
    except AssertionError:
        assert leave == "raise"
    assert recording(tmp_path / "out") == list(range(7))
    assert recording(tmp_path / "all")[:8] == list(range(8))


@pytest.mark.parametrize("then, count", [(None, 1), (None, 8), ("fakesink", 1)])
def test_leaving_early_finishes_the_file_of_a_branch(then, count, tmp_path):
    description = f"{source(format='I420')} ! tee name=t ! queue ! {recorder(tmp_path / 'all')} t."
    with frames(f"{description} ! queue", then) as loop:
        assert numbers(itertools.islice(loop, count)) == list(range(count))
    assert recording(tmp_path / "all")[:count] == list(range(count))


@pytest.mark.parametrize("first", [3] + [-1] * 30)  # The latter is a race.
def test_leaving_a_playlist_finishes_the_file(first, tmp_path):
    playlist = f"concat name=c {source(first, 'I420')} ! c. {source(-1, 'I420')} ! c. c."
    with frames(playlist, recorder(tmp_path / "out")) as loop:
        *_, frame = itertools.islice(loop, 3)
        # The start of the second clip comes before the loop is left, or after.
        pads, entry = ("sink", "src"), frame.pipeline.get_by_name("cudavision-entry")
        while first == 3 and len({entry.get_static_pad(p).get_stream_id() for p in pads}) == 1:
            time.sleep(0.001)
    assert recording(tmp_path / "out") == [0, 1]


def test_an_error_of_finishing_is_raised_or_else_logged(caplog):
    arguments = source(format="I420"), "jpegenc ! filesink location=/dev/full buffer-mode=full"
    with pytest.raises(PipelineError, match="No space left"), frames(*arguments) as loop:
        next(loop), next(loop)
    assert not caplog.text
    for frame in frames(*arguments):
        if frame.timestamp:
            break
    assert "No space left" in caplog.text


def test_a_kept_frame_does_not_keep_its_pipeline():
    for frame in frames(source(1)):
        pipeline = weakref.ref(frame.pipeline)
    gc.collect()
    assert pipeline() is None and frame.pipeline is None


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fork_is_refused():
    with frames(source()) as inherited:
        next(inherited)
        if not (child := os.fork()):
            refused = 0
            try:
                for loop in inherited, frames(source()):
                    with pytest.raises(RuntimeError, match="spawn"):
                        next(loop)
                    refused += 1
            finally:
                os._exit(refused)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 2
        assert numbers(itertools.islice(inherited, 5)) == [1, 2, 3, 4, 5]


def test_asarray_is_refused():
    (frame,) = frames(source(1))
    for array in frame, frame.plane(0):
        with pytest.raises(TypeError, match="from_dlpack"):
            np.asarray(array)


def test_a_label_may_be_a_tensor():
    (frame,) = frames(source(1))
    frame.add_region(0, 0, 1, 1, np.array([3]))
    assert frame.regions[0].label == "3"


def test_an_error_of_the_source_leaves_a_finished_file(tmp_path):
    seen = []
    with pytest.raises(PipelineError, match="Failed after iterations"):
        failing = f"{source(format='I420')} ! identity error-after=10"
        seen.extend(frames(failing, recorder(tmp_path / "out")))
    assert len(seen) >= 5 and recording(tmp_path / "out")[:5] == list(range(5))


@pytest.mark.parametrize(
    "description, then, message",
    [
        ("videotestsrc ! cudamedain", None, 'no element "cudamedain"'),
        ("videotestsrc", "nosuchsink", 'no element "nosuchsink"'),
        ("filesrc location=/no/such/file ! decodebin", None, "not found.*/no/such/file"),
        ("videotestsrc ! cudamedian name=it backend=cpu size=4", None, "it: .*4 is even"),
        ("videotestsrc", "cudamedian backend=cpu size=4 ! fakesink", "4 is even"),
        ("videotestsrc", "filesink location=/no/such/file", "/no/such/file"),
        ("videotestsrc", "filesink location=/dev/full buffer-mode=unbuffered", "No space left"),
        ("videotestsrc", "identity name=it", "Nothing follows it: `then`.* a sink"),
    ],
)
def test_errors_are_exceptions(description, then, message):
    with pytest.raises(PipelineError, match=message):
        for _ in frames(description, then):
            pass


def test_bad_arguments():
    with pytest.raises(PipelineError, match="GPU 99 is not usable"):
        next(frames(source(), device=99))
    with pytest.raises(TypeError, match="list of descriptions"):
        batches(source())
    with pytest.raises(ValueError, match="timeout"):
        batches([source()], timeout=-1)
    with pytest.raises(ValueError, match="2 entries for 1"):
        batches([source()], then=[None, None])
    assert list(batches([])) == []


@pytest.mark.parametrize("then", [None, "fakesink"])
def test_the_loop_may_seek(then):
    seen = []
    for frame in frames(source(), then):
        from gi.repository import Gst

        seen += numbers([frame])
        if len(seen) == 2:
            assert frame.pipeline.seek_simple(Gst.Format.TIME, Gst.SeekFlags.FLUSH, 4 * Gst.SECOND)
        if len(seen) == 4:
            break
    assert seen == [0, 1, 100, 101]


@pytest.mark.parametrize("then", [None, "fakesink"])
def test_a_seek_from_the_last_frame_repeats_a_clip(then, tmp_path):
    list(frames(source(5, "I420"), recorder(tmp_path / "clip")))
    from gi.repository import Gst

    seen = []
    for frame in frames(f"filesrc location={tmp_path}/clip ! qtdemux ! jpegdec", then):
        seen += numbers([frame])
        if seen[-1] == 4 and len(seen) < 100:
            assert frame.pipeline.seek_simple(Gst.Format.TIME, Gst.SeekFlags.FLUSH, 0)
    assert seen == list(range(5)) * 20


@pytest.mark.parametrize("then", [None, ["fakesink sync=false"] * 2])
def test_a_camera_with_a_backlog_waits_for_no_other(then):
    camera = source(10).replace("pattern", "is-live=true pattern")
    with batches([camera, STALLED], timeout=float("inf"), then=then) as loop:
        assert numbers(frame for (frame,) in itertools.islice(loop, 10)) == list(range(10))


def test_batches_are_full_until_a_source_ends():
    loop = batches([source(3), source(6), source(0), source(5)], timeout=float("inf"))
    seen = [[frame.source for frame in batch] for batch in loop]
    assert seen == [[0, 1, 3]] * 3 + [[1, 3]] * 2 + [[1]]


def test_a_stalled_camera_costs_one_timeout():
    """Waiting for it in every batch would take longer than the test may."""
    loop = batches([STALLED, source(1000), source(1000)], timeout=1)
    seen = list(itertools.islice(itertools.chain.from_iterable(loop), 2000))
    loop.close()
    for index in 1, 2:
        assert numbers(frame for frame in seen if frame.source == index) == list(range(1000))


def test_each_source_continues_in_its_own_then(tmp_path):
    then = [recorder(tmp_path / "0"), None, recorder(tmp_path / "2")]
    list(batches([source(count, "I420") for count in (4, 9, 6)], then=then))
    assert [recording(tmp_path / name) for name in "02"] == [list(range(4)), list(range(6))]


def test_an_error_names_its_source():
    with pytest.raises(PipelineError, match="Failed after iterations") as raised:
        for _ in batches([source(), f"{source()} ! identity error-after=3", STALLED]):
            pass
    assert raised.value.source == 1
