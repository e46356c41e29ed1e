"""Raw frames of parts that move, through a lens, to lists of defects."""

import cv2
import numpy as np

from moving import part, shoot, view
from support import feed, process, quote, read_results

SIZE = 256, 320
PART = part(*SIZE)
CAMERA, DISTORTION = np.array([[400, 0, 160], [0, 400, 128], [0, 0, 1.0]]), np.array([0.1, 0, 0, 0])
PIXELS = np.dstack(np.meshgrid(np.arange(SIZE[1]), np.arange(SIZE[0]))).astype("f4")
SEEN = cv2.undistortPoints(PIXELS.reshape(-1, 1, 2), CAMERA, DISTORTION, P=CAMERA)
COLOUR = np.tile([[1, 0.9], [0.9, 0.7]], np.array(SIZE) // 2)
DEVELOP = (
    "cudadebayer backend={0} pattern=rggb ! cudawarp backend={0} border=replicate"
    f" camera-matrix={quote(CAMERA.tolist())} distortion={quote(DISTORTION.tolist())}"
)


def raw_frame(scene, random, moved=True):
    pose = random.uniform(-1, 1, 3) * [20, 20, 3] * moved
    picture = view(scene, SIZE, *pose) * (random.uniform(0.85, 1) if moved else 1)
    bent = cv2.remap(picture, SEEN.reshape(*SIZE, 2), None, cv2.INTER_CUBIC, None, 1)
    return [shoot(bent * COLOUR, random)]


def inspect(scenes, backend, folder):
    random, develop = np.random.default_rng(0), DEVELOP.format(backend)
    golden = process(develop, "GRAY8", raw_frame(PART, random, False), out="RGB", backend=backend)
    cv2.imwrite(f"{folder}/good.png", np.dstack(golden[::-1]))
    both = f"backend={backend} reference-file={folder}/good.png"
    feed(
        f"{develop} ! cudaalign {both} match-brightness=true location={folder}/poses"
        f" ! cudacompare {both} slack=1 output=difference"
        f" ! cudablobs backend={backend} threshold=20 min-area=6 location={folder}/blobs"
        " ! fakesink",
        "GRAY8",
        [raw_frame(scene, random) for scene in scenes],
        timeout=600,
    )
    assert [pose["aligned"] for pose in read_results(folder / "poses")] == [True] * len(scenes)
    return read_results(folder / "blobs")


def test_200_good_parts_have_no_defect(backend, tmp_path):
    assert [result["total"] for result in inspect([PART] * 200, backend, tmp_path)] == [0] * 200


def test_small_defects_are_reported_with_position_and_size(backend, tmp_path):
    square, random = np.ones((11, 11), "u1"), np.random.default_rng(1)
    is_plain = cv2.morphologyEx(PART, cv2.MORPH_GRADIENT, square) < 15
    places = random.choice(np.argwhere(is_plain[36:-36, 36:-36]) + 36, 60)
    scenes = [PART.astype(float) for _ in places]
    for scene, (y, x) in zip(scenes, places):
        # The defect's luma is 60 levels off.
        scene[y - 2 : y + 3, x - 2 : x + 3] += random.choice([-66, 66]) if scene[y, x] > 66 else 66
    found = 0
    for result, (y, x) in zip(inspect(scenes, backend, tmp_path), places):
        assert result["total"] <= 1
        if result["total"]:
            assert np.hypot(result["center-x"][0] - x, result["center-y"][0] - y) < 1
            found += all(4 <= result[side][0] <= 7 for side in ("width", "height"))
    assert found >= 0.95 * len(places)
