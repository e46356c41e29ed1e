"""Times decoded streams as stacked batches of tensors in Python, and prints a line of JSON.

The options are those of build/tests/benchmark/pipelines, and so is the way of timing.
"""

import argparse
import collections
import contextlib
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

import cudavision

WARM_UP, RUNS = 24, 3
BYTE_STREAM = "video/x-h264,stream-format=byte-stream"


def extract(clip, path):
    """A byte stream can be played in a loop without a seek."""
    steps = f"! parsebin ! h264parse config-interval=-1 ! {BYTE_STREAM} ! filesink".split()
    command = ["gst-launch-1.0", "-q", "filesrc", f"location={clip}", *steps, f"location={path}"]
    subprocess.run(command, check=True)


def on_the_gpu():
    """The decoder and the backend, the library, what waits for the device, and its name."""
    import torch

    torch.cuda.set_stream(torch.cuda.Stream())
    decoder = "nvh264dec ! video/x-raw(memory:CUDAMemory)"
    return decoder, "cuda", torch, torch.cuda.synchronize, torch.cuda.get_device_name()


def measure(path, options):
    on_the_cpu = "openh264dec", "cpu", np, lambda: None, "CPU"
    decoder, backend, library, finish, device = on_the_cpu if options.cpu else on_the_gpu()
    description = (
        f'multifilesrc location="{path}" loop=true caps="{BYTE_STREAM},framerate=30/1"'
        f" ! h264parse ! {decoder} ! cudatensor name=net backend={backend}"
    )
    loop = cudavision.batches([description] * options.streams)
    sizes = []

    def step():
        batch = next(loop)
        tensors = [library.from_dlpack(frame.array("net")) for frame in batch]
        sizes.append(len(library.concatenate(tensors)))  # In PyTorch, another name of cat.
        return batch

    def rate():
        finish()
        begun, first = time.perf_counter(), len(sizes)
        while len(sizes) == first or time.perf_counter() < begun + 2 * options.seconds / RUNS:
            step()
        finish()
        return sum(sizes[first:]) / (time.perf_counter() - begun)

    with contextlib.closing(loop):
        ((width, height),) = {(frame.width, frame.height) for frame in step()}
        arrived = collections.Counter()
        while min(arrived[source] for source in range(options.streams)) < WARM_UP:
            arrived.update(frame.source for frame in step())
        sizes.clear()
        median = statistics.median(rate() for _ in range(RUNS))

    from gi.repository import Gst

    return {
        "case": "batches",
        "gstreamer": ".".join(map(str, Gst.version()[:3])),
        "device": device,
        "backend": backend,
        "width": width,
        "height": height,
        "streams": options.streams,
        "rate": median,
        "frames_per_batch": statistics.mean(sizes),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clip", type=Path, required=True)
    parser.add_argument("--streams", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=1)
    parser.add_argument("--cpu", action="store_true")
    options, _ = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "clip.264")
        extract(options.clip, path)
        print(json.dumps(measure(path, options)), flush=True)


if __name__ == "__main__":
    main()
