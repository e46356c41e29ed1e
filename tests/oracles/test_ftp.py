"""cudaftp against surfaces that are known by formula."""

import cv2
import numpy as np
import pytest
from scipy import ndimage
from skimage.restoration import unwrap_phase

import frames
from fringes import PERIOD, TAU, grid, hill, peaks, render, rms, scan, scan_apart
from support import IN_BUNDLE, feed, launch, process_all, read_results

SMALL = (119, 161)


def scenes():
    """Of each: the phase, what differs in its rendering, and the largest RMS error and share of
    wrong orders."""
    x, y = grid((480, 640))
    pk, r = peaks(x * 6 / 639 - 3, y * 6 / 479 - 3), np.hypot(x - 319.5, y - 239.5)
    rows = (y >= 140) & (y < 340)
    box, shadow = rows & (x >= 220) & (x < 420), {"shadow": rows & (x >= 420) & (x < 444)}
    return {
        "peaks": (pk, {}, 0.005, 0),
        "tilted": (pk, {"angle": 25}, 0.005, 0),
        "steep": (2 * pk, {}, 0.03, 0),
        "waves": (3 * np.sin(TAU * (x / 170 + y / 230)), {}, 0.04, 0),
        "gamma": (pk, {"gamma": 2.2}, 0.008, 0),
        "shading": (pk, {"albedo": 0.25 + 0.75 * np.exp(-((r / 250) ** 2))}, 0.008, 0),
        "noise 10": (pk, {"noise": 10}, 0.025, 0),
        "noise 40": (pk, {"noise": 40}, 0.09, 0),
        "hemisphere": (12 * np.sqrt(np.maximum(0, 1 - (r / 150) ** 2)), {}, 0.10, 0.0005),
        "step": (2.0 * box, shadow, 0.12, 0.0005),
        "ramp": (14 * (x - 220) / 200 * box, shadow, np.inf, 0.003),
    }


def test_scenes_meet_their_targets_and_repeat_exactly(backend):
    all_scenes, streams = scenes(), []
    for phase, options, _, _ in all_scenes.values():
        picture = render(phase, **options, seed=2)
        streams.append(
            [render(0 * phase, **{**options, "shadow": False}, seed=1), picture, picture]
        )

    for name, stream, (maps, _) in zip(all_scenes, streams, scan_apart(streams, backend)):
        phase, options, largest_rms, wrong_share = all_scenes[name]
        lit = ~options.get("shadow", np.zeros(phase.shape, bool))
        error = (maps[1] - phase)[lit & ~np.isnan(maps[1])]
        unsaturated = lit & (stream[0] < 255) & (stream[1] < 255)
        print(f"{name}: RMS {rms(error):.4f}, {np.mean(abs(error) > np.pi):.2%} in the wrong order")
        assert error.size > 0.995 * unsaturated.sum(), name
        assert rms(error) <= largest_rms and np.mean(abs(error) > np.pi) <= wrong_share, name
        assert maps[1].tobytes() == maps[2].tobytes(), name


DISTANCE, PLANE_PERIOD, TOP = 800, 5, 40
GEOMETRY = f"distance={DISTANCE} plane-period={PLANE_PERIOD}"
VIEW = (360, 480)


def mound(x, y):
    """In mm, as is the position on the table."""
    return TOP * np.exp(-((x - 6) ** 2 + (y + 4) ** 2) / 30**2)


def photograph(surface, baseline, angle):
    """Traces each pixel's ray to the surface, and the projector's from there to the plane. Returns
    the picture and the heights."""
    column, row = grid(VIEW)
    on_plane = (
        np.stack([column - (VIEW[1] - 1) / 2, row - (VIEW[0] - 1) / 2]) * PLANE_PERIOD / PERIOD
    )
    z = np.zeros(VIEW)
    for _ in range(10):
        point = on_plane * (1 - z / DISTANCE)
        z = surface(*point)
    across = np.tensordot([np.cos(np.radians(angle)), np.sin(np.radians(angle))], point, 1)
    lit_for = baseline + (across - baseline) * DISTANCE / (DISTANCE - z)
    return np.rint(255 * (0.5 + 0.4 * np.cos(TAU * lit_for / PLANE_PERIOD))).astype("u1"), z


def test_a_known_shape_comes_back_in_mm(backend):
    rigs = [(150, 0), (-150, 0), (150, 90), (150, 30), (-150, -35), (150, 115)]
    views = [(photograph(lambda x, y: 0 * x, *rig), photograph(mound, *rig)) for rig in rigs]
    scans = scan_apart(
        [[flat[0], raised[0]] for flat, raised in views],
        backend,
        [f"{GEOMETRY} baseline={baseline}" for baseline, _ in rigs],
    )
    for (_, angle), (_, (_, truth)), (maps, results) in zip(rigs, views, scans):
        assert abs(maps[1] - truth).max() < 0.005 * TOP
        assert results[1]["unit"] == "mm" and results[1]["valid-fraction"] == 1
        assert results[1]["period"] == pytest.approx(PERIOD, abs=0.01)
        assert results[1]["angle"] == pytest.approx(angle, abs=0.05)
        for name, figure in ("min", np.min), ("max", np.max), ("mean", np.mean):
            assert results[1][f"height-{name}"] == pytest.approx(figure(maps[1].astype(float)))


def test_a_moving_surface_keeps_its_fringe_order(backend):
    x, y = grid((72, 96))
    times = np.arange(300)[:, None, None]
    # A hill wanders over a background, and waves cover the frame.
    bump = np.exp(-((x - 48 - 20 * np.sin(times / 20)) ** 2 + (y - 36) ** 2) / 250)
    hills = 7 * np.sin(times / 30) * bump
    waves = 5 * np.minimum(times / 20, 1) * np.sin(TAU * (x + y / 3) / 96 - times / 7)
    # This leaves the plane altogether, and the light fails on the way.
    tide = waves + times / 10
    runs = {
        "commonest": hills,
        "mean": waves,
        "point zero-order-point=8,8": hills,
        "previous": tide,
    }
    streams = [
        [render(phase, period=6, seed=i) for i, phase in enumerate(truth)]
        for truth in runs.values()
    ]
    streams[3][200][:] = 0

    scans = scan_apart(streams, backend, [f"zero-order={name}" for name in runs])
    for (name, truth), (maps, _) in zip(runs.items(), scans):
        assert np.nanmax(abs(maps - truth)) < 1, name
        assert np.isnan(maps).any(axis=(1, 2)).sum() == (name == "previous")


def test_each_zero_order_picks_its_own_turn():
    x, _ = grid((64, 320))
    phase = np.maximum(x - 130, 0) * 0.13
    elements = {
        "": 0,
        "zero-order=mean": 1,
        "zero-order=point zero-order-point=300,30": 4,
        "zero-order=point zero-order-point=230,30 roi=10,10,300,50": 2,
        "zero-order=point zero-order-point=310,5": 0,
    }
    picture = render(phase)
    picture[5, 310] = 255
    for turns, (maps, results) in zip(elements.values(), scan(elements, [render(0 * x), picture])):
        left, top = results[1]["map-x"], results[1]["map-y"]
        assert maps[1][30 - top, 60 - left] == pytest.approx(-TAU * turns, abs=0.05)


def test_unwrapping_agrees_with_scikit_image():
    phase = 14 * hill((240, 320))
    (whole, _), (wrapped, _) = scan(["", "unwrap=false"], [render(0 * phase), render(phase)])
    assert abs(wrapped[1]).max() == pytest.approx(np.pi, abs=1e-3)
    want = unwrap_phase(wrapped[1].astype(float))
    np.testing.assert_allclose(whole[1], want - want[0, 0] + whole[1][0, 0], atol=1e-5)


def test_unwrapping_goes_round_a_cliff():
    """A spiral ramp, which any unwrapping along rows or columns cuts across."""
    x, y = grid((300, 300))
    r, turn = np.hypot(x - 150, y - 150), np.arctan2(y - 150, x - 150) % TAU
    ramp = (r > 45) & (r < 125) & (turn < 5)
    phase = 2 * turn * ramp
    smooth = ndimage.maximum_filter(ramp, 21) == ndimage.minimum_filter(ramp, 21)
    ((maps, _),) = scan([""], [render(0 * x, period=6), render(phase, period=6)])
    assert phase[smooth].max() > 9 and abs(maps[1] - phase)[smooth].max() < 0.3


def coloured(format, level):
    """A picture whose luma is an 8-bit level, or on a wider scale as much."""
    depth = frames.FORMATS[format].depth
    picture = frames.noise(format, *level.shape)
    if format in frames.RGB:
        return [level // 2 + 20, level, level // 3 + 90, *picture[3:]]
    return [level.astype(frames.sample_type(format)) << (depth - 8), *picture[1:]]


@pytest.mark.parametrize("format", frames.COMMON_FORMATS)
def test_every_format_and_a_region_of_it(format):
    phase = 4 * hill(SMALL)
    pictures = [coloured(format, render(part, period=7, noise=0)) for part in (0 * phase, phase)]
    (whole, _), (part, results) = scan(["", "roi=11,7,141,105"], pictures, format)
    assert rms(whole[1] - phase) < 0.01 and rms(part[1] - phase[7:112, 11:152]) < 0.01
    assert [results[1][f"map-{name}"] for name in ("x", "y", "width", "height")] == [
        11,
        7,
        141,
        105,
    ]


@pytest.mark.parametrize(
    "shape, period, angle",
    [
        ((1, 400), 8, 0),
        ((401, 3), 8, 90),
        ((33, 37), 4, 20),
        ((90, 90), 2.6, 45),
        ((600, 1001), 90, 0),
    ],
)
def test_any_size_and_period(shape, period, angle):
    x, y = grid(shape)
    phase = 1.5 * np.sin(3 * (x + y) / sum(shape))
    ((maps, results),) = scan([""], [render(part, period, angle) for part in (0 * x, phase)])
    assert results[1]["period"] == pytest.approx(period, rel=0.01)
    assert results[1]["valid-fraction"] > 0.99 and np.nanmedian(abs(maps[1] - phase)) < 0.02


def test_an_object_among_few_fringes_leaves_the_border_alone():
    phase = 2 * hill((480, 640))
    ((maps, _),) = scan([""], [render(part, 60) for part in (0 * phase, phase)])
    assert abs(maps[1] - phase).max() < 0.02


def test_an_ideal_reference_and_the_carriers_side():
    phase = 2.5 * hill(SMALL)
    given = "ideal-reference=true period=7"
    scans = scan(
        [f"{given} angle=20", f"{given} angle=-160", "ideal-reference=true"],
        [render(phase, 7, 20), render(0 * phase, 7, 20)],
    )
    inner = np.s_[14:-14, 14:-14]
    assert abs(scans[0][0][0] - phase)[inner].max() < 0.03
    assert abs(scans[1][0][0] + phase)[inner].max() < 0.03
    assert abs(scans[2][0][0] - scans[2][0][1] - phase)[inner].max() < 0.03


def test_a_narrower_band_passes_less_noise():
    flat = np.zeros(SMALL)
    pictures = [render(flat, 7, noise=10, seed=seed) for seed in (1, 2)]
    (wide, _), (narrow, _) = scan(["", "bandwidth=0.3"], pictures)
    assert rms(wide[1]) / rms(narrow[1]) == pytest.approx(3, rel=0.25)


def test_shadows_and_glints_in_either_picture_are_invalid():
    flat, albedo = np.zeros((200, 300)), np.ones((200, 300))
    albedo[120:190, 200:290] = 0.15
    reference, picture = (render(flat, 7, albedo=a, full=4095) for a in (albedo[::-1], albedo))
    reference[20, 20] = picture[50:53, 40:43] = 4095
    (usual, _), (lax, _) = scan(
        ["bit-depth=12", "bit-depth=12 min-modulation=0"], [reference, picture], "GRAY16_LE"
    )
    # Beside the bright part, the dim one's swing is too low for the signal that spreads there.
    edges = ndimage.minimum_filter(albedo * albedo[::-1], 5) < ndimage.maximum_filter(
        albedo * albedo[::-1], 5
    )
    assert np.array_equal(np.isnan(lax[1]) & ~edges, (reference == 4095) | (picture == 4095))
    assert np.isnan(usual[1][134:176, 214:276]).all() and np.isnan(usual[1][24:66, 214:276]).all()
    assert np.isnan(usual[1][:, :190]).sum() == 10


@pytest.mark.parametrize("ideal", ["", "ideal-reference=true period=12.3"])
def test_frames_without_fringes_are_invalid(ideal):
    good, random = render(np.zeros(SMALL)), np.random.default_rng(0)
    without = [
        np.zeros(SMALL),
        np.full(SMALL, 131),
        random.normal(12, 4, SMALL).clip(0),
        random.integers(0, 255, SMALL),
        np.kron(random.integers(0, 255, (7, 7)), np.ones((17, 23))),
    ]
    without = [picture.astype("u1") for picture in without]
    ((maps, results),) = scan([ideal], [*without, good, *without, good])
    for i, (heights, result) in enumerate(zip(maps, results)):
        if i % 6 == 5:
            assert result["valid-fraction"] == 1 and "problem" not in result
        else:
            assert np.isnan(heights).all() and "no fringes" in result["problem"]
            assert result["valid-fraction"] == 0 and result["height-mean"] is None


def test_an_unlit_scene_does_not_become_the_reference():
    unlit = [frames.scene(*SMALL), render(np.zeros(SMALL), period=70)]
    ((_, results),) = scan([""], [*unlit, render(np.zeros(SMALL))])
    assert [result["valid-fraction"] for result in results] == [0, 0, 1]


@pytest.mark.parametrize(
    "format, full, properties",
    [("GRAY8", 255, ""), ("GRAY16_LE", 65535, ""), ("GRAY16_LE", 4095, "bit-depth=12")],
)
def test_a_reference_file_equals_a_first_frame(format, full, properties, tmp_path):
    phase = 4 * hill(SMALL)
    reference, picture = render(0 * phase, full=full), render(phase, full=full)
    cv2.imwrite(str(tmp_path / "plane.png"), reference)
    ((want, _),) = scan([properties], [reference, picture], format)
    ((got, _),) = scan([f"{properties} reference-file={tmp_path}/plane.png"], [picture], format)
    assert np.array_equal(got[0], want[1]) and rms(got[0] - phase) < 0.03


@pytest.mark.parametrize("format", ["NV12", "P010_10LE", "BGRx"])
def test_a_reference_file_suits_any_stream(format, tmp_path):
    phase = 4 * hill(SMALL)
    cv2.imwrite(str(tmp_path / "plane.jpg"), render(0 * phase))
    picture = coloured(format, render(phase, noise=0))
    ((maps, _),) = scan([f"reference-file={tmp_path}/plane.jpg"], [picture], format)
    assert not np.isnan(maps).any() and rms(maps[0] - phase) < 0.03


def show(properties, out, *phases):
    pictures = [[render(phase, 7, 30)] for phase in (0 * phases[0], *phases)]
    return process_all(f"cudaftp {properties}", "GRAY8", pictures, out=out)[1:]


def test_the_pictures_of_heights():
    phase = 4 * hill(SMALL)
    ((maps, _),) = scan([""], [render(part, 7, 30) for part in (0 * phase, phase)])
    fraction = ((maps[1] - 0.5) / 3).clip(0, 1)
    scale = "output-min=0.5 output-max=3.5"
    frames.assert_within(
        show(f"output=height {scale}", "GRAY16_LE", phase)[0], [1 + 65534 * fraction], 0.51
    )
    viridis = cv2.applyColorMap(np.rint(255 * fraction).astype("u1"), cv2.COLORMAP_VIRIDIS)
    want = [*viridis.transpose(2, 0, 1)[::-1], np.full(SMALL, 255)]
    frames.assert_within(show(scale, "RGBA", phase)[0], want, 4)
    wrapped = (maps[1] + np.pi) % TAU / TAU
    frames.assert_within(show("output=phase", "GRAY8", phase)[0], [1 + 254 * wrapped], 0.51)


@pytest.mark.parametrize(
    "output, format", [("color", "RGBA"), ("height", "GRAY16_LE"), ("phase", "GRAY8")]
)
def test_invalid_pixels_and_those_outside_the_region_are_black(output, format):
    picture = render(np.zeros(SMALL))
    picture[50, 60] = 255
    (got,) = process_all(
        f"cudaftp output={output} roi=9,5,140,100", "GRAY8", [[picture]], out=format
    )
    want = np.zeros(SMALL, bool)
    want[5:105, 9:149] = ~np.isnan(scan(["roi=9,5,140,100"], [picture])[0][0][0])
    assert want.sum() > 13990 and not want[50, 60]
    assert np.array_equal(np.any(got[:3], axis=0), want)


def test_the_pictures_for_setting_up():
    ((amplitude,),) = show("output=amplitude", "GRAY8", np.zeros(SMALL))
    assert abs(amplitude[14:-14, 14:-14] - 0.8 * 255).max() < 4

    # The band is in the wrong place, as it may be while setting up.
    ((spectrum,),) = show("output=spectrum period=5 angle=-60", "GRAY8", np.zeros(SMALL))
    x, y = (grid(SMALL) + 0.5) / np.array(SMALL[::-1])[:, None, None] - 0.5
    off_edge = abs(abs(x + 1j * y - np.exp(-1j * np.radians(60)) / 5) - 0.9 / 5)
    assert spectrum[off_edge < 0.004].min() == 255
    peak = np.argmax(spectrum * (off_edge > 0.013) * (x > 0))
    assert abs(x.flat[peak] + 1j * y.flat[peak] - np.exp(1j * np.radians(30)) / 7) < 0.01
    assert 240 < spectrum.flat[peak] < 252 and np.median(spectrum) < 100


def test_the_automatic_scale_widens_at_once_and_narrows_slowly(tmp_path):
    pictures = [[render(top * hill(SMALL), 7)] for top in (0, 4, *[1] * 30)]
    results = tmp_path / "results.jsonl"
    shown = process_all(
        f"cudaftp output=height location={results}", "GRAY8", pictures, out="GRAY16_LE"
    )
    tops = np.array([result["output-max"] for result in read_results(results)])
    assert tops[1] == pytest.approx(4, abs=0.05) and shown[1][0].max() == 65535
    assert np.all((np.diff(tops[1:]) < 0) & (np.diff(tops[1:]) > -0.1)) and tops[-1] < 2.5
    assert shown[-1][0].max() == pytest.approx(65535 / tops[-1], rel=0.03)


def test_frames_that_the_interval_skips_keep_their_pictures(backend, tmp_path):
    source = "fringesrc num-buffers=5 ! video/x-raw,width=160,height=120,framerate=5/1"
    element = f"cudaftp backend={backend}"
    launch(
        f"{source} ! tee name=t ! {element} ! filesink async=false location={tmp_path}/all"
        f" t. ! {element} interval=600000000 height-location={tmp_path}/%d.npy"
        f" ! filesink async=false location={tmp_path}/thinned"
    )
    assert (tmp_path / "thinned").read_bytes() == (tmp_path / "all").read_bytes()
    assert sorted(path.name for path in tmp_path.glob("*.npy")) == ["0.npy", "3.npy"]


if not IN_BUNDLE:

    def test_the_point_cloud_opens_in_meshio_and_lies_on_the_surface(tmp_path):
        import meshio

        flat, raised = (photograph(shape, 150, 30)[0] for shape in (lambda x, y: 0 * x, mound))
        raised[100, 200] = 255
        element = f"cudaftp backend=cpu roi=60,20,400,300 height-location={tmp_path}"
        feed(
            f"tee name=t ! {element}/mm.ply {GEOMETRY} baseline=150 ! fakesink async=false"
            f" t. ! {element}/radians.ply ! fakesink async=false",
            "GRAY8",
            [[flat], [raised]],
        )
        x, y, z = meshio.read(tmp_path / "mm.ply").points.T
        assert len(z) == 400 * 300 - 1 and z.max() > 0.99 * TOP
        assert np.percentile(abs(z - mound(x, -y)), 99) < 0.005 * TOP
        points = meshio.read(tmp_path / "radians.ply").points
        assert points[[0, -1], :2].tolist() == [[-179.5, 159.5], [219.5, -139.5]]
