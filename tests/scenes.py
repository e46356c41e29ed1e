"""A fixed camera's frames, with the pixels that truly differ from its background."""

import cv2
import numpy as np
import skimage.data

HEIGHT, WIDTH, FRAMES = 240, 320, 150
SETTLED = 25  # The objects come in at this frame.


def photograph(name, height, width):
    return cv2.resize(getattr(skimage.data, name)(), (width, height), interpolation=cv2.INTER_AREA)


def path_of(kind, frame):
    """The object's left edge, or None before it comes."""
    time = frame - SETTLED
    step = {"slow": 0.5 * time + 15, "fast": 11 * time % (WIDTH + 60), "stops": 3 * min(time, 50)}
    return None if time < 0 else int(step.get(kind, 2.6 * time)) - 45


def scene(kind, noise, seed=0):
    """Returns RGB frames and their truth. `kind` is plain, slow, fast, stops, flicker, blink, swell
    or lamp."""
    random = np.random.default_rng(seed)
    background = 30 + 0.6 * photograph("coffee", HEIGHT, WIDTH).astype("f4")
    thing = photograph("rocket", 57, 45).astype("f4")
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    lamp = 1.2 + 0.4 * np.exp(-((x - 100) ** 2 + y**2) / 250**2)
    frames, truth = [], []
    for frame in range(FRAMES):
        picture, inside = background.copy(), np.zeros((HEIGHT, WIDTH), bool)
        if (left := path_of(kind, frame)) is not None:
            inside = (y >= 101) & (y < 101 + 57) & (x >= left) & (x < left + 45)
            picture[inside] = thing[y[inside] - 101, x[inside] - left]
        if kind == "flicker":
            picture[:50, :60] += random.uniform(-50, 50)
        if kind == "blink":
            picture[:50, :60] += 60 * (frame % 25 >= 13)
        if kind == "swell":
            picture[:50, :60] += 50 * np.sin(2 * np.pi * frame / 20)
        if kind == "lamp" and frame >= 80:
            picture *= lamp[..., None]
        picture += noise * random.standard_normal(picture.shape, "f4")
        frames.append(np.clip(np.rint(picture), 0, 255).astype("u1"))
        truth.append(inside)
    return frames, np.array(truth)


def f_measure(masks, truth):
    masks, truth = np.array(masks)[SETTLED:], truth[SETTLED:]
    return 2 * (masks & truth).sum() / (masks.sum() + truth.sum())


def mog2(frames, truth):
    """Its F-measure as it is, and after the best cleaning. Shadows count if that is better."""
    subtractor, square = cv2.createBackgroundSubtractorMOG2(), np.ones((3, 3), "u1")
    labels = [subtractor.apply(frame) for frame in frames]
    cleanings = [
        lambda mask: mask,
        lambda mask: cv2.morphologyEx(mask, cv2.MORPH_OPEN, square),
        lambda mask: cv2.medianBlur(mask, 5),
    ]
    scores = [
        max(
            f_measure([clean(np.uint8(each >= least)) > 0 for each in labels], truth)
            for least in (127, 255)
        )
        for clean in cleanings
    ]
    return scores[0], max(scores)
