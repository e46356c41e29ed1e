"""Pictures of fringes on known surfaces, and what cudaftp makes of them."""

import tempfile
from pathlib import Path

import numpy as np

from support import feed, launch, read_results

TAU = 2 * np.pi
PERIOD = 12.3


def grid(shape):
    """x and y."""
    return np.mgrid[: shape[0], : shape[1]][::-1].astype(float)


def peaks(x, y):
    """MATLAB's."""
    return (
        3 * (1 - x) ** 2 * np.exp(-(x**2) - (y + 1) ** 2)
        - 10 * (x / 5 - x**3 - y**5) * np.exp(-(x**2) - y**2)
        - np.exp(-((x + 1) ** 2) - y**2) / 3
    )


def hill(shape):
    """Its top is 1."""
    x, y = grid(shape)
    return np.exp(-18 * ((x / shape[1] - 0.5) ** 2 + (y / shape[0] - 0.5) ** 2))


def render(
    phase,
    period=PERIOD,
    angle=0,
    gamma=1,
    noise=1,
    albedo=1,
    shadow=False,
    seed=0,
    full=255,
    swing=0.8,
    stray=0,
):
    """`stray` is light that has no fringes."""
    x, y = grid(phase.shape)
    across = x * np.cos(np.radians(angle)) + y * np.sin(np.radians(angle))
    light = np.where(shadow, 0.05, 0.5 + swing / 2 * np.cos(TAU * across / period + phase))
    level = albedo * light**gamma + stray
    level += np.random.default_rng(seed).normal(0, noise / 255, phase.shape)
    return np.rint(full * level.clip(0, 1)).astype("u1" if full <= 255 else "<u2")


def glints(shape, radius, cover, halo=False, seed=0):
    """Stray light that saturates at least that share of a gray frame. Radius 0 is single pixels."""
    random, light, (x, y) = np.random.default_rng(seed), np.zeros(shape), grid(shape)
    if not radius:
        return 1.0 * (random.random(shape) < cover)
    while np.mean(light >= 0.5) < cover:
        for row, column in random.integers(0, shape, (1 + int(100 * cover / radius**2), 2)):
            reach = int(5 * radius)
            near = np.s_[max(row - reach, 0) : row + reach, max(column - reach, 0) : column + reach]
            squares = ((x[near] - column) ** 2 + (y[near] - row) ** 2) / radius**2
            light[near] += 3 * np.exp(-squares / 2) if halo else squares < 1
    return light


def branch(folder, index, backend, properties):
    return (
        f"cudaftp backend={backend} {properties} height-location={folder}/{index}-%04d.npy"
        f" location={folder}/{index}.jsonl ! fakesink async=false"
    )


def collect(folder, index):
    maps = [np.load(path) for path in sorted(Path(folder).glob(f"{index}-*.npy"))]
    return np.array(maps), read_results(f"{folder}/{index}.jsonl")


def scan(settings, pictures, format="GRAY8", backend="cpu"):
    """Runs the pictures through a cudaftp with each of the settings, all in one process. Returns
    the height maps and the results of each."""
    planes = [picture if isinstance(picture, list) else [picture] for picture in pictures]
    with tempfile.TemporaryDirectory() as folder:
        branches = [f"t. ! {branch(folder, i, backend, each)}" for i, each in enumerate(settings)]
        feed(f"tee name=t {' '.join(branches)}", format, planes)
        return [collect(folder, i) for i in range(len(settings))]


def scan_apart(streams, backend, settings=None):
    """The same, with a stream of gray pictures for each. Widths are multiples of 4."""
    with tempfile.TemporaryDirectory() as folder:
        chains = []
        for i, stream in enumerate(streams):
            height, width = stream[0].shape
            np.array(stream).tofile(f"{folder}/{i}.raw")
            chains.append(
                f"filesrc location={folder}/{i}.raw blocksize={width * height}"
                f" ! video/x-raw,format=GRAY8,width={width},height={height},framerate=25/1"
                f" ! {branch(folder, i, backend, settings[i] if settings else '')}"
            )
        launch(" ".join(chains))
        return [collect(folder, i) for i in range(len(streams))]


def read_cloud(path):
    return np.frombuffer(Path(path).read_bytes().partition(b"end_header\n")[2], "<f4").reshape(
        -1, 3
    )


def rms(error):
    return np.sqrt(np.nanmean(np.square(error)))
