import cv2
import numpy as np
import pytest
from scipy.interpolate import BSpline

import frames
import regions
from measuring import texture
from support import debug_log, process, process_all, process_each, quote, refusal
from tracing import count

SHAPE = (75, 99)
METHODS = ["pixelate", "blur", "fill"]


def hide(boxes, properties="", **options):
    detector = regions.add([("face", *box) for box in boxes], **options)
    return f"{detector} ! cudaredact margin=0 {properties}"


def spline(pixels, size, blocks):
    """The weight of each block for each pixel. The blocks on the edges repeat."""
    at = np.minimum((pixels + 0.5) / size, blocks)
    basis = BSpline(np.arange(-2, blocks + 3), np.eye(blocks + 2), 2)(at)
    return basis @ np.eye(blocks)[np.clip(np.arange(-1, blocks + 1), 0, blocks - 1)]


def hidden(plane, box, size, step, blur):
    """The samples of a box, and what becomes of them."""
    size = size or max(8, max(box[2:]) // 8)
    where, members, weights = [], [], []
    for start, side, each in zip(box[1::-1], box[:1:-1], step[::-1]):
        where.append(slice(start // each, -(-(start + side) // each)))
        pixels = np.maximum(np.arange(where[-1].start, where[-1].stop) * each - start, 0)
        blocks = max(side // size, 1)
        members.append(np.eye(blocks)[np.minimum(pixels // size, blocks - 1)])
        weights.append(spline(pixels, size, blocks) if blur else members[-1])
    counts = np.outer(members[0].sum(0), members[1].sum(0))
    means = np.floor(members[0].T @ plane[tuple(where)] @ members[1] / counts + 0.5)
    return tuple(where), weights[0] @ means @ weights[1].T


def expected(format, picture, boxes, size=0, blur=False):
    """For boxes in the order in which they cover each other, the uppermost last."""
    want = [plane.astype(float) for plane in picture]
    for c, plane in enumerate(picture[:3]):
        step = [1 << halved if c else 1 for halved in frames.FORMATS[format].halved]
        for box in boxes:
            where, values = hidden(plane, box, size, step, blur)
            want[c][where] = values
    return want


def changed(element, shape=SHAPE, **options):
    (plane,) = process(f"{element} method=fill fill=255", "GRAY8", black(shape), **options)
    return plane > 0


def black(shape=SHAPE):
    return frames.flat("GRAY8", *shape, [0])


def mask_of(*boxes, shape=SHAPE):
    mask = np.zeros(shape, bool)
    for x, y, width, height in boxes:
        mask[y : y + height, x : x + width] = True
    return mask


@pytest.mark.parametrize("format", frames.COMMON_FORMATS)
def test_blocks_equal_numpy_and_the_blur_scipy(format):
    picture = frames.noise(format, *SHAPE)
    boxes = [(3, 5, 90, 37), (0, 47, 21, 28), (94, 70, 5, 5), (40, 50, 1, 1)]
    cases = [(size, method) for size in (0, 2, 7, 16384) for method in METHODS[:2]]
    elements = [hide(boxes, f"size={size} method={method}") for size, method in cases]
    for (size, method), got in zip(cases, process_each(elements, format, picture)):
        want = expected(format, picture, boxes, size, method == "blur")
        # Rounding, and float32 at 16 bits.
        frames.assert_within(got, want, 0.5 + frames.full_scale(format) / 2e5 * (method == "blur"))


def test_pixelation_is_opencvs_reduction_and_enlargement():
    picture = [texture(*SHAPE)]
    (got,) = process(hide([(7, 9, 81, 45)], "size=9"), "GRAY8", picture)
    small = cv2.resize(picture[0][9:54, 7:88], (9, 5), interpolation=cv2.INTER_AREA)
    assert (got[9:54, 7:88] == small.repeat(9, 0).repeat(9, 1)).all()


@pytest.mark.parametrize(
    "format, tags, values",
    [
        ("NV12", "colorimetry=bt709", (63, 102, 240)),
        ("P010_10LE", "colorimetry=bt601", (326, 361, 960)),
        ("BGRA", "", (255, 0, 0)),
        ("GBR_10LE", "", (1023, 0, 0)),
        ("RGBA64_LE", "", (65535, 0, 0)),
    ],
)
def test_the_fill_is_in_the_streams_colours(format, tags, values, backend):
    picture = frames.noise(format, *SHAPE)
    element = hide([(3, 5, 20, 11)], "method=fill fill=255,0,0")
    want = [plane.copy() for plane in picture]
    for plane, value in zip(want, values):
        plane[np.s_[5:16, 3:23] if plane.shape == SHAPE else np.s_[2:8, 1:12]] = value
    frames.assert_within(process(element, format, picture, tags, backend=backend), want, 0)


def test_no_detail_within_a_block_is_left(backend):
    """Shuffling the pixels of each block, the wide ones at the ends too, changes nothing."""
    (plane,) = frames.noise("GRAY8", *SHAPE)
    shuffled, random = plane.copy(), np.random.default_rng(1)
    for rows in np.split(shuffled[5:38, 3:44], [8, 16, 24]):
        for block in np.split(rows, [8, 16, 24, 32], axis=1):
            block[:] = random.permutation(block.ravel()).reshape(block.shape)
    assert (plane != shuffled).sum() > 1000
    for method in METHODS[:2]:
        element = hide([(3, 5, 41, 33)], f"method={method}")
        first, second = process_all(element, "GRAY8", [[plane], [shuffled]], backend=backend)
        frames.assert_within(first, second, 0)


def test_the_larger_blocks_win_in_any_order(backend):
    picture = frames.noise("NV12", *SHAPE)
    boxes = [(30, 30, 1, 1), (50, 41, 40, 30), (1, 1, 88, 50)]
    orders = [boxes, boxes[::-1], boxes + boxes]
    for got in process_each(list(map(hide, orders)), "NV12", picture, backend=backend):
        frames.assert_within(got, expected("NV12", picture, boxes), 0)


@pytest.mark.parametrize("format, shape", [("NV12", (150, 200)), ("GRAY16_LE", (40, 16384))])
def test_many_large_boxes_give_the_same_blocks(format, shape, backend):
    """Their means come from a table of sums, which bright samples would overflow."""
    picture = frames.noise(format, *shape, low=frames.full_scale(format) * 3 // 4)
    boxes = [(i, i // 2, shape[1] - 30, shape[0] - 15) for i in range(29, -1, -1)]
    cases = [(shape[1] // 9, "pixelate"), (shape[1] // 9, "blur"), (16384, "pixelate")]
    elements = [hide(boxes, f"size={size} method={method}") for size, method in cases]
    for (size, method), got in zip(cases, process_each(elements, format, picture, backend=backend)):
        want = expected(format, picture, boxes, size, method == "blur")
        frames.assert_within(got, want, 0.5 + frames.full_scale(format) / 2e5 * (method == "blur"))


def test_5000_boxes_are_all_covered(backend, tmp_path):
    shape = (300, 500)
    boxes = [(i % 100 * 5, i // 100 * 6, 1 + i % 4, 1 + i % 5) for i in range(5000)]
    got = changed(hide(boxes, kind="roi", file=tmp_path / "boxes"), shape, backend=backend)
    assert (got == mask_of(*boxes, shape=shape)).all()


@pytest.mark.parametrize(
    "properties, boxes",
    [
        ("", [(17, 8, 36, 15), (0, 59, 14, 12)]),
        ("margin=0.5 regions=" + quote("bus, traffic light"), [(5, 4, 60, 23)]),
        ("margin=0 roi=25,0,74,15", [(25, 10, 25, 5)]),
        ("regions=" + quote("") + " areas=1,2,3,4", [(1, 2, 3, 4)]),
        ("regions=face areas=" + quote("60.9,2.5,0.2,4"), [(60, 2, 2, 5), (0, 59, 14, 12)]),
        ("regions=none areas=" + quote("-5,70,9,1e9; 200,0,5,5"), [(0, 70, 4, 5)]),
        (
            "regions=none areas=" + quote("[(10, 10), (20, 10), (20, 15.6), (10, 15.6)]"),
            [(10, 10, 11, 7)],
        ),
        ("regions=none roi=5,5,9,9 areas=-1e9,-1e9,1e9,-1e9,0,1e9", [(5, 5, 9, 9)]),
    ],
)
def test_what_is_covered(properties, boxes):
    detector = regions.add([("traffic light", 20, 10, 30, 11), ("face", -8, 60, 20, 10)])
    assert (changed(f"{detector} ! cudaredact {properties}") == mask_of(*boxes)).all()


def test_a_polygon_covers_opencvs_and_at_most_a_pixel_more(backend):
    corners = np.array([(5, 70), (30, 3), (50, 40), (120, 10), (80, 66), (41, 51)])
    # OpenCV bends an edge that leaves its canvas.
    inside = cv2.fillPoly(np.zeros((75, 130), "u1"), [corners], 1)[:, :99]
    element = f"cudaredact areas={','.join(map(str, corners.ravel()))}"
    covered = changed(element, backend=backend)
    assert (inside <= covered).all() and (covered <= cv2.dilate(inside, np.ones((3, 3)))).all()

    picture = frames.noise("NV12", *SHAPE)
    chroma = np.pad(covered, (0, 1)).reshape(38, 2, 50, 2).any((1, 3))
    blocks = expected("NV12", picture, [(5, 3, 94, 68)])
    want = list(map(np.where, [covered, chroma, chroma], blocks, picture))
    frames.assert_within(process(element, "NV12", picture, backend=backend), want, 0)


def test_a_region_ends_with_its_frame_and_goes_on_downstream(backend, tmp_path):
    found = [[("a", 1, 2, 3, 4, 0.5)], [], [("b", 9, 9, 5, 5, 1)], [], [], [("a", 0, 0, 2, 2, 0)]]
    element = (
        f"{regions.add(*found)} ! cudaredact backend={backend} method=fill fill=255 margin=0"
        f" ! {regions.record(tmp_path / 'after')} ! cudastats"
    )
    outputs = process_all(element, "GRAY8", [black()] * len(found), backend=backend)
    for (plane,), each in zip(outputs, found):
        assert ((plane > 0) == mask_of(*(region[1:5] for region in each))).all()
    assert regions.recorded(tmp_path / "after") == found


def test_launches_and_waits_do_not_grow_with_the_regions(trace, tmp_path):
    def costs(boxes):
        found = [("a", i % 25 * 9, i // 25 * 9, 200, 100) for i in range(boxes)]
        events = trace(
            "videotestsrc num-buffers=20 ! video/x-raw,format=NV12,width=640,height=480"
            f" ! {regions.add(found, file=tmp_path / 'boxes')} ! cudastats backend=cuda"
            f" {'regions=*' * (boxes > 1)} ! cudaredact backend=cuda ! fakesink",
            {"GST_DEBUG": "cuda*:6"},
        )
        # A wait that ends while it polls makes no call to the driver.
        waits = sum(text == "Waiting for the GPU" for _, text in debug_log(trace.done))
        waits += count(events, "cuStreamSync")
        # A longer one records an event and waits for it, which cancels out here.
        records = count(events, "cuEventRecord") - count(events, "cuEventSynchronize")
        return count(events, "cuLaunchKernel"), waits, records

    (launches, waits, records), few, many = costs(1), costs(2), costs(500)
    assert launches >= 60 and waits >= 20
    assert few == many == (launches + 20, waits, records)


@pytest.mark.parametrize(
    "properties, message",
    [
        ("areas=1,2,3", "areas: area 1: there are 3 numbers"),
        ("areas=" + quote("1,2,3,4;1,2,3,4,5"), "areas: area 2: there are 5 numbers"),
        ("areas=" + quote("1,2,3,4;;1,2,3,4"), "areas: area 2: there are no numbers"),
        ("areas=" + quote("1,2,3,4\n5,6,7,8"), "separate areas with ;"),
        ("areas=1,2,0,4", "the width and the height must be above 0"),
        ("areas=1,2,x,4", '"x" is not a number'),
        ("areas=1,2,nan,4", '"nan" is not a finite number'),
        ("areas=1,2,1e10,4", "is not from -1000000000 to 1000000000"),
        ("areas=0,0,5,5,9,9", "the corners are all on one line"),
        ("fill=red", 'fill: "red" is not a colour'),
        ("size=1", "size: 1 would hide nothing"),
    ],
)
def test_bad_settings_are_refused(properties, message):
    assert message in refusal(f"cudaredact {properties}")
