import cv2
import numpy as np
import pytest

import frames
import regions
from measuring import measure_all, textured
from moving import part, photograph, poses, printed_text, shoot, view
from support import feed, process_all, read_results, refusal

SIZE = 288, 384
CAMERA = photograph("camera")


def gray(pictures, noise=2):
    random = np.random.default_rng(0)
    return [[shoot(picture, random, noise)] for picture in pictures]


def align(pictures, settings="", **options):
    """The results of all but the first picture, which is the reference."""
    return measure_all(f"cudaalign {settings}", "GRAY8", gray(pictures), **options)[1:]


def assert_poses(results, truth):
    errors = poses(results) - truth
    assert np.hypot(*errors[:, :2].T).max() < 0.05 and np.abs(errors[:, 2]).max() < 0.02


@pytest.mark.parametrize("name", ["camera", "astronaut", "coffee", "text", "brick"])
def test_poses_are_exact_over_the_whole_range_with_less_light_and_a_defect(name, backend):
    scene = printed_text(620, 720) if name == "text" else photograph(name)
    random, limits = np.random.default_rng(1), np.array([SIZE[1] / 4, SIZE[0] / 4, 15])
    corners = [[1, 1, 1], [-1, 1, -1], [-1, -1, 1], [0.003, 0.007, 0]]
    truth = limits * [*corners, *random.uniform(-1, 1, (4, 3))]
    pictures = [0.9 * view(scene, SIZE, *pose) for pose in truth]
    for i, picture in enumerate(pictures):
        y, x = random.integers(0, np.array(SIZE) - 47)
        picture[y : y + 47, x : x + 47] = 255 * (i % 2)
    results = align([view(scene, SIZE), *pictures], backend=backend)
    assert_poses(results, truth)
    assert not any(result["ambiguous"] for result in results)
    assert np.abs(poses(results, ["gain"]) * 0.9 - 1).max() < 0.02


def test_a_large_frame_under_uneven_light(backend):
    scene, size = cv2.resize(photograph("coffee"), (2100, 1400), interpolation=2), (1080, 1920)
    y, x = np.mgrid[: size[0], : size[1]]
    light, truth = 1 - 0.4 * np.hypot(x - 900, y - 500) ** 2 / 1100**2, [[-311.4, 200.25, 9.3]]
    pictures = light * view(scene, size), light * view(scene, size, *truth[0])
    assert_poses(align(pictures, backend=backend), truth)


def test_any_angle_can_be_searched():
    truth = [[20.5, -11.25, 97], [-40, 3.7, -178.5]]
    pictures = [view(CAMERA, SIZE, *pose) for pose in [[], *truth]]
    assert_poses(align(pictures, "max-angle=180 max-shift=0.12"), truth)


def test_each_model_finds_only_what_it_has():
    pictures = [view(CAMERA, SIZE), view(CAMERA, SIZE, 30.3, -8.6, -7, 1.13)]
    (result,) = align(pictures, "model=similarity")
    assert_poses([result], [[30.3, -8.6, -7]])
    assert abs(result["scale"] - 1.13) < 3e-4

    pictures[1] = view(CAMERA, SIZE, 5, 5, 0.2, 1.003)
    (rigid,), (shifted,) = align(pictures), align(pictures, "model=translation")
    assert rigid["scale"] == shifted["scale"] == 1 and shifted["angle"] == 0 < rigid["angle"]


def test_a_turn_is_rigid_on_the_screen_when_pixels_are_not_square():
    pictures = [view(CAMERA, SIZE), view(CAMERA, SIZE, 12.4, 6, 11, pixel_shape=4 / 3)]
    assert_poses(align(pictures, tags="pixel-aspect-ratio=4/3"), [[12.4, 6, 11]])


def test_the_roi_chooses_a_part_on_a_ground_that_stays():
    thing, ground = photograph("astronaut")[40:180, 150:290], view(photograph("grass"), SIZE)
    mask = np.pad(np.ones(thing.shape), ((50, 98), (30, 214)))
    scene, pose = np.pad(thing, ((50, 98), (30, 214))), (60.5, 31.25, 6)
    pictures = [
        np.where(view(100 * mask + 30, SIZE, *each) > 80, view(scene, SIZE, *each), ground)
        for each in ([], pose)
    ]
    assert np.abs(poses(align(pictures, "min-score=0.3"))).max() < 0.05
    assert np.abs(poses(align(pictures, "roi=36,56,128,128")) - pose).max() < 0.05


@pytest.mark.parametrize("name", ["camera", "text"])
def test_a_blank_frame_or_another_part_is_not_aligned_and_passes_unmoved(name, tmp_path):
    others = [photograph(other) for other in ("coffee", "brick", "moon")]
    reference = printed_text(*SIZE) if name == "text" else CAMERA
    scenes = [reference, np.full(SIZE, 90), printed_text(*SIZE, seed=1), *others]
    pictures = [*gray(view(scene, SIZE) for scene in scenes), [np.zeros(SIZE, "u1")]]
    element = f"cudaalign match-brightness=true location={tmp_path}/results"
    assert np.array_equal(process_all(element, "GRAY8", pictures), pictures)
    for result in read_results(tmp_path / "results")[1:]:
        assert not result["aligned"] and result["score"] < 0.4
        assert (result["x"], result["y"], result["angle"], result["scale"]) == (0, 0, 0, 1)


def test_the_same_outline_is_not_enough():
    good = part(*SIZE)
    bare = np.where(np.pad(np.ones(np.array(SIZE) - 78, bool), 39), 170, good)
    results = align([good, view(good, SIZE, 5, 3, 2), good[::-1, ::-1], bare])
    assert [result["aligned"] for result in results] == [True, False, False]


def test_a_pattern_that_repeats_exactly_is_ambiguous():
    y, x = np.mgrid[:600, :700]
    board = cv2.GaussianBlur(60.0 + 120 * ((x // 32 + y // 32) % 2), (0, 0), 1)
    results = align([view(board, SIZE), view(board, SIZE, 3.3, -2.1, 1)])
    assert_poses(results, [[3.3, -2.1, 1]])
    assert results[0]["ambiguous"]


def test_blank_frames_at_the_start_do_not_become_the_reference():
    pictures = gray(
        [np.full(SIZE, -99), np.full(SIZE, 16), *(view(CAMERA, SIZE, x) for x in (0, 4))]
    )
    results = measure_all("cudaalign", "GRAY8", pictures)
    assert not results[0]["aligned"] and not results[1]["aligned"]
    assert_poses(results[2:], [[0, 0, 0], [4, 0, 0]])


def test_a_narrow_range_of_deep_samples_is_enough():
    truth = [[17.3, -9.6, 4]]
    pictures = [[(29000 + view(CAMERA, SIZE, *pose) / 4).astype("u2")] for pose in [[], *truth]]
    assert_poses(measure_all("cudaalign", "GRAY16_LE", pictures)[1:], truth)


@pytest.mark.parametrize("format", [*frames.COMMON_FORMATS, "GBR", "RGBA64_LE"])
def test_every_format_comes_back_with_the_brightness_and_the_edges_of_the_reference(format):
    full, yuv = frames.full_scale(format), format not in (*frames.RGB, *frames.GRAY)
    scene = textured(format, 96, 128)
    reference, moved = [], []
    for i, (whole, shape) in enumerate(zip(scene, frames.shapes(format, 80, 112))):
        x, y = 8 * shape[1] // 112, 4 * shape[0] // 80
        reference.append(whole[: shape[0], : shape[1]])
        piece = whole[y : y + shape[0], x : x + shape[1]]
        offset = 0.2 * (full + 1) / 2 if yuv and i else 0.05 * full
        moved.append(piece if i == 3 else np.rint(0.8 * piece + offset).astype(piece.dtype))
    first, second = process_all("cudaalign match-brightness=true", format, [reference, moved])
    frames.assert_within(first, reference, 0)
    frames.assert_within(second, reference, 2 * full / 255)
    assert np.array_equal(second[0][:, :7], reference[0][:, :7])


def test_a_file_is_the_reference_and_regions_move_with_the_picture(tmp_path):
    cv2.imwrite(str(tmp_path / "good.png"), gray([view(CAMERA, SIZE)])[0][0])
    boxes = regions.add([("mark", 100, 100, 30, 20), ("gone", 0, 0, 20, 20)])
    element = f"cudaalign backend=cpu reference-file={tmp_path}/good.png location={tmp_path}/out"
    pipeline = f"{boxes} ! {element} ! {regions.record(tmp_path / 'regions')} ! fakesink"
    feed(pipeline, "GRAY8", gray([view(CAMERA, SIZE, 40.5, -24.5)]))
    (result,) = read_results(tmp_path / "out")
    assert abs(result["coverage"] - (1 - 40.5 / 384) * (1 - 24.5 / 288)) < 1e-3
    assert regions.recorded(tmp_path / "regions") == [[("mark", 59, 124, 31, 21, None)]]


def test_without_apply_it_only_measures_and_with_an_interval_it_still_moves():
    pictures = gray([view(CAMERA, SIZE, x) for x in (0, 6, 12)], noise=0)
    assert np.array_equal(process_all("cudaalign apply=false", "GRAY8", pictures), pictures)
    for picture in process_all("cudaalign interval=10000000000", "GRAY8", pictures):
        frames.assert_within(picture, pictures[0], 1)


def test_bad_settings_are_refused_with_their_cause(tmp_path):
    cv2.imwrite(str(tmp_path / "good.png"), CAMERA)
    message = refusal(f"cudaalign reference-file={tmp_path}/good.png")
    assert "reference-file: the image is 512x512, but the stream is 64x48" in message
    assert "there is no such file" in refusal(f"cudaalign reference-file={tmp_path}/none.png")
    element = "cudaresize width=8000 height=8000 ! cudaalign roi=0,0,24,24 max-shift=1"
    assert "the search for 24x24 pixels in a 8000x8000 frame is too large" in refusal(element)
