"""The scripts that filter one picture."""

import shutil
import wave

import cv2
import numpy as np

from support import ROOT, python_environment, run


def run_script(name, folder, *arguments, **options):
    return run(
        [ROOT / "pipelines" / name, *arguments], cwd=folder, env=python_environment(), **options
    )


def read(folder, name, flags=cv2.IMREAD_UNCHANGED):
    return cv2.imread(str(folder / "demo-output" / name), flags)


def test_edges_follow_opencv(tmp_path):
    run_script("edges", tmp_path)
    gray = cv2.GaussianBlur(read(tmp_path, "edges-input.jpg", cv2.IMREAD_GRAYSCALE), (0, 0), 1)
    want = np.hypot(*(cv2.Sobel(gray, cv2.CV_64F, x, 1 - x) for x in (0, 1))).clip(0, 255)
    assert want.mean() > 20 and np.abs(read(tmp_path, "edges.jpg") - want).mean() < 3


def test_despeckle_removes_the_noise_from_a_file_of_any_name(tmp_path):
    clean = np.dstack(np.mgrid[60:160, 40:200].tolist() + [np.full((100, 160), 90)]).astype("u1")
    noisy, chance = clean.copy(), np.random.default_rng(0).random((100, 160))
    noisy[chance < 0.03], noisy[chance > 0.97] = 0, 255
    cv2.imwrite(str(tmp_path / "in.png"), noisy)
    run_script("despeckle", tmp_path, shutil.move(tmp_path / "in.png", tmp_path / 'a "b" ! é.png'))
    assert cv2.absdiff(read(tmp_path, "despeckle.png", cv2.IMREAD_COLOR), clean).max() <= 2


def test_despeckle_keeps_16_bit_gray(tmp_path):
    clean = np.tile(np.arange(51000, 51040, dtype="u2"), (30, 1))
    noisy = clean.copy()
    noisy[10, 10], noisy[20, 20] = 0, 65535
    cv2.imwrite(str(tmp_path / "in.png"), noisy)
    run_script("despeckle", tmp_path, "in.png")
    assert np.array_equal(read(tmp_path, "despeckle.png"), clean)


def test_thermal_keeps_16_bits_and_spans_the_scale(tmp_path):
    run_script("thermal", tmp_path)
    before, after = read(tmp_path, "thermal-input.png"), read(tmp_path, "thermal.png")
    low, high = np.sort(before, axis=None)[[before.size // 100, before.size * 99 // 100]]
    assert high - low < 1000
    assert np.abs(after - np.interp(before, [low, high], [0, 65535])).max() <= 0.51


def test_undistort_straightens_its_sample_and_takes_files_of_any_name(tmp_path):
    run_script("undistort", tmp_path)
    bent, got = read(tmp_path, "undistort-input.png"), read(tmp_path, "undistort.png")
    height, width = bent.shape[:2]
    camera = np.array([[width, 0, width - 1], [0, width, height - 1], [0, 0, 2]]) / 2
    maps = cv2.fisheye.initUndistortRectifyMap(
        camera, np.zeros(4), np.eye(3), camera, (width, height), cv2.CV_32FC1
    )
    assert cv2.absdiff(got, cv2.remap(bent, *maps, cv2.INTER_CUBIC)).mean() < 0.2
    assert not bent[0, 0].any() and got[2, 2].any()

    lens = shutil.move(tmp_path / "demo-output/undistort-lens.yaml", tmp_path / 'a "b" ! \\é.yaml')
    run_script("undistort", tmp_path, lens, "demo-output/undistort-input.png", "demo-output/b.png")
    assert np.array_equal(read(tmp_path, "b.png"), got)


def test_a_missing_picture_is_named(tmp_path):
    assert 'no file "none.jpg"' in run_script("edges", tmp_path, "none.jpg", ok=False).stderr


def test_an_empty_picture_is_refused(tmp_path):
    (tmp_path / "empty.jpg").touch()
    assert '"empty.jpg" is empty' in run_script("edges", tmp_path, "empty.jpg", ok=False).stderr


def test_edges_takes_a_png_and_despeckle_keeps_16_bit_colour(tmp_path):
    picture = np.full((30, 40, 3), (1001, 30002, 65003), "u2")
    picture[:, 20:] //= 3
    cv2.imwrite(str(tmp_path / "in.png"), picture)
    run_script("despeckle", tmp_path, "in.png")
    assert np.array_equal(read(tmp_path, "despeckle.png"), picture)
    run_script("edges", tmp_path, "in.png")
    edges = read(tmp_path, "edges.jpg")
    assert edges[:, 19:21].min() > 200 and edges[:, :12].max() < 3


def test_a_cut_picture_or_a_sound_leaves_the_last_result(tmp_path):
    jpeg = cv2.imencode(".jpg", np.random.default_rng(0).integers(0, 256, (64, 64), "u1"))[1]
    (tmp_path / "cut.jpg").write_bytes(jpeg[:1500])
    with wave.open(str(tmp_path / "sound.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16000))
    last = tmp_path / "demo-output/despeckle.png"
    last.parent.mkdir()
    cv2.imwrite(str(last), np.full((4, 4), 7, "u1"))
    for name, cause in ("cut.jpg", "is truncated"), ("sound.wav", "has no video"):
        done = run_script("despeckle", tmp_path, name, ok=False)
        assert done.returncode == 1 and cause in done.stderr
    assert list(last.parent.iterdir()) == [last] and (read(tmp_path, last.name) == 7).all()
