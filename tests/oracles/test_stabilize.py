"""cudaalign mode=stabilize. OpenCV's ECC measures what movement is left."""

import cv2
import numpy as np
import pytest

from measuring import measure_all
from moving import photograph, poses, shoot, view
from support import process_all

SIZE, FRAMES, SETTLED, PAN = (216, 288), 60, 30, 0.5
SCENE = photograph("camera")
# Its texture is far stronger than the scene's.
THING = photograph("gravel")[:130, :110]


def film(with_thing):
    random = np.random.default_rng(0)
    path = random.normal(0, [3, 3, 0.4], (FRAMES, 3)) + np.outer(range(FRAMES), [PAN, 0, 0])
    pictures = []
    for frame, pose in enumerate(path):
        scene = SCENE.copy()
        if with_thing:
            scene[140:270, 5 * frame : 5 * frame + 110] = THING
        pictures.append([shoot(view(scene, SIZE, *pose), random)])
    return path, pictures


def steps_of(pictures):
    """How the lower part, which the object never reaches, moves from frame to frame."""
    strips, steps = [picture[0][135:200, 30:-30] for picture in pictures], []
    for before, after in zip(strips, strips[1:]):
        warp = cv2.findTransformECC(before, after, np.eye(2, 3, dtype="f4"), cv2.MOTION_EUCLIDEAN)[
            1
        ]
        steps.append([*(warp @ [114, 32, 1] - [114, 32]), np.degrees(np.arcsin(warp[1, 0]))])
    return np.array(steps)


@pytest.mark.parametrize("with_thing", [False, True])
def test_it_removes_the_shake_follows_the_pan_and_ignores_an_object(with_thing, backend):
    path, pictures = film(with_thing)
    steady = process_all("cudaalign mode=stabilize", "GRAY8", pictures, backend=backend)
    left, shake = steps_of(steady[SETTLED:]), np.diff(path, axis=0)
    assert (left.std(0) < 0.1 * shake.std(0)).all()
    assert np.abs(left.mean(0) - [PAN, 0, 0]).max() < 0.1


def test_the_fields_are_against_the_frame_before_and_a_cut_starts_again():
    random = np.random.default_rng(0)
    views = [(SCENE, 0), (SCENE, 5), (SCENE, 3), *((photograph("coffee"), x) for x in (0, -2))]
    pictures = [[shoot(view(scene, SIZE, x), random)] for scene, x in views]
    results = measure_all("cudaalign mode=stabilize", "GRAY8", pictures)
    assert not results.pop(3)["aligned"]
    assert np.abs(poses(results, "x")[:, 0] - [0, 5, -2, -2]).max() < 0.05
    assert np.array_equal(
        process_all("cudaalign mode=stabilize", "GRAY8", pictures)[3], pictures[3]
    )


def test_smoothing_runs_from_no_effect_to_a_fixed_view_and_a_fast_pan_is_not_lost():
    random = np.random.default_rng(0)
    pictures = [[shoot(view(SCENE, SIZE, 12 * i), random, 0)] for i in range(6)]
    assert np.array_equal(
        process_all("cudaalign mode=stabilize smoothing=0", "GRAY8", pictures), pictures
    )
    held = process_all("cudaalign mode=stabilize smoothing=1", "GRAY8", pictures)
    # An eighth of the width is 36 pixels.
    for picture, wanted in zip(held, [0, 0, 0, 0, 1, 2]):
        assert np.abs(picture[0].astype(int) - pictures[wanted][0])[:, :250].max() <= 2
    assert np.ptp(held[3][0][:, 253:].astype(int), axis=1).max() <= 2


def test_zoom_hides_the_edges():
    pictures = [[shoot(view(SCENE, SIZE, x), np.random.default_rng(0), 0)] for x in (0, 9)]
    plain, zoomed = (
        measure_all(f"cudaalign mode=stabilize zoom={zoom}", "GRAY8", pictures) for zoom in (1, 1.1)
    )
    assert plain[1]["coverage"] < 0.975 and zoomed[1]["coverage"] == pytest.approx(1)
    got = process_all("cudaalign mode=stabilize zoom=1.1", "GRAY8", pictures)[0][0]
    assert np.abs(got - view(SCENE, SIZE, scale=1.1)).mean() < 2
