"""The libraries' resizes, and the float64 formula for any plane."""

import cv2
import numpy as np
from PIL import Image

OPENCV = {"linear": cv2.INTER_LINEAR, "area": cv2.INTER_AREA}
PILLOW = {
    "nearest": Image.NEAREST,
    "linear-antialias": Image.BILINEAR,
    "bicubic": Image.BICUBIC,
    "lanczos": Image.LANCZOS,
}
METHODS = [*OPENCV, *PILLOW]


def by_library(method, picture, width, height):
    """Takes gray or RGB of 8 bits, or gray in float32."""
    picture = np.ascontiguousarray(picture)
    if method in OPENCV:
        return cv2.resize(picture, (width, height), interpolation=OPENCV[method])
    return np.asarray(Image.fromarray(picture).resize((width, height), PILLOW[method]))


def cubic(x):
    return np.where(x < 1, 1.5 * x**3 - 2.5 * x**2 + 1, (x < 2) * -0.5 * (x - 1) * (x - 2) ** 2)


def matrix(method, size, middles, ratio):
    """The weights of outputs whose middles are given, where sample i covers i to i + 1."""
    middles = np.clip(middles, 0, size)[:, None]
    distance = np.abs(np.arange(size) + 0.5 - middles)
    x = distance / (1 if method == "linear" else max(ratio, 1))
    weights = {
        "area": lambda: np.clip((ratio + 1) / 2 - distance, 0, min(ratio, 1)),
        "bicubic": lambda: cubic(x),
        "lanczos": lambda: (x < 3) * np.sinc(x) * np.sinc(x / 3),
    }.get(method, lambda: np.maximum(1 - x, 0))()
    return weights / weights.sum(axis=1, keepdims=True)


def by_formula(method, plane, width, height):
    down, across = (
        matrix(method, size, (np.arange(new) + 0.5) * size / new, size / new)
        for size, new in zip(plane.shape, (height, width))
    )
    return down @ plane.astype(float) @ across.T


def letterbox(method, picture, width, height, fill):
    """As Ultralytics' LetterBox. Returns the picture, and the padding to the left and above."""
    ratio = min(height / picture.shape[0], width / picture.shape[1])
    size = [max(round(side * ratio), 1) for side in picture.shape[1::-1]]
    dw, dh = (width - size[0]) / 2, (height - size[1]) / 2
    top, bottom, left, right = round(dh - 0.1), round(dh + 0.1), round(dw - 0.1), round(dw + 0.1)
    scaled = by_library(method, picture, *size)
    border = cv2.copyMakeBorder(scaled, top, bottom, left, right, cv2.BORDER_CONSTANT, value=fill)
    return border, (left, top)


def centre_crop(method, picture, resize, side):
    """As torchvision's Resize(resize) and CenterCrop(side) on a Pillow image."""
    height, width = picture.shape[:2]
    long = int(resize * max(width, height) / min(width, height))
    width, height = (resize, long) if width <= height else (long, resize)
    top, left = int(round((height - side) / 2.0)), int(round((width - side) / 2.0))
    return by_library(method, picture, width, height)[top : top + side, left : left + side]
