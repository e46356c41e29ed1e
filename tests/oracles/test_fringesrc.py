import numpy as np
import pytest

import frames
from fringes import TAU, grid, peaks, render
from support import launch

SHAPE = (76, 99)


def generate(properties, folder, count=1, format="GRAY8"):
    caps = f"video/x-raw,format={format},width={SHAPE[1]},height={SHAPE[0]},framerate=2/1"
    launch(f"fringesrc num-buffers={count} {properties} ! {caps} ! filesink location={folder}/raw")
    return [gray for (gray,) in frames.unpack(format, *SHAPE, (folder / "raw").read_bytes())]


def surface(scene, seconds):
    """As docs/fringesrc.md has it."""
    column, row = grid(SHAPE)
    p = (2 * column + 1 - SHAPE[1] + 1j * (2 * row + 1 - SHAPE[0])) / min(SHAPE)
    a = TAU * seconds / 4
    turned, moved = 3 * p * np.exp(-1j * a), p - np.exp(1j * a) / 4
    shape = {
        "flat": 0 * row,
        "peaks": peaks(turned.real, turned.imag) / 8.1062,
        "waves": np.sin(8 * p.real + 6 * p.imag - a),
        "hemisphere": np.sqrt(np.maximum(0, 1 - 4 * abs(moved) ** 2)),
        "step": np.maximum(abs(moved.real), abs(moved.imag)) < 0.4,
    }[scene]
    return shape * np.sin(np.pi / 2 * min(seconds, 1)) ** 2


@pytest.mark.parametrize("scene", ["flat", "peaks", "waves", "hemisphere", "step"])
def test_scenes_follow_their_formulas(scene, tmp_path):
    got = generate(f"scene={scene} period=7.5 angle=25 amplitude=-5", tmp_path, 6)
    want = [render(-5 * surface(scene, i / 2), 7.5, 25, noise=0) for i in range(6)]
    frames.assert_within(got, want, 1)


def test_gamma_and_shading_follow_their_formulas(tmp_path):
    column, row = grid(SHAPE)
    squares = ((2 * column + 1 - SHAPE[1]) ** 2 + (2 * row + 1 - SHAPE[0]) ** 2) / min(SHAPE) ** 2
    want = render(0 * row, 12, gamma=2.2, noise=0, albedo=1 - 0.7 * (1 - np.exp(-squares)))
    frames.assert_within(generate("gamma=2.2 shading=0.7", tmp_path), [want], 1)


def test_16_bits(tmp_path):
    got = generate("", tmp_path, format="GRAY16_LE")
    frames.assert_within(got, [render(np.zeros(SHAPE), 12, noise=0, full=65535)], 1)


def test_noise_is_gaussian_new_in_each_frame_and_the_same_in_each_run(tmp_path):
    got = generate("scene=flat noise=5", tmp_path, 2)
    first, second = (np.array(got, float) - render(np.zeros(SHAPE), 12, noise=0)).reshape(2, -1)
    assert first.std() == pytest.approx(5, rel=0.04) and abs(first.mean()) < 0.2
    assert np.mean(abs(first) > 10) == pytest.approx(0.036, abs=0.01)
    assert abs(np.corrcoef([first[1:], first[:-1], second[1:]]) - np.eye(3)).max() < 0.05
    assert np.array_equal(got, generate("scene=flat noise=5", tmp_path, 2))


def test_a_period_under_2_is_an_error():
    assert "period: 1.5 is under 2" in launch("fringesrc period=1.5 ! fakesink", ok=False).stderr
