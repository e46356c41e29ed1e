"""Draws the input for one of the scripts that filter a picture, and prints its path."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

import demo_clip


def through_lens(scene: Image.Image, calibration: Path) -> Image.Image:
    """As an ideal fisheye sees it, in which the radius is the ray's angle."""
    width, height = scene.size
    focal, cx, cy = width / 2, (width - 1) / 2, (height - 1) / 2
    calibration.write_text(
        f"image_width: {width}\nimage_height: {height}\n"
        f"camera_matrix: [{focal}, 0, {cx}, 0, {focal}, {cy}, 0, 0, 1]\n"
        "distortion_model: equidistant\ndistortion_coefficients: [0, 0, 0, 0]\n"
    )
    # Each pixel is the mean of 3x3 rays.
    y, x = (np.mgrid[: 3 * height, : 3 * width] - 1) / 3 - np.array([cy, cx])[:, None, None]
    angle = np.maximum(np.hypot(x, y) / focal, 1e-9)
    rows, columns = (np.rint(c + d * np.tan(angle) / angle) for c, d in ((cy, y), (cx, x)))
    framed = np.pad(np.asarray(scene), [(1, 1), (1, 1), (0, 0)])
    return Image.fromarray(
        framed[rows.clip(-1, height).astype(int) + 1, columns.clip(-1, width).astype(int) + 1]
    ).reduce(3)


def draw(script: str, folder: Path) -> Path:
    street, random = demo_clip.draw_street(), np.random.default_rng(3)
    demo_clip.draw_car(street, 250)
    path = folder / f"{script}-input.{'jpg' if script == 'edges' else 'png'}"

    if script == "despeckle":
        pixels, chance = np.array(street), random.random((street.height, street.width))
        pixels[chance < 0.06], pixels[chance > 0.94] = 0, 255
        street = Image.fromarray(pixels)
    elif script == "thermal":
        # Lit windows and the car are warm, and the sky is cold.
        colors = np.asarray(street.filter(ImageFilter.GaussianBlur(1)), float)
        warmth = 1.8 * (colors[..., 0] - colors[..., 2]) + random.normal(0, 8, colors.shape[:2])
        street = Image.fromarray((51600 + warmth).astype(np.uint16))
    elif script == "undistort":
        street = through_lens(street, folder / "undistort-lens.yaml")
    street.save(path)
    return path


if __name__ == "__main__":
    print(draw(sys.argv[1], Path(sys.argv[2])))
