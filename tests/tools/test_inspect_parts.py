"""cudavision inspect --align."""

import json
import re

import cv2
import numpy as np
import pytest

from command import cudavision, refusal
from moving import part, photograph, shoot, view

SIZE = 256, 320
PART = part(*SIZE)
RED = [0, 0, 255]


def moved(scene, *pose):
    return shoot(0.9 * view(scene, SIZE, *pose), np.random.default_rng(1))


def scratched():
    scene = PART.copy()
    scene[150:155, 200:212] = 100
    return scene


@pytest.fixture
def folder(tmp_path):
    cv2.imwrite(str(tmp_path / "good.png"), PART)
    cv2.imwrite(str(tmp_path / "moved.png"), moved(PART, 12.5, -7.3, 2))
    cv2.imwrite(str(tmp_path / "bad.png"), moved(scratched(), -9.4, 3.5, -3))
    return tmp_path


def inspect(folder, *arguments, status, backend="cpu"):
    done = cudavision("inspect", f"--backend={backend}", *arguments, cwd=folder, ok=None)
    assert done.returncode == status, done.stderr
    return done.stdout


def test_a_good_part_that_has_moved_passes_only_when_it_is_aligned(folder):
    assert "1 of 1 frames failed" in inspect(folder, "good.png", "moved.png", status=2)
    assert inspect(folder, "--align", "good.png", "moved.png", status=0) == "0 of 1 frames failed\n"
    assert not (folder / "failed-parts").exists()


def test_each_failed_part_of_a_series_is_listed_and_marked(folder, backend):
    other = moved(photograph("coffee"))
    parts = [moved(PART, 5, 5, 1), moved(scratched(), -9.4, 3.5, -3), moved(PART, 0, 9, 0), other]
    name = 'line "1" ! 100%d.png'
    (folder / name).write_bytes(b"".join(cv2.imencode(".png", each)[1] for each in parts))
    arguments = "--align", "--json", "--marked=out/put", "--report=report.jsonl", "good.png", name
    result = json.loads(inspect(folder, *arguments, status=2, backend=backend))
    assert (result["frames"], result["failed"], result["backend"]) == (4, 2, backend)
    assert len((folder / "report.jsonl").read_text().splitlines()) == 4

    bad, lost = result["faults"]
    (defect,) = bad["defects"]
    box = [defect[field] for field in ("x", "y", "width", "height")]
    assert bad["frame"] == 1 and abs(bad["angle"] + 3) < 0.02 and abs(defect["worst"] - 70) < 12
    assert np.abs(np.array(box) - [200, 150, 12, 5]).max() <= 2
    assert (lost["frame"], lost["aligned"], lost["defects"]) == (3, False, [])

    saved = sorted(str(path.relative_to(folder)) for path in (folder / "out/put").iterdir())
    assert saved == [bad["picture"], lost["picture"]] and saved[0] == f"out/put/{name}-000001.png"
    marked, framed = (cv2.imread(str(folder / path)) for path in saved)
    y, x = np.nonzero((marked == RED).all(2))
    assert (x.min(), y.min(), np.ptp(x) + 1, np.ptp(y) + 1) == tuple(np.add(box, [-6, -6, 12, 12]))
    assert abs(int(marked[152, 205, 0]) - 100) < 10
    assert (framed[0] == RED).all() and np.array_equal(framed[2:-2, 2:-2, 0], other[2:-2, 2:-2])


def test_the_limits_decide(folder):
    lines = inspect(folder, "--align", "good.png", "bad.png", status=2).splitlines()
    assert re.fullmatch(
        r"Frame 0: a defect of \d+ pixels at \d+,\d+, 1\dx\d in size, off by up to \d+", lines[0]
    )
    assert lines[1:] == [
        'Frame 0: marked in "failed-parts/bad.png-000000.png"',
        "1 of 1 frames failed",
    ]
    for limits in ["90"], ["256"], ["20", "100"], ["--min-area=100"]:
        inspect(folder, "--align", "good.png", "bad.png", *limits, status=0)
    printed = inspect(folder, "--align", "--min-score=1", "good.png", "moved.png", status=2)
    assert "Frame 0: the part cannot be aligned; its score is " in printed


def test_a_part_that_is_partly_unseen_or_far_too_dark_fails(folder):
    cv2.imwrite(str(folder / "far.png"), moved(PART, 60, 40))
    cv2.imwrite(str(folder / "dark.png"), PART // 2)
    for name, problem, option in (
        ("far.png", "the frame shows only 69% of", "--min-coverage=0.6"),
        ("dark.png", "the part has 50% of", "--max-gain=2.5"),
    ):
        assert problem in inspect(folder, "--align", "good.png", name, status=2)
        inspect(folder, "--align", option, "good.png", name, status=0)


def test_a_prepared_jpeg_equals_itself(folder):
    cv2.imwrite(str(folder / "a.jpg"), np.dstack([PART, 255 - PART, PART[::-1]]))
    to_yuv = "--prepare=cudanv12convert ! video/x-raw,format=NV12"
    inspect(folder, to_yuv, "a.jpg", "a.jpg", "0", status=0)


def test_raw_pictures_are_developed_alike(folder):
    colour = np.tile([[1, 0.8], [0.8, 0.5]], np.array(SIZE) // 2)
    for name in "good", "moved", "bad":
        raw = cv2.imread(str(folder / f"{name}.png"), 0) * colour
        cv2.imwrite(str(folder / f"{name}.tif"), (257 * raw).astype("u2"))
    options = "--align", "--prepare=cudadebayer pattern=rggb", "good.tif"
    inspect(folder, *options, "moved.tif", status=0)
    assert inspect(folder, *options, "bad.tif", status=2).count("a defect of") == 1


def test_mistakes_are_status_1(folder):
    def refused(*arguments):
        return refusal("inspect", *arguments, cwd=folder)

    cv2.imwrite(str(folder / "small.png"), PART[:100])
    assert refused("--slack=2", "good.png", "bad.png") == "--slack needs --align."
    assert "must be from 0 to 180" in refused("--align", "--max-angle=nan", "good.png", "bad.png")
    assert '"small.png": the image is 320x100' in refused("--align", "small.png", "bad.png")
    assert "Cannot write" in refused("--align", "--marked=good.png", "good.png", "bad.png")
