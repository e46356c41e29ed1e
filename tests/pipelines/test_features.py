"""The script that draws corners and matches."""

import shutil

import cv2
import numpy as np

from measuring import positions
from support import ROOT, python_environment, read_results, run

SCRIPT = ROOT / "pipelines/features"


def first_picture(video):
    data = video.read_bytes()
    jpeg = np.frombuffer(data, "u1", offset=data.index(b"\xff\xd8\xff"))
    return cv2.imdecode(jpeg, cv2.IMREAD_COLOR).astype(int)


def test_it_follows_the_wheels_and_marks_the_corners(tmp_path):
    run([SCRIPT], cwd=tmp_path, env=python_environment(), timeout=300)
    output = tmp_path / "demo-output"
    matches, corners = (read_results(output / f"{name}.jsonl") for name in ("matches", "corners"))
    assert len(matches) == len(corners) == 90
    for frame, result in enumerate(matches[:70]):
        wheels = [(x + 5 * frame, 296) for x in (134, 206)]
        assert np.abs(np.array(sorted(positions(result))) - wheels).max() <= 1

    _, green, red = np.dsplit(first_picture(output / "matches.mkv"), 3)
    assert all((red - green)[y, x + 4 : x + 28].min() > 80 for x, y in positions(matches[0]))
    blue, green, _ = np.dsplit(first_picture(output / "corners.mkv"), 3)
    assert corners[0]["count"] > 100
    assert all((green - blue)[y, x] > 80 for x, y in positions(corners[0]))

    # The same from files of any name.
    video = shutil.move(output / "clip.mkv", tmp_path / 'my "clip" ! é.mkv')
    template = shutil.move(output / "wheel.png", tmp_path / "a ! b.png")
    run([SCRIPT, video, template], cwd=tmp_path, env=python_environment(), timeout=300)
    assert read_results(output / "matches.jsonl") == matches


def test_it_names_a_missing_file(tmp_path):
    assert (
        'no file "none.png"'
        in run(
            [SCRIPT, SCRIPT, "none.png"], cwd=tmp_path, env=python_environment(), ok=False
        ).stderr
    )
