import cv2
import numpy as np

import moving
from support import IN_BUNDLE, ROOT, python_environment, run

__test__ = not IN_BUNDLE  # It has no encoder.


def steady(folder, *arguments, **options):
    command = [ROOT / "pipelines/steady", *arguments]
    return run(command, cwd=folder, env=python_environment(), **options)


def test_it_removes_the_shake_from_a_file_of_any_name(tmp_path):
    scene, name = moving.photograph("camera"), '-a "b" ! 1.png'
    views = [scene[100:228, 200 + x : 360 + x] for x in (0, 6, -5, 4, -6, 5)]
    (tmp_path / name).write_bytes(b"".join(cv2.imencode(".png", view)[1] for view in views))
    steady(tmp_path, name, "out.mkv", "1.2")
    video = cv2.VideoCapture(str(tmp_path / "out.mkv"))
    got = np.array([video.read()[1][..., 1] for _ in views], float)
    assert (
        np.abs(np.diff(got, axis=0)).mean()
        < 0.1 * np.abs(np.diff(np.array(views, float), axis=0)).mean()
    )
    assert "ZOOM must be" in steady(tmp_path, name, "b.mkv", "1 ! x", ok=False).stderr
