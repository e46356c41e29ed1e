"""cudadraw against OpenCV's rectangles, a float formula, and GStreamer's own text overlays."""

import tempfile
from pathlib import Path

import cv2
import numpy as np
import pytest

import frames
import regions
from support import feed, launch, process, process_all, process_each, quote, refusal

HEIGHT, WIDTH = 121, 203
# Text overlays drop frames that have no time.
TIMED = "queue ! rawvideoparse use-sink-caps=true"
PEOPLE = [("person", 31, 40, 50, 61, 0.87), ("car", 60, 57, 120, 40, 0.5), ("dog", 190, 0, 13, 9)]


def line_mask(boxes, line, shape=(HEIGHT, WIDTH)):
    """The boxes are cut to the frame, and their lines grow inwards."""
    mask = np.zeros(shape, "u1")
    for _, x, y, width, height, *_ in boxes:
        left, top = max(x, 0), max(y, 0)
        right, bottom = min(x + width, shape[1]) - 1, min(y + height, shape[0]) - 1
        for i in range(line):
            if left + i <= right - i and top + i <= bottom - i:
                cv2.rectangle(mask, (left + i, top + i), (right - i, bottom - i), 1)
    return mask.astype(bool)


def code_values(format, red, green, blue):
    """For limited-range BT.709."""
    full, step = frames.full_scale(format), 1 << frames.FORMATS[format].depth - 8
    if format in frames.RGB:
        return np.array([red, green, blue]) * full / 255
    if format in frames.GRAY:
        return [(0.299 * red + 0.587 * green + 0.114 * blue) * full / 255]
    luma = (0.2126 * red + 0.7152 * green + 0.0722 * blue) / 255
    u, v = (blue / 255 - luma) / 1.8556, (red / 255 - luma) / 1.5748
    return np.array([16 + 219 * luma, 128 + 224 * u, 128 + 224 * v]) * step


def share_of_samples(mask, format):
    across, down = frames.FORMATS[format].halved
    mask = np.pad(mask, ((0, down * HEIGHT % 2), (0, across * WIDTH % 2)), "edge")
    return mask.reshape(-1, 1 + down, mask.shape[1] >> across, 1 + across).mean((1, 3))


def draw_in_formats(element, pictures, backend):
    """What the element makes of a picture in each format, all in one process."""
    with tempfile.TemporaryDirectory() as folder:
        lines = []
        for format, picture in pictures.items():
            size = Path(folder, format).write_bytes(frames.pack(format, picture))
            tags = ",colorimetry=bt709" if format in frames.YUV else ""
            lines.append(
                f"filesrc location={folder}/{format} blocksize={size} ! video/x-raw,"
                f"format={format},width={WIDTH},height={HEIGHT},framerate=25/1{tags}"
                f" ! {element} backend={backend} ! filesink location={folder}/{format}.out"
            )
        launch(" ".join(lines))
        outputs = {format: Path(folder, f"{format}.out").read_bytes() for format in pictures}
    return {key: frames.unpack(key, HEIGHT, WIDTH, data)[0] for key, data in outputs.items()}


NOISE = {format: frames.noise(format, HEIGHT, WIDTH) for format in frames.COMMON_FORMATS}


def test_lines_have_the_colour_in_every_format(backend):
    boxes = [
        ("a", 3, 5, 50, 41),
        ("b", 60, 8, 4, 30),
        ("c", 150, 90, 500, 500),
        ("d", 70, 70, 1, 1),
    ]
    element = f"{regions.add(boxes)} ! cudadraw labels=false line-width=3 color=200,30,90"
    mask = line_mask(boxes, 3)
    for format, got in draw_in_formats(element, NOISE, backend).items():
        shares = [mask, *[share_of_samples(mask, format)] * 2]
        for c, (before, after) in enumerate(zip(NOISE[format], got)):
            share, value = (shares[c], code_values(format, 200, 30, 90)[c]) if c < 3 else (0, 0)
            error = np.abs(after - (before + share * (value - before.astype(float))))
            assert np.all(error <= 1.0 * (share > 0)), (format, c, error.max())


def test_both_backends_draw_the_same_bytes_in_every_format(gpu):
    element = f"{TIMED} ! {regions.add(PEOPLE)} ! textoverlay text=Stamp ! cudadraw"
    want, got = (draw_in_formats(element, NOISE, backend) for backend in ("cpu", "cuda"))
    assert not [key for key in NOISE if not all(map(np.array_equal, want[key], got[key]))]


def test_5000_boxes_are_all_drawn_whatever_lies_outside(backend, tmp_path):
    random = np.random.default_rng(1)
    boxes = [
        (
            f"t{i % 90}",
            *map(int, random.integers(-40, 1000, 2)),
            *map(int, random.integers(0, 30, 2)),
        )
        for i in range(5000)
    ]
    boxes += [("huge", -5, -5, 2**31 - 1, 2**31 - 1), ("far", 2**31 - 1, 0, 9, 9)]
    black = frames.flat("GRAY8", 900, 960, [0])
    add = regions.add(boxes, file=tmp_path / "boxes")
    elements = [f"{add} ! cudadraw color=255 labels={labels}" for labels in (False, True)]
    (lines,), (labelled,) = process_each(elements, "GRAY8", black, backend=backend)
    assert np.array_equal(lines, 255 * line_mask(boxes, 2, (900, 960)))
    assert np.count_nonzero(labelled) > np.count_nonzero(lines)


def test_overlapping_boxes_keep_their_order_for_1000_frames(backend):
    boxes = [(name, 2 + i, 2 + i, 20, 12) for i, name in enumerate(["person", "car", "dog", "bus"])]
    element = f"{regions.add(boxes)} ! cudadraw labels=false line-width=4"
    black = frames.flat("GRAY8", 20, 28, [0])
    want = black[0].copy()
    alone = [f"{regions.add([box])} ! cudadraw labels=false line-width=4" for box in boxes]
    for (one,) in process_each(alone, "GRAY8", black):
        want[one > 0] = one[one > 0]
    assert len(np.unique(want)) == 5
    got = process_all(element, "GRAY8", [black] * 1000, backend=backend)
    assert not [i for i, (frame,) in enumerate(got) if not np.array_equal(frame, want)]


def draw_each(lists, properties="", format="GRAY8", level=7):
    """One frame for each list of regions."""
    plain = frames.flat(format, HEIGHT, WIDTH, [level] * 3)
    element = f"{regions.add(*lists)} ! cudadraw {properties}"
    return [
        np.dstack(each).squeeze() for each in process_all(element, format, [plain] * len(lists))
    ]


def extent(picture, level=7):
    return cv2.boundingRect((picture != level).astype("u1"))


def test_a_type_keeps_its_colour_whatever_came_before():
    names = ["person", "car", "bicycle", "truck", "bus", "dog"]
    first, second = (
        [tuple(each[50, 50]) for each in draw_each([[(n, 50, 50, 9, 9)] for n in order], "", "RGB")]
        for order in (names, names[::-1])
    )
    assert first == second[::-1] and len(set(first)) == len(names)


def test_the_label_shows_the_text_that_textoverlay_would():
    font = quote("Sans 24px")
    (label,) = draw_each([[("Wig", 0, 60, 9, 9)]], f"line-width=0 color=0 font={font}", level=0)
    (theirs,) = process(
        f"{TIMED} ! textoverlay text=Wig font-desc={font} auto-resize=false draw-shadow=false"
        " draw-outline=false ! cudadraw",
        "GRAY8",
        frames.flat("GRAY8", HEIGHT, WIDTH, [0]),
    )
    x, y, width, height = extent(label, 0)
    assert width > 30
    scores = cv2.matchTemplate(theirs, label[y : y + height, x : x + width], cv2.TM_CCOEFF_NORMED)
    assert scores.max() > 0.95


def test_labels_stay_whole_inside_the_frame():
    corners = [(80, 60), (0, 0), (WIDTH - 2, 0), (0, HEIGHT - 2), (WIDTH - 2, HEIGHT - 2)]
    pictures = draw_each([[("person", *at, 2, 2, 0.5)] for at in corners], "line-width=0")
    places = [extent(picture) for picture in pictures]
    labels = [picture[y : y + h, x : x + w] for picture, (x, y, w, h) in zip(pictures, places)]
    assert places[0][0] == 80 and places[0][1] + places[0][3] == 60
    assert all(np.array_equal(label, labels[0]) for label in labels)


def test_labels_can_be_read_on_any_colour_in_gray():
    colors = ["0", "127", "128", "255", "0,0,255", "255,0,0", "0,255,0", "0,200,100"]
    add = regions.add([("HH", 9, 60, 9, 9)])
    elements = [f"{add} ! cudadraw font=30px line-width=0 color={color}" for color in colors]
    for (picture,) in process_each(elements, "GRAY8", frames.flat("GRAY8", HEIGHT, WIDTH, [7])):
        x, y, width, height = extent(picture)
        assert np.ptp(picture[y : y + height, x : x + width]) >= 128


def test_each_confidence_has_its_own_text_and_others_have_none():
    values = [*np.arange(101) / 100, 0.504, 1.7, -0.5]
    *known, rounded, high, low, none = draw_each(
        [[("a", 9, 60, 9, 9, value)] for value in values] + [[("a", 9, 60, 9, 9)]]
    )
    assert len({each.tobytes() for each in [*known, none]}) == 102
    assert np.array_equal(rounded, known[50])
    assert np.array_equal(high, none) and np.array_equal(low, none)


def test_a_type_is_plain_text_of_any_length_and_encoding(tmp_path):
    names = ["b", "<b>b</b>", "a\nb", "%s%n", "i" * 64, "i" * 65, "i" * 1000000, "BAD", ""]
    file = tmp_path / "regions"
    element = regions.add(*([(name, 0, 30, 9, 9)] for name in names), file=file)
    file.write_bytes(file.read_bytes().replace(b"BAD", b"\xff\xc3("))
    pictures = process_all(
        f"{element} ! cudadraw line-width=0", "GRAY8", [frames.flat("GRAY8", 40, 900, [7])] * 9
    )
    plain, markup, lines, percent, full, cut, long, bad, empty = (extent(p) for (p,) in pictures)
    assert markup[2] > 3 * plain[2] and lines[3] < 2 * plain[3] and percent[2] > plain[2]
    assert full[2] < cut[2] == long[2] < 900 and bad[2] > plain[2] and empty[2] == 0


def test_regions_selects_and_roi_confines():
    (chosen,) = draw_each([PEOPLE], "regions=car,cat")
    assert np.array_equal(chosen, *draw_each([PEOPLE[1:2]]))
    (confined,) = draw_each([PEOPLE], "roi=40,45,100,30")
    assert extent(confined) == (40, 45, 100, 30)


def test_the_regions_go_on(tmp_path):
    element = f"{regions.add(PEOPLE[:2])} ! cudadraw ! {regions.record(tmp_path / 'after')}"
    feed(f"{element} ! fakesink", "NV12", [NOISE["NV12"]])
    assert regions.recorded(tmp_path / "after") == [PEOPLE[:2]]


STAMP = "textoverlay text=Stamp auto-resize=false"


@pytest.mark.parametrize(
    "stamps, attached",
    [
        (STAMP, True),
        (f"{STAMP} ! queue ! videoconvert", True),
        (f"{STAMP} ! {STAMP} valignment=top ! {STAMP} halignment=left", True),
        (f"videocrop left=8 ! {STAMP}", True),
        (f"{STAMP} ! videocrop left=8", False),
        (f"{STAMP} ! deinterlace mode=interlaced fields=top", False),
        (f"{STAMP} ! videoflip video-direction=180", False),
        (f"{STAMP} ! cudamedian", False),
        (f"{STAMP} ! cudaresize width=240", False),
    ],
)
def test_a_text_overlay_looks_as_it_would_without_cudadraw(stamps, attached, tmp_path):
    source = "videotestsrc num-buffers=2 pattern=blue ! video/x-raw,format=Y444,colorimetry=bt709"
    lasts = "cudastats", "cudadraw"
    lines = (
        f"{source} ! {stamps} ! {last} name={last} ! filesink location={last}" for last in lasts
    )
    log = launch(" ".join(lines), cwd=tmp_path, env={"GST_DEBUG": "basetextoverlay:5"}).stderr
    want, got = (np.fromfile(tmp_path / last, "u1").astype(int) for last in lasts)
    assert ("Attaching text overlay" in log) == attached
    assert len(np.unique(want)) > 50 and np.abs(got - want).max() <= 3 * attached


def test_bad_values_are_refused():
    assert "font: its size is 400 pixels" in refusal("cudadraw font=300")
    assert "color: " in refusal("cudadraw color=1,2")
