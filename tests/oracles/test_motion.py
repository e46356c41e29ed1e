import cv2
import numpy as np
import pytest

import frames
import regions
import scenes
from measuring import measure_all, measure_series
from support import feed, process_all, quote, refusal

HEIGHT, WIDTH = 120, 160
BOX = 40, 30, 24, 20
ROOM = 40 + 0.55 * scenes.photograph("camera", HEIGHT, WIDTH)


def shoot(pictures, noise=2):
    random = np.random.default_rng(0)
    noisy = (picture + random.normal(0, noise, picture.shape) for picture in pictures)
    return [[np.clip(np.rint(picture), 0, 255).astype("u1")] for picture in noisy]


def with_thing(picture=ROOM, box=BOX, level=250):
    x, y, width, height = box
    picture = picture.copy()
    picture[y : y + height, x : x + width] = level
    return picture


def boxes(result):
    assert result["moving"] == (result["count"] > 0) and len(result["area"]) == result["count"]
    return list(zip(*(result[field] for field in ("x", "y", "width", "height"))))


def find(pictures, settings="", noise=2):
    return list(map(boxes, measure_all(f"cudamotion {settings}", "GRAY8", shoot(pictures, noise))))


def scores(kind, noise):
    pictures, truth = scenes.scene(kind, noise)
    planes = [list(picture.transpose(2, 0, 1)) for picture in pictures]
    masks = [mask[0] > 0 for mask in process_all("cudamotion output=mask", "RGB", planes)]
    return scenes.f_measure(masks, truth), *scenes.mog2(pictures, truth)


@pytest.mark.parametrize(
    "kind", ["plain", "slow", "fast", "stops", "flicker", "blink", "swell", "lamp"]
)
def test_its_masks_are_better_than_those_of_mog2(kind):
    each = np.array([scores(kind, noise) for noise in (1, 5, 15)])
    ours, mog2, cleaned_mog2 = each.mean(0)
    assert each[:, 0].min() > 0.93 and ours >= mog2 and ours >= cleaned_mog2


@pytest.mark.parametrize("format", frames.COMMON_FORMATS)
def test_every_format_gives_the_box_the_mask_and_the_background(format):
    scale = frames.full_scale(format) / 255
    empty = frames.flat(format, HEIGHT, WIDTH, [round(v * scale) for v in (90, 140, 110, 77)])
    full = [with_thing(empty[0], level=round(220 * scale)), *empty[1:]]
    pictures = [empty] * 3 + [full]
    results = measure_all("cudamotion", format, pictures)
    assert list(map(boxes, results)) == [[], [], [], [BOX]]
    assert results[-1]["area"] == [480] and results[-1]["changed-fraction"] == 480 / ROOM.size

    mask = with_thing(np.zeros_like(empty[0]), level=frames.full_scale(format))
    got = process_all("cudamotion output=mask", format, pictures)[-1]
    frames.assert_within(got, frames.as_gray(format, mask, empty), 0)
    got = process_all("cudamotion output=background", format, pictures)[-1]
    frames.assert_within(got, empty, scale / 2)


def test_a_colour_of_the_same_brightness_is_found():
    empty = frames.flat("NV12", HEIGHT, WIDTH, [90, 128, 128])
    red = [*empty[:2], with_thing(empty[2], [side // 2 for side in BOX], 160)]
    assert boxes(measure_all("cudamotion", "NV12", [empty, red])[-1]) == [BOX]


def test_a_warm_body_in_a_thermal_picture_is_found():
    room = 29000 + 14 * ROOM
    random = np.random.default_rng(0)
    pictures = [room] * 30 + [room + with_thing(0 * room, level=300)]
    noisy = [[np.rint(each + random.normal(0, 8, room.shape)).astype("<u2")] for each in pictures]
    assert list(map(boxes, measure_all("cudamotion", "GRAY16_LE", noisy))) == [[]] * 30 + [[BOX]]


@pytest.mark.parametrize("noise", [0, 1, 5, 15])
def test_noise_is_no_motion(noise):
    assert not any(find([ROOM] * 200, noise=noise))


@pytest.mark.parametrize("steps", [1, 25])
@pytest.mark.parametrize("gain, offset", [(1.2, 0), (0.5, 0), (1, 25), (1.7, 0)])
def test_light_is_no_motion_but_an_object_in_it_is(steps, gain, offset):
    shares = np.clip((np.arange(70) - 29) / steps, 0, 1)
    lit = [ROOM * (1 + (gain - 1) * share) + offset * share for share in shares]
    assert find([*lit, with_thing(lit[-1], (100, 10, 24, 20), 0)]) == [[]] * 70 + [
        [(100, 10, 24, 20)]
    ]


@pytest.mark.parametrize("level", [0, 255])
@pytest.mark.parametrize("gain", [0.8, 1.2])
def test_light_is_no_motion_between_wide_bars(level, gain):
    pictures = shoot([ROOM] * 30 + [gain * ROOM] * 20)
    boxed = [[np.pad(p, [(0, 0), (150, 150)], constant_values=level)] for (p,) in pictures]
    assert not any(map(boxes, measure_all("cudamotion", "GRAY8", boxed)))


def test_a_dark_object_behind_a_bright_one_is_no_shadow():
    road = np.full_like(ROOM, 110)
    pictures = [road] * 30 + [with_thing(road)] * 10 + [road] * 20 + [with_thing(road, level=70)]
    assert find(pictures)[-1] == [BOX]


def test_regular_traffic_is_no_blinking_light_at_a_long_learning_time():
    found = find(([ROOM] * 45 + [with_thing()] * 5) * 12, "learning-time=600000000000")
    assert found[49::50] == [[BOX]] * 12


def test_parts_inside_another_box_join_it():
    wall = np.full_like(ROOM, 60)
    ring = with_thing(with_thing(wall, (20, 10, 100, 100)), (26, 16, 88, 88), 60)
    assert find([wall] * 5 + [with_thing(ring, (42, 32, 56, 56))])[-1] == [(20, 10, 100, 100)]


def test_the_background_of_a_roi_at_an_odd_position_has_its_colour():
    picture = frames.flat("I420", 48, 64, [60, 90, 200])
    for got in process_all("cudamotion output=background roi=1,1,32,32", "I420", [picture] * 3):
        frames.assert_within(got, picture, 0)


def test_a_light_in_a_black_room_or_a_turned_camera_starts_a_new_background():
    for before in np.full_like(ROOM, 3), np.where(ROOM > 120, 20, 230):
        found = find([before] * 30 + [ROOM] * 10 + [with_thing()])
        assert found == [[]] * 40 + [[BOX]]


def test_a_camera_that_drifts_and_shakes_sees_no_motion():
    shake = np.random.default_rng(1).uniform(-0.7, 0.7, 200)
    moves = (np.float32([[1, 0, i / 25], [0, 1, shake[i]]]) for i in range(200))
    size, border = (WIDTH, HEIGHT), cv2.BORDER_REPLICATE
    assert not any(find([cv2.warpAffine(ROOM, m, size, borderMode=border) for m in moves]))


def test_a_blinking_light_is_learnt():
    found = find([with_thing() if i % 8 >= 4 else ROOM for i in range(200)])
    assert found[4] == [BOX] and not any(found[100:])


WAVES = {
    "switched": lambda turns: turns % 1 < 0.5,
    "smooth": lambda turns: np.sin(np.pi * turns) ** 2,
    "around the background": lambda turns: np.sin(2 * np.pi * turns) / 3,
}
GLOW = 200 * np.exp(-np.sum((np.indices(ROOM.shape).T - (60, 80)).T ** 2, 0) / 200)


@pytest.mark.parametrize("wave", WAVES)
@pytest.mark.parametrize("hertz", [0.5, 1.3, 3, 6])
def test_a_light_that_starts_to_blink_is_motion_only_at_first(wave, hertz):
    lit = [ROOM + GLOW * WAVES[wave](hertz * i / 25) for i in range(600)]
    found = find([ROOM] * 75 + lit)
    assert any(found[75:100]) and not any(found[75 + 125 :])


def test_the_coloured_halo_of_a_light_is_learnt_with_it():
    lit = [[ROOM, ROOM, ROOM + GLOW * (i >= 75 and i % 25 < 12)] for i in range(250)]
    planes = [[plane for (plane,) in shoot(picture)] for picture in lit]
    found = list(map(boxes, measure_all("cudamotion", "RGB", planes)))
    assert found[75] and not any(found[125:])


def test_a_known_light_stays_known_while_the_exposure_changes():
    gains = np.interp(np.arange(300), [150, 175, 225, 250], [1, 0.6, 0.6, 1])
    assert not any(find([g * (ROOM + GLOW / 3 * (i % 20 >= 10)) for i, g in enumerate(gains)])[75:])


@pytest.mark.parametrize("hertz", [1, 4])
def test_an_object_in_front_of_a_known_light_is_found(hertz):
    wall = np.full_like(ROOM, 100)
    lit = [
        with_thing(wall, (40, 30, 80, 60), 100 + 70 * (hertz * i / 25 % 1 < 0.5))
        for i in range(160)
    ]
    lefts = range(0, 120, 2)
    passing = [with_thing(each, (x, 50, 20, 20), 40) for each, x in zip(lit[100:], lefts)]
    masks = process_all("cudamotion output=mask", "GRAY8", shoot(lit[:100] + passing))
    assert not np.any(masks[75:100])
    for (mask,), x in zip(masks[100:], lefts):
        assert np.mean(mask[50:70, x : x + 20] > 0) > 0.7


def test_a_known_light_that_stays_on_is_motion_again():
    found = find([with_thing() if i % 20 >= 10 or i >= 100 else ROOM for i in range(200)])
    assert not any(found[50:150]) and found[160:] == [[BOX]] * 40


@pytest.mark.parametrize("speed", [2, 8, 16, 24])
@pytest.mark.parametrize("period", [15, 25])
def test_plain_parts_on_a_conveyor_are_no_blinking_light(speed, period):
    truth = np.zeros((250, HEIGHT, WIDTH), bool)
    for i, inside in enumerate(truth):
        travelled = speed * (i - 25) - np.arange(WIDTH)
        inside[40:80] = (travelled >= 0) & (travelled % (speed * period) < min(7 * speed, 32))
    masks = process_all("cudamotion output=mask", "GRAY8", shoot(90 + 50 * truth))
    assert scenes.f_measure([mask > 0 for (mask,) in masks[150:]], truth[150:]) > 0.93


def test_an_object_that_stops_becomes_background_after_the_learning_time():
    found = find([ROOM] * 60 + [with_thing()] * 70, "learning-time=2000000000")
    assert found[60:109] == [[BOX]] * 49 and not any(found[:60] + found[112:])


def test_an_object_in_the_first_frames_leaves_only_a_brief_ghost():
    assert not any(find([with_thing()] * 3 + [ROOM] * 40)[15:])


def test_threshold_area_and_ignored_areas_count_and_instances_are_apart():
    wall = np.full((HEIGHT, WIDTH), 100.0)
    faint, small, large = (10, 10, 20, 20), (60, 60, 10, 10), (100, 50, 40, 40)
    busy = with_thing(with_thing(with_thing(wall, faint, 108), small), large)
    wanted = {
        "": [large, small],
        "threshold=5": [large, faint, small],
        "min-area=101": [large],
        "ignore=55,55,20,20": [large],
        f"ignore={quote('120,0,159,0,159,119,120,119')}": [(100, 50, 20, 40), small],
        "roi=50,40,41,41": [small],
        "roi=50,40,110,80 ignore=100,0,60,120": [small],
    }
    elements = [f"cudamotion {settings}" for settings in wanted]
    together = measure_series(elements, "GRAY8", shoot([wall] * 5 + [busy], 0))
    assert [boxes(results[-1]) for results in together] == list(wanted.values())


def test_boxes_are_regions(tmp_path):
    pipeline = f"cudamotion backend=cpu ! {regions.record(tmp_path / 'r')} ! fakesink"
    feed(pipeline, "GRAY8", shoot([ROOM, ROOM, with_thing()]))
    assert regions.recorded(tmp_path / "r") == [[], [], [("motion", *BOX, None)]]


@pytest.mark.parametrize("size", [(1, 1), (1, 50), (3, 2)])
def test_tiny_frames_are_no_error(size):
    pictures = [frames.noise("I420", *size, seed) for seed in range(4)]
    assert len(process_all("cudamotion output=background", "I420", pictures)) == 4


def test_areas_that_cannot_be_read_are_refused():
    assert refusal("cudamotion backend=cpu ignore=1,2,3").startswith("ignore: ")
