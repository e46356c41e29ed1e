"""Which of cudaftp's heights are valid: shadows, glints and confidence, and the colour scale."""

import numpy as np
import pytest
from scipy import ndimage

import frames
from fringes import PERIOD, TAU, glints, grid, hill, render, rms, scan, scan_apart
from support import process_all

VIEW = (240, 320)
X, Y = grid(VIEW)
FLAT, WAVES = 0 * X, 0.1 * np.sin(TAU * (X / 170 + Y / 230))


def test_an_object_on_black_gets_no_rim(backend):
    lit = np.hypot(X - 160, 1.3 * (Y - 120)) < 110 + 15 * np.sin(5 * np.arctan2(Y - 120, X - 160))
    # The angle, the gamma, the noise, and the level of black.
    rigs = [(0, 1, 1, 0), (30, 2.2, 2, 0), (90, 1, 2, 0.08), (120, 2.2, 0, 0.08)]
    streams = [
        [
            render(phase, PERIOD, angle, gamma, noise, albedo, stray=black, seed=seed)
            for seed, (phase, albedo) in enumerate([(FLAT, 0.9), (5 * hill(VIEW), 0.9 * lit)])
        ]
        for angle, gamma, noise, black in rigs
    ]
    scans = scan_apart(
        [*streams, *(stream[1:] for stream in streams)],
        backend,
        [""] * len(rigs) + ["ideal-reference=true"] * len(rigs),
    )
    for maps, _ in scans:
        valid = ~np.isnan(maps[-1])
        print(f"{np.mean(~lit[valid]):.2%} invented, {np.mean(valid[lit]):.2%} kept")
        assert np.mean(~lit[valid]) < 0.02 and np.mean(valid[lit]) >= 0.95


@pytest.mark.parametrize("swing", [0.05, 0.8])
def test_glints_cost_only_their_surroundings(backend, swing):
    kinds = [(0, False), (2, False), (6, False), (40, False), (1.5, True), (3, True), (6, True)]
    lights = [glints(VIEW, radius, 0.15, halo) for radius, halo in kinds]

    def take(phase, stray=0):
        return render(phase, angle=10, noise=0.5, swing=swing, stray=stray, seed=int(phase.any()))

    streams = [[take(FLAT), take(WAVES, light)] for light in lights]
    streams += [[take(FLAT, light), take(WAVES)] for light in lights]
    for light, (maps, results) in zip(2 * lights, scan_apart(streams, backend)):
        valid, result = ~np.isnan(maps[1]), results[1]
        far = ndimage.distance_transform_edt(light < 0.01) > PERIOD
        assert result["period"] == pytest.approx(PERIOD, rel=0.02)
        assert not valid[light >= 1].any() and valid.mean() > 0.5 and valid[far].all()
        assert np.mean(abs(maps[1] - WAVES)[valid] < 0.08) > 0.94
        # The waves get a third of the colours or more.
        assert -0.3 < result["output-min"] < -0.09 and 0.09 < result["output-max"] < 0.3


def test_a_halo_wider_than_the_filling_is_masked():
    light = 3 * np.exp(-((X - 160) ** 2 + (Y - 120) ** 2) / 450)
    pictures = [render(FLAT, swing=0.05, noise=0), render(WAVES, swing=0.05, noise=0, stray=light)]
    ((maps, _),) = scan([""], pictures)
    assert np.nanmax(abs(maps[1] - WAVES)) < 0.5 and not np.isnan(maps[1][light < 0.001]).any()


def test_overexposed_crests_are_not_taken_for_glints(backend):
    phase = 4 * hill(VIEW)
    pictures = [render(part, albedo=1.4, gamma=1.5) for part in (FLAT, phase)]
    ((maps, _),) = scan([""], pictures, backend=backend)
    saturated = np.any(np.array(pictures) == 255, axis=0)
    assert saturated.mean() > 0.2 and np.array_equal(np.isnan(maps[1]), saturated)
    assert rms(maps[1] - phase) < 0.01


def test_nor_are_black_and_white_stripes():
    stripes = (255 * (X % 12 < 6)).astype("u1")
    ((maps, _),) = scan([""], [stripes, np.roll(stripes, 1, axis=1)])
    assert np.nanmedian(maps[1]) == pytest.approx(-TAU / 12, abs=0.01)


def confidence(pictures, properties=""):
    shown = process_all(f"cudaftp output=confidence {properties}", "GRAY8", [[p] for p in pictures])
    return shown[-1][0] / 255


@pytest.mark.parametrize("noise, second", [(0, 0), (12, 0), (25, 0), (0, 0.1)])
def test_confidence_is_the_share_of_the_power_that_the_fringe_explains(noise, second):
    harmonic = second * np.cos(2 * TAU * X / PERIOD)
    clean, picture = render(FLAT, noise=0), render(FLAT, noise=noise, swing=0.3, stray=harmonic)
    # The band takes 2% of the noise for fringes.
    want = 0.15**2 / (0.15**2 + second**2 + 2 * 0.98 * (noise / 255) ** 2)
    for pictures in (clean, picture), (picture, clean):
        assert np.median(confidence(pictures)) == pytest.approx(want, abs=0.02)


def dotted_plate():
    """Faint fringes, and black dots that move with the plate."""
    for shift, phase in (0, FLAT), (2, FLAT - 1.5):
        dots = np.hypot((X + shift) % 110 - 55, Y % 120 - 60) < 13
        yield render(phase, albedo=1 - 0.85 * dots, swing=0.14, seed=shift)


def test_the_recommended_confidence_removes_the_false_heights_of_dots(backend):
    pictures = list(dotted_plate())
    (usual, _), (strict, _) = scan(["", "min-confidence=0.7"], pictures, backend=backend)
    false, true = (
        [np.sum(compare(abs(maps[1] + 1.5), 0.3)) for maps in (usual, strict)]
        for compare in (np.greater, np.less)
    )
    assert false[0] > 2000 and false[1] < 0.15 * false[0] and true[1] > 0.8 * true[0]


def test_min_confidence_masks_by_the_map_and_leaves_it_as_it_is():
    pictures = list(dotted_plate())
    shown = confidence(pictures)
    (usual, _), (strict, _), (_, none) = scan(
        ["", "min-confidence=0.7", "min-confidence=1"], pictures
    )
    clear = abs(shown - 0.7) > 0.003
    assert np.array_equal(np.isnan(strict[1])[clear], (shown < 0.7)[clear])
    assert not shown[np.isnan(usual[1])].any() and "min-confidence" in none[1]["problem"]
    assert np.array_equal(shown, confidence(pictures, "min-confidence=0.7"))


def test_spikes_do_not_set_the_colours_but_a_small_object_does(backend):
    specks = 0.3 * glints(VIEW, 1.5, 0.003)
    bump = 2 * np.exp(-((X - 100) ** 2 + (Y - 100) ** 2) / 12**2)
    flat = render(FLAT, swing=0.1, noise=0.5, seed=1)
    spiky = render(WAVES, swing=0.1, noise=0.5, stray=specks)
    (_, color), (_, height), (_, small) = scan_apart(
        [[flat, spiky], [flat, spiky], [flat, render(bump, swing=0.1, noise=0.5)]],
        backend,
        ["", "output=height", ""],
    )
    assert color[1]["height-max"] > 0.8 and color[1]["output-max"] - color[1]["output-min"] < 0.6
    assert [height[1][f"output-{end}"] for end in ("min", "max")] == [
        height[1][f"height-{end}"] for end in ("min", "max")
    ]
    assert small[1]["output-max"] > 1.7


def test_the_relief_is_lit_from_the_left_and_hides_what_is_behind(backend):
    def show(output, phase, albedo=1, low=0):
        pictures = [[render(FLAT, 7, noise=0)], [render(phase, 7, noise=0, albedo=albedo)]]
        element = f"cudaftp output={output} output-min={low} output-max={low + 6}"
        planes = process_all(element, "GRAY8", pictures, out="RGBA", backend=backend)[1]
        assert (planes[3] == 255).all()
        return np.array(planes[:3], int)

    tall, hole = 6 * hill(VIEW), np.hypot(X - 160, Y - 75) > 12
    plain, raised = show("relief", FLAT).sum(axis=0), show("relief", tall)
    # In perspective the near edge is 1.4 times as wide as the far one.
    widths = np.count_nonzero(plain, axis=1)
    assert widths.max() / widths[widths > 0][0] == pytest.approx(1.4, abs=0.03)
    assert widths.max() == pytest.approx(0.96 * 320, abs=2)
    # The top of the scale lifts it by 0.3 of the picture.
    lifted = show("relief", FLAT, low=-6).sum(axis=0)
    assert plain.nonzero()[0].max() - lifted.nonzero()[0].max() == pytest.approx(0.3 * 240, abs=1)
    assert raised[:, 120, 110:140].sum() > 1.5 * raised[:, 120, 180:210].sum()
    assert np.count_nonzero(plain) - np.count_nonzero(show("relief", FLAT, hole).sum(axis=0)) > 50
    assert show("relief", tall, hole)[:, 90:220, 140:180].sum(axis=0).all()

    both = show("overview", tall)
    frames.assert_within(list(both[:, 60:180, :160]), list(show("color", tall)[:, ::2, ::2]), 0)
    assert np.mean(abs(both[:, 60:180, 160:] - raised[:, 1::2, ::2])) < 2
    assert not both[:, :60].any() and not both[:, 180:].any()
