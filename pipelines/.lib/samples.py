"""Draws the input for one of the scripts that filter a picture, and prints its path."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

import demo_clip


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
    street.save(path)
    return path


if __name__ == "__main__":
    print(draw(sys.argv[1], Path(sys.argv[2])))
