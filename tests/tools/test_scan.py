"""`cudavision scan` on a simulated rig, with the test as its user."""

import contextlib
import json
import os
import select
import signal
import subprocess
import sys
import time

import cv2
import numpy as np
import pytest

from command import refusal
from fringes import read_cloud, render
from rigs import Rig, mound
from support import python_environment, sanitizer_environment

RIG = Rig(shape=(180, 240), pixel_size=1, plane_period=8, noise=4)
VIEWS, PLANES = 8, "planes_2_20_50"
CAMERA = (
    f"multifilesrc location=view%d loop=true stop-index={VIEWS - 1}"
    " caps=video/x-raw,format=GRAY8,width=240,height=180,framerate=30/1 ! identity sleep-time=30000"
)
QUICK = "--projector=none", "--screen=fakesink", "--frames=1", "--timeout=60"


class User:
    def __init__(self, process, folder):
        self.process, self.folder, self.seed = process, folder, 0

    def expect(self, text):
        """Reads the prompts up to one with this text."""
        said = ""
        while text not in said:
            assert select.select([self.process.stderr], [], [], 120)[0], said
            assert (line := self.process.stderr.readline().decode()), said
            said += line
        return said

    def place(self, surface):
        """None turns the projector off."""
        for number in range(VIEWS):
            self.seed += 1
            picture = RIG.photograph(surface or 0, self.seed) * (surface is not None)
            picture.astype("u1").tofile(self.folder / "next")
            os.replace(self.folder / "next", self.folder / f"view{number}")

    def answer(self, prompt, surface):
        self.expect(prompt)
        self.place(surface)
        self.process.stdin.write(b"\n")

    def save(self):
        self.process.stdin.write(b"\n")
        return self.process.stdout.readline().decode()


@contextlib.contextmanager
def scanning(folder, *arguments, surface=0):
    user = User(None, folder)
    user.place(surface)
    with subprocess.Popen(
        [sys.executable, "-m", "cudavision", "scan", CAMERA, *arguments],
        env=os.environ | sanitizer_environment() | python_environment(),
        cwd=folder,
        bufsize=0,
        **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
    ) as user.process:
        try:
            yield user
        finally:
            user.process.kill()


def calibrated(folder, heights=(2, 20, 50)):
    (folder / PLANES).mkdir(parents=True)
    cv2.imwrite(str(folder / "reference.png"), RIG.photograph(0))
    for number, height in enumerate(heights):
        cv2.imwrite(str(folder / PLANES / f"plane{number}.png"), RIG.photograph(height, number + 1))


def shown_when(path, is_ready):
    deadline = time.monotonic() + 120
    while not is_ready(picture := cv2.imread(str(path))):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return picture


def test_it_leads_through_the_calibration_and_then_scans(backend, tmp_path):
    folder = tmp_path / 'my "rig" 100%d é'
    options = [
        *(folder.name, "--json", f"--backend={backend}", f"--frames={VIEWS}", "--timeout=60"),
        *("--pixel-size=1", "--properties=distance=800", "--fringes=period=20"),
        *("--projector=pngenc ! multifilesink location=projector.png", "--projector-size=64x2"),
        "--screen=pngenc ! multifilesink location=screen.png",
    ]
    with scanning(tmp_path, *options) as user:
        user.answer("Step 1 of 4: Clear the plane", 0)
        for height in 2, 20, 50:
            user.answer(f"Put the flat plate at {height} mm", height)
        user.expect("Scanning.")
        user.place(mound)
        # The top of the mound is yellow, and its foot dark blue.
        screen = shown_when(
            tmp_path / "screen.png", lambda shown: shown[92, 64, 1] > 220 > 30 > shown[50, 5, 1]
        )
        saved = json.loads(user.save())
        user.process.send_signal(signal.SIGINT)
        assert user.process.wait(60) == 0

    assert saved["file"] == f"{folder.name}/scan-0001.ply" and saved["unit"] == "mm"
    x, y, z = read_cloud(tmp_path / saved["file"]).T
    assert len(z) == round(saved["valid-fraction"] * 180 * 240) > 0.99 * 180 * 240
    assert np.percentile(abs(z - mound(x, y)), 99) < 0.5 and z.max() == saved["height-max"]
    assert sorted(os.listdir(folder)) == [PLANES, "reference.png", "scan-0001.ply"]

    # In the 3D view beside it, the mound is lit from the left.
    relief = screen[45:135, 120:].sum(axis=2)
    assert relief[45, 45:55].mean() > 1.3 * relief[45, 75:85].mean()

    projected = cv2.imread(str(tmp_path / "projector.png"), cv2.IMREAD_GRAYSCALE)
    assert abs(projected - render(np.zeros((2, 64)), 20, noise=0).astype(int)).max() <= 1
    plane = cv2.imread(str(folder / PLANES / "plane2.png"), cv2.IMREAD_UNCHANGED) / 257
    clean = Rig(**{**vars(RIG), "noise": 0}).photograph(50)
    assert np.std(plane - clean) < 0.6 * RIG.noise


def test_a_later_run_asks_only_for_what_is_missing_and_keeps_the_scans(tmp_path):
    calibrated(tmp_path / "rig")
    (tmp_path / f"rig/{PLANES}/plane1.png").unlink()
    (tmp_path / "rig/scan-0001.npy").write_text("earlier")
    with scanning(tmp_path, "rig", *QUICK, "--backend=cpu") as user:
        user.answer("Step 1 of 1: Put the flat plate at 20 mm", 20)
        user.expect("Scanning.")
        assert user.save().startswith('Saved "rig/scan-0002.npy": ')
        assert user.save().startswith('Saved "rig/scan-0003.npy": ')
        user.process.stdin.close()
        assert user.process.wait(60) == 0
    assert np.load(tmp_path / "rig/scan-0003.npy").shape == RIG.shape
    assert (tmp_path / "rig/scan-0001.npy").read_text() == "earlier"


def test_other_heights_need_pictures_of_their_own(tmp_path):
    calibrated(tmp_path / "rig")
    with scanning(tmp_path, "rig", *QUICK, "--heights=4,40,100", "--backend=cpu") as user:
        user.expect("Step 1 of 3: Put the flat plate at 4 mm")


def test_properties_cannot_make_it_wait_for_ever(tmp_path):
    properties = "--properties=ideal-reference=true period=8 post-messages=false"
    with scanning(tmp_path, "rig", *QUICK, properties, "--timeout=5", "--backend=cpu") as user:
        user.answer("Clear the plane", 0)
        user.expect("That did not work: only 0 frames were averaged")


def test_without_fringes_it_asks_again_and_saves_nothing(tmp_path):
    with scanning(tmp_path, "rig", *QUICK, "--heights=", "--timeout=5", "--backend=cpu") as user:
        user.answer("Clear the plane", None)
        user.expect("That did not work: no fringes")
        user.answer("Clear the plane", 0)
        user.expect("Scanning.")
        user.place(None)
        user.expect("No height is valid")
        user.process.stdin.write(b"\n")
        user.expect("Nothing was saved: the frame has no fringes")
        user.process.stdin.close()
        assert user.process.wait(60) == 0
    assert os.listdir(tmp_path / "rig") == ["reference.png"]


def test_a_wrong_plate_is_named(tmp_path):
    calibrated(tmp_path / "rig", (2, 20, 35))
    with scanning(tmp_path, "rig", *QUICK, "--backend=cpu") as user:
        said = user.expect("To take a picture again, delete it.")
        assert user.process.wait(60) == 1
    assert "the plane at 50 mm" in said and f'"rig/{PLANES}/plane2.png"' in said


def test_input_that_ends_early_is_an_error(tmp_path):
    with scanning(tmp_path, "rig", *QUICK, "--backend=cpu") as user:
        user.process.stdin.close()
        user.expect('The input ended before "rig/reference.png" was taken.')
        assert user.process.wait(60) == 1


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["fringesrc", "file"], 'Cannot make "file": File exists'),
        (["fringesrc", "rig", "--save=ply"], "A point cloud needs --pixel-size"),
        (["nosuchsrc", "rig"], "nosuchsrc"),
        (["fringesrc num-buffers=0", "rig"], "The stream has ended"),
        (["fringesrc", "rig", "--properties=period=1"], "period: 1 is under 2 pixels"),
        (["fringesrc", "rig", "--projector=fakesink", "--fringes=period=1"], "Check --projector"),
    ],
)
def test_mistakes_are_reported_before_the_first_step(arguments, message, tmp_path):
    (tmp_path / "file").touch()
    assert message in refusal("scan", *QUICK, "--backend=cpu", *arguments, cwd=tmp_path)
