"""Pictures at known poses, moved by SciPy's splines."""

import cv2
import numpy as np
import skimage.data
from scipy import ndimage

GROUND = 30


def photograph(name):
    picture = getattr(skimage.data, name)()
    return picture if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)


def printed_text(height, width, seed=0):
    random, page = np.random.default_rng(seed), np.full((height, width), 230, "u1")
    letters = list("etaoinshrdlucmfwypg   ")
    for y in range(14, height, 17):
        cv2.putText(page, "".join(random.choice(letters, width // 6)), (0, y), 0, 0.5, 30, 1, 16)
    return page


def view(scene, size, x=0, y=0, angle=0, scale=1, mode="constant", pixel_shape=1):
    """The middle of a scene, turned clockwise and scaled about its centre, and then shifted."""
    along, across = np.cos(np.radians(angle)) / scale, np.sin(np.radians(angle)) / scale
    back = np.array([[along, -across * pixel_shape], [across / pixel_shape, along]])
    start = (np.array(scene.shape) - 1) / 2 - back @ ((np.array(size) - 1) / 2 + [y, x])
    return ndimage.affine_transform(scene.astype("f4"), back, start, size, mode=mode, cval=GROUND)


def shoot(picture, random, noise=2):
    return np.clip(np.rint(picture + random.normal(0, noise, picture.shape)), 0, 255).astype("u1")


def poses(results, fields=("x", "y", "angle")):
    assert all(result["aligned"] for result in results)
    return np.array([[result[field] for field in fields] for result in results])


def part(height, width):
    """A light plate with holes, a label and a photograph, on a dark ground."""
    picture = np.full((height, width), GROUND, "u1")
    picture[36:-36, 36:-36] = 170
    for x in 60, width - 60:
        cv2.circle(picture, (x, 60), 12, GROUND, -1, cv2.LINE_AA)
    cv2.putText(picture, "A-113", (95, 72), 0, 0.9, 60, 2, cv2.LINE_AA)
    picture[100:190, 50:140] = cv2.resize(photograph("camera"), (90, 90), interpolation=3) * 0.7
    return cv2.GaussianBlur(picture, (0, 0), 0.7)
