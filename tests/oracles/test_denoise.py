import shutil
import subprocess

import cv2
import numpy as np
import pytest
import skimage.data

import frames
from measuring import textured
from scenes import photograph
from support import process, process_all, refusal

HEIGHT, WIDTH, COUNT, SETTLED = 120, 160, 30, 10


def video(pan=0):
    """RGB from 0 to 255: a room that something crosses."""
    room = 20 + 0.8 * photograph("coffee", HEIGHT, WIDTH + pan * COUNT).astype("f4")
    clean = np.array([room[:, pan * i : pan * i + WIDTH] for i in range(COUNT)])
    for i, frame in enumerate(clean):
        frame[40:80, 4 * i : 4 * i + 40] = 20 + 0.8 * photograph("astronaut", 40, 40)
    return clean


def with_noise(clean, sigma, full=255):
    noise = np.random.default_rng(0).normal(0, sigma, clean.shape)
    return np.clip(np.rint(clean + noise), 0, full).astype("u1" if full == 255 else "<u2")


def denoise(noisy, settings="", format="GRAY8"):
    outputs = process_all(f"cudadenoise {settings}", format, [[frame] for frame in noisy])
    return np.array(outputs)[:, 0]


def psnr(got, clean, full=255):
    error = np.array(got, float)[SETTLED:] - np.array(clean)[SETTLED:]
    return 10 * np.log10(full**2 / max(np.mean(error**2), 1e-9))


@pytest.mark.parametrize("size, color, space", [(3, 10, 1), (5, 25, 3), (9, 75, 75), (31, 40, 6)])
@pytest.mark.parametrize("shape", [(67, 131), (1, 1), (2, 40)])
def test_without_history_it_is_opencvs_bilateral_filter(backend, shape, size, color, space):
    plane = with_noise(photograph("camera", *shape), 12)
    element = f"cudadenoise temporal=0 size={size} sigma-color={color} sigma-space={space}"
    # In floats, because Intel's library truncates in some builds of OpenCV.
    want = cv2.bilateralFilter(plane.astype("f4"), size, color, space)
    got = process(element, "GRAY8", [plane], backend=backend)
    frames.assert_within(got, [want], 0.51)
    frames.assert_within(got, [cv2.bilateralFilter(plane, size, color, space)], 1)


@pytest.mark.parametrize("format", frames.COMMON_FORMATS)
def test_each_component_is_filtered_by_itself_at_its_depth(format):
    picture, sigma = textured(format, 37, 50), frames.full_scale(format) // 8
    got = process(f"cudadenoise temporal=0 sigma-color={sigma} sigma-space=2", format, picture)
    want = frames.each_color(lambda p: cv2.bilateralFilter(p.astype("f4"), 0, sigma, 2), picture)
    frames.assert_within(got, want, 1)


def test_faint_noise_on_a_moving_texture_is_still_reduced():
    clean = video(pan=3)[..., 1]
    noisy = with_noise(clean, 3)
    assert psnr(denoise(noisy), clean) > psnr(noisy, clean) + 1


@pytest.mark.parametrize(
    "sigma, pan, lead", [(3, 0, 2), (10, 0, 2), (25, 0, 2), (10, 3, 0), (25, 3, 0)]
)
def test_it_beats_the_best_bilateral_filter(sigma, pan, lead):
    clean = video(pan)[..., 1]
    noisy = with_noise(clean, sigma)
    best = max(
        psnr([cv2.bilateralFilter(frame, 7, color * sigma, space) for frame in noisy], clean)
        for color in (1.5, 2, 2.5, 3, 4)
        for space in (0.8, 1.2, 2, 3)
    )
    assert psnr(denoise(noisy), clean) >= best + lead


if shutil.which("ffmpeg"):

    def test_it_beats_the_best_hqdn3d():
        clean = video()[..., 1]
        noisy = with_noise(clean, 10)

        def hqdn3d(space, time):
            raw = f"-f rawvideo -pix_fmt gray -s {WIDTH}x{HEIGHT}"
            command = f"ffmpeg -v error {raw} -i - -vf hqdn3d={space}:0:{time}:0 {raw} -"
            output = subprocess.check_output(command.split(), input=noisy.tobytes())
            return np.frombuffer(output, "u1").reshape(noisy.shape)

        best = max(psnr(hqdn3d(s, t), clean) for s in (4, 10, 20) for t in (15, 30, 50))
        assert psnr(noisy, clean) + 3 < best <= psnr(denoise(noisy), clean)


@pytest.mark.parametrize("format", frames.COMMON_FORMATS)
def test_every_component_of_every_format_gains(format):
    full, shapes = frames.full_scale(format), frames.shapes(format, HEIGHT, WIDTH)
    source = video()[:16] * full / 255
    clean = [
        np.array([cv2.resize(frame[..., i % 3], shape[::-1]) for frame in source])
        for i, shape in enumerate(shapes)
    ]
    noisy = [with_noise(each, full / 25, full) for each in clean]
    outputs = process_all("cudadenoise", format, list(zip(*noisy)))
    for i, got in enumerate(zip(*outputs)):
        if i == 3:
            assert np.array_equal(got, noisy[3])
        else:
            assert psnr(got, clean[i], full) > psnr(noisy[i], clean[i], full) + 5


def test_faint_noise_of_a_thermal_camera_is_averaged_finer_than_a_count():
    clean = 29000 + 4 * video()[:1, ..., 1].repeat(COUNT, 0)
    noisy = with_noise(clean, 4, 65535)
    assert psnr(denoise(noisy, "spatial=0", "GRAY16_LE"), clean) > psnr(noisy, clean) + 10


@pytest.mark.parametrize("name, least", [("camera", 50), ("brick", 50), ("gravel", 40)])
@pytest.mark.parametrize("pan", [0, 2])
def test_a_clean_clip_is_not_softened(name, least, pan):
    image = getattr(skimage.data, name)()
    clean = [image[:400, pan * i : pan * i + 400] for i in range(14)]
    assert psnr(denoise(clean), clean) > least


@pytest.mark.parametrize("rows, level", [(32, 16), (160, 16), (160, 255)])
def test_bars_and_clipped_areas_do_not_hide_the_noise(rows, level):
    clean = video()[..., 1]
    noisy = with_noise(clean, 10)
    boxed = denoise(np.pad(noisy, [(0, 0), (rows, rows), (0, 0)], constant_values=level))
    assert psnr(boxed[:, rows:-rows], clean) > psnr(denoise(noisy), clean) - 0.5


@pytest.mark.parametrize("step", [0, 3])
def test_text_on_white_is_no_noise(step):
    page = np.full((400, 320), 255, "u1")
    for y in range(20, 400, 24):
        cv2.putText(page, f"The quick brown fox {y} jumps", (5, y), 0, 0.6, 0, 1, cv2.LINE_AA)
    clean = [page[step * i : step * i + 240] for i in range(14)]
    assert psnr(denoise(clean), clean) > 60


def test_coarse_noise_is_found_too():
    clean = np.full((COUNT, HEIGHT, WIDTH), 100.0)
    white = np.random.default_rng(1).normal(0, 22, clean.shape)
    noisy = np.rint(clean + [cv2.GaussianBlur(frame, (0, 0), 0.8) for frame in white]).astype("u1")
    assert psnr(denoise(noisy), clean) > psnr(noisy, clean) + 5


@pytest.mark.parametrize("steps", [1, 12])
def test_a_change_of_exposure_costs_no_history(steps):
    steady = 0.8 * video()[:1, ..., 1].repeat(COUNT, 0)
    gains = 1 + 0.2 * np.clip((np.arange(COUNT) - 14) / steps, 0, 1)
    scores = [
        psnr(denoise(with_noise(clean, 10), "spatial=0"), clean)
        for clean in (steady, steady * gains[:, None, None])
    ]
    assert scores[1] > scores[0] - 1.5


@pytest.mark.parametrize("side, level", [(16, 220), (16, 70), (2, 220)])
def test_a_square_leaves_no_trail(side, level):
    clean = np.full((COUNT, 64, 20 * COUNT), 30.0)
    places = [np.s_[21 : 21 + side, 19 * i + 1 : 19 * i + 1 + side] for i in range(COUNT)]
    for frame, place in zip(clean, places):
        frame[place] = level
    error = denoise(with_noise(clean, 8)) - clean
    for lag in 0, 1:
        shift = np.mean([error[i][places[i - lag]] for i in range(SETTLED, COUNT)])
        assert abs(shift) < 8 / 2


def test_strengths_and_a_given_noise_count():
    clean = video()[:1, ..., 1].repeat(COUNT, 0)
    noisy = with_noise(clean, 10)
    for settings in "temporal=0 spatial=0", "noise=0":
        assert np.array_equal(denoise(noisy, settings), noisy)
    for weaker, stronger in [
        ("spatial=0 temporal=0.3", "spatial=0"),
        ("temporal=0 spatial=0.5", "temporal=0"),
        ("noise=5", "noise=10"),
    ]:
        assert psnr(denoise(noisy, weaker), clean) < psnr(denoise(noisy, stronger), clean) - 1


@pytest.mark.parametrize(
    "settings, message",
    [
        ("size=4", "size: 4 is even; it must be odd"),
        ("size=1", "size: 1 would filter nothing; give 0, or at least 3"),
        ("noise=-0.5", "noise: it is negative; only -1 has a meaning"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    assert refusal(f"cudadenoise backend=cpu {settings}") == message
