"""Draws a short clip as a poor camera would give it: a street in fog, with speckle."""

import contextlib
import subprocess
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

WIDTH, HEIGHT, FRAMES = 640, 360, 90
ROAD = 280


def draw_street() -> Image.Image:
    random = np.random.default_rng(4)
    sky = np.linspace((110, 160, 235), (250, 225, 190), HEIGHT)[:, None].repeat(WIDTH, 1)
    street = Image.fromarray(sky.astype(np.uint8))
    draw = ImageDraw.Draw(street)
    draw.ellipse((500, 25, 560, 85), "white")
    for left in range(-10, WIDTH, 74):
        top, (red, green, blue) = int(random.integers(60, 190)), random.integers(30, 170, 3)
        draw.rectangle((left, top, left + 66, ROAD), (int(red), int(green), int(blue)))
        for y in range(top + 10, ROAD - 20, 20):
            for x in range(left + 8, left + 56, 18):
                draw.rectangle((x, y, x + 10, y + 11), "gold" if random.random() < 0.4 else "black")
    draw.rectangle((0, ROAD, WIDTH, HEIGHT), (50, 50, 55))
    for x in range(0, WIDTH, 60):
        draw.rectangle((x, 335, x + 32, 339), "white")
    return street


def patchy_light() -> NDArray[np.float64]:
    """Clouds and their shadows: smooth noise at several scales, around 1."""
    random = np.random.default_rng(2)
    light = np.ones((HEIGHT, WIDTH))
    for cells, strength in (3, 0.16), (8, 0.13), (24, 0.07):
        coarse = Image.fromarray(random.normal(0, strength, (cells, 2 * cells)).astype(np.float32))
        light += np.asarray(coarse.resize((WIDTH, HEIGHT), Image.Resampling.BICUBIC))
    return light[:, :, None]


def draw_car(picture: Image.Image, x: int) -> None:
    draw = ImageDraw.Draw(picture)
    draw.rounded_rectangle((x + 25, 262, x + 100, 300), 12, "skyblue", "red", 5)
    draw.rounded_rectangle((x, 284, x + 130, 312), 8, "red")
    for wheel in x + 18, x + 90:
        draw.ellipse((wheel, 300, wheel + 24, 324), "silver", "black", 6)


def write(path: Path) -> None:
    """Writes Matroska: H.264 that keeps the noise, or raw video if there is no encoder."""
    has_encoder = subprocess.run(["gst-inspect-1.0", "--exists", "openh264enc"]).returncode == 0
    codec = "openh264enc bitrate=40000000 qp-max=14 ! h264parse" if has_encoder else "identity"
    encode = (
        f"gst-launch-1.0 -q fdsrc ! rawvideoparse format=rgb width={WIDTH} height={HEIGHT}"
        f" framerate=30/1 ! videoconvert ! video/x-raw,format=I420 ! {codec}"
        " ! matroskamux streamable=true ! fdsink"
    )
    street, random = draw_street(), np.random.default_rng(1)
    light = patchy_light()
    with path.open("wb") as file:
        # OpenH264 prints a false error at the end of every stream.
        encoder = subprocess.Popen(
            encode.split(), stdin=subprocess.PIPE, stdout=file, stderr=subprocess.DEVNULL
        )
    assert encoder.stdin
    with contextlib.suppress(BrokenPipeError), encoder.stdin as pipe:
        for frame in range(FRAMES):
            picture = street.copy()
            draw_car(picture, (250 + 5 * frame) % (WIDTH + 130) - 130)
            foggy = (
                0.2 * light * np.asarray(picture) + 100 + random.normal(0, 0.5, (HEIGHT, WIDTH, 1))
            )
            speckle = random.random((HEIGHT, WIDTH))
            foggy[speckle < 0.01] = 20
            foggy[speckle > 0.99] = 235
            pipe.write(foggy.astype(np.uint8).tobytes())
    if encoder.wait():
        sys.exit("The clip could not be encoded. Use your own video: pipelines/demo VIDEO")
