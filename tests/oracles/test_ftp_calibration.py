"""cudaftp's averaged reference, its calibration from planes, and point clouds, on rendered rigs."""

import cv2
import numpy as np
import pytest

from fringes import grid, read_cloud, render, rms, scan, scan_apart
from rigs import Rig, mound
from support import feed, launch, process_all, refusal

SMALL = Rig(shape=(120, 160), pixel_size=1, plane_period=8)


def calibration(rig, folder, real=(2, 20, 50), stated=None, full=255):
    """Saves the planes, and returns the properties."""
    folder.mkdir(exist_ok=True)
    for number, height in enumerate(real):
        picture = height if isinstance(height, np.ndarray) else rig.photograph(height, number, full)
        cv2.imwrite(str(folder / f"plane{number}.png"), picture)
    heights = stated or ",".join(map(str, real))
    return f"calibration-location={folder}/plane%d.png calibration-heights={heights}"


RIGS = {
    "15°, nearer": Rig(),
    "15°, further": Rig(projector_distance=1000, baseline=270, plane_period=4.5),
    "5°": Rig(turn=5, projector_distance=700, baseline=160),
    "10°, from the left": Rig(turn=-10, projector_distance=900, baseline=-220),
    "15°, fringes at 30°": Rig(angle=30),
    "parallel, linear": Rig(turn=0, projector_distance=800, baseline=200, gamma=1),
}


@pytest.mark.parametrize("name", RIGS)
def test_a_rig_comes_back_within_a_500th_of_50_mm(backend, name, tmp_path):
    rig, plates = RIGS[name], [0, 5, 12, 19, 25, 32, 38, 44, 50]
    properties = calibration(rig, tmp_path)
    # Only a turned projector can tell the fringe order of a plate that fills the view.
    order = "" if rig.turn else "zero-order=previous"
    pictures = [rig.photograph(surface, 9 + i) for i, surface in enumerate([*plates, mound])]
    (flat, results), (raised, _) = scan_apart(
        [pictures[:-1], [pictures[0], pictures[-1]]], backend, [f"{properties} {order}", properties]
    )
    errors = abs(flat - np.array(plates)[:, None, None]), abs(raised[1] - rig.points(mound)[2])
    print(
        f"{name}: largest {errors[0].max():.3f} and {errors[1].max():.3f}, RMS {rms(errors[1]):.3f}"
    )
    assert errors[0].max() < 0.1 and errors[1].max() < 0.1
    assert results[0]["unit"] == "mm" and results[0]["gamma"] == pytest.approx(rig.gamma, rel=0.08)


def test_a_tilted_plate_near_the_plane_is_not_taken_for_a_level_one_above_it(tmp_path):
    rig = Rig(shape=(240, 320), pixel_size=0.8, plane_period=8)
    wedges = [
        lambda x, y, s=slope: 3 + s * x + 0.003 * y for slope in np.arange(-0.04, 0.04, 0.004)
    ]
    ((maps, _),) = scan([calibration(rig, tmp_path)], [rig.photograph(s, 9) for s in (0, *wedges)])
    assert abs(maps[1:] - [rig.points(wedge)[2] for wedge in wedges]).max() < 0.3


@pytest.mark.parametrize(
    "real, stated",
    [
        ((50, 2, 20), None),
        ((0, 2, 20, 50), None),
        ((-2, -20, 30), None),
        ((3, 30), None),
        ((2.5, 20, 50), '"[2.5, 20, 50]"'),
        ((2, 20, 50), '" 2 20 50 "'),
        ((2, 20, 50), '"2;20;50"'),
    ],
)
def test_planes_in_any_order_and_number(real, stated, tmp_path):
    properties = calibration(SMALL, tmp_path, real, stated)
    # The lengths are replaced, and so is what a region leaves out.
    other = f"{properties} distance=1 baseline=1 plane-period=1 roi=12,8,140,100"
    for maps, _ in scan([properties, other], [SMALL.photograph(h, 9) for h in (0, 4)]):
        assert abs(maps[1] - 4).max() < 0.3 and np.mean(maps[1]) == pytest.approx(4, abs=0.02)


def test_two_planes_get_a_warning_and_a_shift_of_a_whole_fringe_none(tmp_path):
    # The plane at 20 mm looks like the reference.
    rig = Rig(0, 800, 195, plane_period=5 * np.hypot(195, 800) / 800, shape=(120, 160))
    for heights in (2, 20, 50), (2, 20):
        properties = calibration(rig, tmp_path / str(len(heights)), heights)
        pictures = [[rig.photograph(0, 9)]] * 2
        done = feed(f"cudaftp backend=cpu {properties} ! fakesink", "GRAY8", pictures)
        assert (done.stdout + done.stderr).count("cannot check each other") == (len(heights) == 2)


def test_12_bit_planes_with_a_reference_file_and_a_glint(tmp_path):
    glinting = SMALL.photograph(20, 1, 4095)
    glinting[50:54, 60:64] = 4095
    properties = calibration(SMALL, tmp_path, (2, glinting, 50), "2,20,50", 4095)
    cv2.imwrite(str(tmp_path / "flat.png"), SMALL.photograph(0, 7, 4095))
    ((maps, _),) = scan(
        [f"{properties} reference-file={tmp_path}/flat.png bit-depth=12"],
        [SMALL.photograph(4, 9, 4095)],
        "GRAY16_LE",
    )
    assert np.isnan(maps[0, 50:54, 60:64]).all() and np.isnan(maps).sum() < 50
    assert np.nanmax(abs(maps - 4)) < 0.3


def test_a_shadow_stays_invalid_although_the_gamma_lifts_its_noise(backend, tmp_path):
    rig = Rig(shape=(240, 320))
    x, y = grid(rig.shape)
    lit = np.hypot(x - 160, y - 120) > 60
    dark = np.random.default_rng(0).normal(3, 2, rig.shape).clip(0).astype("u1")
    pictures = [rig.photograph(0, 8), np.where(lit, rig.photograph(3, 9), dark)]
    ((maps, _),) = scan([calibration(rig, tmp_path)], pictures, backend=backend)
    valid = ~np.isnan(maps[1])
    assert np.mean(valid[~lit]) < 0.03 and np.mean(valid[lit]) > 0.99


def half_covered(height):
    return np.where(grid(SMALL.shape)[0] < 80, SMALL.photograph(height), SMALL.photograph(0))


@pytest.mark.parametrize(
    "real, stated, message",
    [
        ((2, 20), "2,20,50", 'need pictures 0 to 2, but cannot read an image from "./plane2.png"'),
        ((2, 20, 50), "2,20", 'there are 2 heights, but more pictures: "./plane2.png" has none'),
        ((2,), "2", "calibration-heights: give at least two heights besides 0"),
        ((0, 2), None, "calibration-heights: give at least two heights besides 0"),
        ((2, 20, 20), None, "calibration-heights: two planes are at 20 mm"),
        ((2, 20), "2,20mm", '"20mm" is not a number'),
        ((2, 20), ",".join(map(str, range(17))), "there are 17 heights, and the most is 16"),
        ((2, np.zeros((9, 9), "u1")), "2,20", '"./plane1.png": the image is 9x9, but the stream'),
        ((2, np.zeros(SMALL.shape, "u1")), "2,20", "the plane at 20 mm has no fringes like"),
        ((0, 20, 50), "2,20,50", "the plane at 2 mm shows the same fringes as"),
        ((2, 20, 20), "2,20,50", "the plane at 50 mm shows the same fringes as"),
        ((2, half_covered(20), 50), "2,20,50", "contradict"),
        *[
            (real, "2,20,50", "contradict")
            for real in [
                (2, 50, 20),
                (20, 2, 50),
                (2, 20, 40),
                (2, 20, 60),
                (2, 25, 50),
                (3, 20, 50),
            ]
        ],
        ((2, 20, 36, 50), "2,20,35,50", "contradict"),
        ((20, 35, 50), None, "contradict"),
        ((4, 2, 20, 50), "0,2,20,50", "contradict"),
    ],
)
def test_bad_planes_are_errors(real, stated, message, tmp_path):
    properties = calibration(SMALL, tmp_path, real, stated).replace(str(tmp_path), ".")
    SMALL.photograph(0, 9).tofile(tmp_path / "flat")
    caps = "video/x-raw,format=GRAY8,width=160,height=120,framerate=1/1"
    source = f"filesrc location=flat blocksize={160 * 120} ! {caps}"
    done = launch(f"{source} ! cudaftp backend=cpu {properties} ! fakesink", ok=False, cwd=tmp_path)
    assert message in done.stderr


@pytest.mark.parametrize(
    "properties, message",
    [
        ("calibration-heights=2,20", "calibration-heights: they need a calibration-location"),
        ("calibration-location=p%d.png", "calibration-location: it needs calibration-heights"),
        ("calibration-location=p.png", "calibration-location: the name needs a placeholder"),
        ("calibration-location=p%d.png ideal-reference=true", "needs an image of the plane"),
        ("calibration-location=p%d.png height-location=h.ply", "a point cloud needs pixel-size"),
    ],
)
def test_properties_that_do_not_go_together(properties, message):
    assert message in refusal(f"cudaftp backend=cpu {properties}")


def letter(x, y):
    """An F of 3 mm, as it reads from above, with rounded edges."""
    bars = [(-40, -20, -50, 50), (-40, 40, 30, 50), (-40, 20, -5, 15)]
    inside = [np.minimum.reduce([x - a, b - x, y - c, d - y]) for a, b, c, d in bars]
    return 1.5 + 1.5 * np.tanh(np.max(inside, axis=0) / 3)


def test_a_raised_letter_reads_rightly_in_the_point_cloud(tmp_path):
    rig = Rig(shape=(240, 320), pixel_size=0.6, plane_period=4)
    element = f"cudaftp backend=cpu {calibration(rig, tmp_path)} pixel-size=0.6"
    feed(
        f"tee name=t ! {element} height-location={tmp_path}/flat.ply ! fakesink async=false"
        f" t. ! {element} distance=800 height-location={tmp_path}/true.ply ! fakesink async=false",
        "GRAY8",
        [[rig.photograph(surface, 9)] for surface in (0, letter)],
    )
    cloud, truth = read_cloud(tmp_path / "true.ply"), np.reshape(rig.points(letter), (3, -1)).T
    assert abs(cloud - truth)[:, :2].max() < 0.02 and np.percentile(abs(cloud - truth), 99) < 0.15
    x, y, z = read_cloud(tmp_path / "flat.ply").T
    assert rms(z - letter(x, y)) < 0.1 and rms(z - letter(x, -y)) > 0.5


def test_a_reference_averages_its_frames(backend):
    flat = np.zeros((120, 160))
    noisy = [render(flat, 7, noise=8, swing=0.5, seed=seed) for seed in range(20)]
    noisy[3][:], noisy[5][10, 20] = 0, 255
    (one, _), (many, results) = scan(
        ["", "reference-frames=16"], [*noisy, render(flat + 1, 7, noise=0)], backend=backend
    )
    counts = [result["reference-frames"] for result in results]
    assert counts == [1, 2, 3, 3, *range(4, 17), 16, 16, 16, 16]
    assert rms(one[-1] - 1) / rms(many[-1] - 1) == pytest.approx(4, rel=0.2)
    assert np.argwhere(np.isnan(many[-1])).tolist() == [[10, 20]]

    element = "cudaftp reference-frames=16 output=reference"
    shown = process_all(
        element, "GRAY8", [[picture] for picture in noisy], out="GRAY16_LE", backend=backend
    )
    want = 257 * np.mean(noisy[:3] + noisy[4:17], axis=0)
    want[10, 20] = 65535
    assert abs(shown[-1][0] - want).max() < 1.5
