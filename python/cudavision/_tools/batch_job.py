"""One job of batch: filters and measures a video on a free GPU of this host."""

import argparse
import contextlib
import fcntl
import itertools
import math
import os
import socket
import sys
import time
from collections.abc import Iterator

from .elements import add_filters_argument
from .outputs import output
from .runner import Failure, Job, add_job_arguments, print_json, quoted
from .videos import Video


def gpu_count(text: str) -> int:
    if not 1 <= int(text) <= 999:
        raise argparse.ArgumentTypeError("must be from 1 to 999")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gpus", type=gpu_count, help="how many GPUs of this host the jobs share")
    parser.add_argument("video")
    parser.add_argument("result", help="a file for the statistics")
    add_filters_argument(parser)
    add_job_arguments(parser)


@contextlib.contextmanager
def free_gpu(gpus: int, host: str) -> Iterator[int]:
    """Reserves one, and hides the others from CUDA. That works only before GStreamer starts."""
    listed = os.environ.get("CUDA_VISIBLE_DEVICES", ",".join(map(str, range(gpus))))
    visible = listed.rstrip(",").split(",") if listed else [""] * gpus
    if len(visible) < gpus:
        raise Failure(f"CUDA_VISIBLE_DEVICES on {host} names fewer than {gpus} GPUs.")

    # parallel numbers its slots across all hosts, so they say nothing of this host's GPUs.
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    locks = os.path.join(cache, "gst-cudavision", host)
    os.makedirs(locks, exist_ok=True)
    for gpu in itertools.cycle(range(gpus)):
        with open(os.path.join(locks, f"gpu{gpu}"), "w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                time.sleep(0.05)
                continue
            os.environ["CUDA_VISIBLE_DEVICES"] = visible[gpu]
            yield gpu
            return


def measure(options: argparse.Namespace) -> int:
    """Returns the number of frames."""
    os.makedirs(os.path.dirname(os.path.abspath(options.result)), exist_ok=True)
    with output(options.result, "report", [options.video]) as report:
        stats = f"cudastats post-messages=false location={report}"
        description = f"identity name=inlet ! {options.filters} ! {stats} ! fakesink"
        job = Job(description, options, quoted(options.video))
        # parallel holds back what a job prints until it has ended.
        if not sys.stderr.isatty():
            job.progress.due = math.inf
        job.feed(video := Video(options.video), "inlet")
        job.run()
        if not os.path.getsize(report):
            raise Failure("The filters let no frame through.")
    return video.frames()


def run(options: argparse.Namespace) -> int:
    host = socket.gethostname()
    outcome = {"file": options.video, "host": host}
    try:
        with free_gpu(options.gpus, host) as gpu:
            frames = measure(options)
    except (Failure, ImportError, OSError) as error:
        print(f"ERROR: {error}\nFailed: {options.video}", file=sys.stderr)
        if options.json:
            print_json(outcome | {"error": str(error)})
        return 1
    if options.json:
        print_json(outcome | {"gpu": gpu, "frames": frames})
    else:
        print(f"Done on {host}, GPU {gpu}: {options.video}")
    return 0
