"""What overlay=true draws, and what it leaves alone."""

import cv2
import numpy as np
import pytest

import frames
from measuring import TIMED, positions, texture, textured
from support import measure, process, process_all, read_results


def green_in(format):
    """By BT.601's formula, in the stream's code values."""
    depth = frames.FORMATS[format].depth
    if format in frames.RGB:
        return 0, 2**depth - 1, 0
    if format in frames.GRAY:
        return [2**depth - 1]
    y, u, v = 16 + 219 * 0.587, 128 - 224 * 0.587 / 1.772, 128 - 224 * 0.587 / 1.402
    return [round(value * 2 ** (depth - 8)) for value in (y, u, v)]


def touched(mask, shape):
    """The samples of a plane of that shape that the mask's pixels lie in."""
    samples = np.zeros(shape, bool)
    y, x = np.nonzero(mask)
    samples[y >> (shape[0] < mask.shape[0]), x >> (shape[1] < mask.shape[1])] = True
    return samples


@pytest.mark.parametrize("format", frames.COMMON_FORMATS)
def test_corners_get_a_green_cross_inside_the_region(format, tmp_path):
    picture = textured(format, 75, 99)
    element = f"cudacorners overlay=true roi=11,7,60,50 location={tmp_path}/out"
    drawn = process(element, format, picture)
    corners = positions(read_results(tmp_path / "out")[0])
    crosses, region = np.zeros((2, 75, 99), bool)
    for x, y in corners:
        crosses[y, x - 4 : x + 5] = crosses[y - 4 : y + 5, x] = True
    region[7:57, 11:71] = True
    marked = (crosses | np.roll(crosses, (1, 1), (0, 1))) & region

    assert len(corners) > 5
    for before, after, green in zip(picture, drawn, green_in(format)):
        assert (after[touched(crosses & region, after.shape)] == green).all()
        assert (after == before)[~touched(marked, after.shape)].all()
    assert all((before == after).all() for before, after in zip(picture[3:], drawn[3:]))


def test_a_match_keeps_its_box_on_the_frames_that_the_interval_skips(tmp_path, backend):
    plane = texture(75, 99)
    cv2.imwrite(str(tmp_path / "part.png"), plane[30:50, 40:70])
    planes = [np.roll(plane, 5 * i, 1) for i in range(3)]
    element = (
        f"{TIMED} ! cudamatch template-file={tmp_path}/part.png overlay=true interval=80000000"
    )
    drawn = process_all(element, "GRAY8", [[plane] for plane in planes], backend=backend)
    for want, (got,), left in zip(planes, drawn, [40, 40, 50]):
        box = np.zeros(plane.shape, bool)
        box[30:50, left : left + 30] = True
        box[32:48, left + 2 : left + 28] = False
        want[np.roll(box, (1, 1), (0, 1))], want[box] = 0, 255
        assert (got == want).all()


def test_the_panel_shows_the_histogram_and_leaves_the_results_alone(tmp_path, backend):
    plane = frames.scene(120, 320)
    element = f"cudastats overlay=true bins=64 location={tmp_path}/out"
    (drawn,) = process(element, "GRAY8", [plane], backend=backend)
    counts = np.histogram(plane, 64, (0, 256))[0]
    bars = np.ceil(28 * counts / counts.max()).repeat(4)
    assert ((drawn[9:39, 4:260] == 255).sum(0) == bars).all()
    assert (drawn[39:] == plane[39:]).all() and (drawn[:, 284:] == plane[:, 284:]).all()
    assert read_results(tmp_path / "out") == [
        {**measure("cudastats", "GRAY8", [plane]), "backend": backend}
    ]


def test_the_panel_spells_its_figures():
    """Equal characters look alike, and different ones do not."""
    glyphs = {}
    for low, high in (1234, 56790), (8, 65535):
        plane = np.tile(np.array([low, high], "<u2"), (60, 160))
        (drawn,) = process("cudastats overlay=true measure=health", "GRAY16_LE", [plane])
        lines = {
            2: f"Y MEAN {plane.mean():.1f} SD {plane.std():.1f} MIN {low} MAX {high} ",
            41: f"SHARPNESS {(2 * (high - low)) ** 2:.1f} MOTION - ",
            50: f"DARK 50.0% BRIGHT {50 * (high == 65535):.1f}% ",
        }
        for top, line in lines.items():
            for i, character in enumerate(line):
                cells = drawn[top : top + 5, 4 + 6 * i : 9 + 6 * i].tobytes()
                assert glyphs.setdefault(character, cells) == cells
    assert len(set(glyphs.values())) == len(glyphs) and not any(glyphs[" "])
