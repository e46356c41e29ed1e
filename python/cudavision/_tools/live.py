"""Filters a webcam or an RTSP camera, and shows it in a window or records it, until Ctrl-C."""

import argparse
import os
import sys
from typing import Any

from .._gstreamer import gstreamer
from .camera import (
    RETRY_SECONDS,
    Camera,
    Parser,
    add_camera_arguments,
    address,
    stop_on_signals,
    stopping,
)
from .elements import add_filters_argument, chain
from .runner import Failure, Progress, print_json, quoted

# Players take every JPEG for full-range BT.601, but jpegenc does not ask for that.
ENCODER = "video/x-raw,colorimetry=1:4:7:1 ! jpegenc"
WINDOW = (
    "cudanv12convert ! video/x-raw,format=BGRx ! videoconvert ! videoscale"
    " ! ximagesink sync=false async=false"
)
# Matroska can be played even if it was never finished. It allows no change of size or rate, which
# a camera may come back with.
RECORDER = (
    "capssetter caps=video/x-raw,framerate=0/1 ! videoscale ! cudanv12convert"
    " ! capsfilter name=size caps=video/x-raw,format=NV12 ! {encoder}"
    " ! matroskamux offset-to-zero=true ! fdsink fd={fd} sync=false async=false"
)


def follow(camera: Camera) -> None:
    """A camera that has never worked is probably a mistake. One that has is waited for."""
    lost, progress = False, Progress(camera.name)
    while not stopping.is_set():
        before = camera.frames
        try:
            for _ in camera.connection():
                if camera.frames > before and (lost or not before):
                    print(f"{camera.name}: Connected.", file=sys.stderr)
                    lost, before = False, camera.frames
                # A log would get such lines for ever.
                if not lost and sys.stderr.isatty():
                    progress.show(f"{camera.frames} frames")
        except ConnectionError as error:
            progress.clear()
            if not camera.frames:
                raise Failure(f"{camera.name}: {error}") from None
            if not lost:
                print(f"{camera.name}: {error} Connecting again.", file=sys.stderr)
            lost = True
            stopping.wait(RETRY_SECONDS)
    progress.clear()


def show(options: argparse.Namespace) -> None:
    camera = Camera(options.camera, options, f"{options.filters} ! {WINDOW}", backlog=2)
    with camera.playing():
        follow(camera)
    if options.json:
        print_json({"frames": camera.frames})


class Recording:
    def __init__(self, options: argparse.Namespace, fd: int) -> None:
        recorder = RECORDER.format(encoder=options.encoder, fd=fd)
        elements = f"{options.filters} ! {recorder}"
        self.camera = Camera(options.camera, options, elements, backlog=60)
        self.frames = 0
        self.overrun = self.camera.queue.connect("overrun", self.warn_once)
        pad = self.camera.pipeline.get_by_name("size").get_static_pad("src")
        pad.add_probe(gstreamer().PadProbeType.BUFFER, self.count_frame)

    def warn_once(self, queue: Any) -> None:
        print("Dropping frames: the filters or the encoder are too slow.", file=sys.stderr)
        queue.disconnect(self.overrun)

    def count_frame(self, pad: Any, info: Any) -> Any:
        if not self.frames:
            pad.get_parent().set_property("caps", pad.get_current_caps())
        self.frames += 1
        return gstreamer().PadProbeReturn.OK

    def run(self) -> None:
        with self.camera.playing():
            follow(self.camera)
            if self.camera.frames:
                self.camera.drain()
        if self.camera.options.json:
            print_json({"frames": self.camera.frames, "recorded": self.frames})
        else:
            print(f"Recorded {self.frames} of {self.camera.frames} frames.")


def record(options: argparse.Namespace) -> None:
    """Unlike other outputs it grows under its own name: what a camera saw cannot be made again."""
    try:
        with open(options.record, "xb") as file:
            try:
                Recording(options, file.fileno()).run()
            finally:
                if not os.fstat(file.fileno()).st_size:
                    os.unlink(options.record)
    except OSError as error:
        raise Failure(f"Cannot record to {quoted(options.record)}: {error.strerror}.") from None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("camera", type=address, help="/dev/videoN or rtsp://...")
    add("--record", metavar="FILE.mkv", help="a file that does not exist yet")
    add_filters_argument(parser)
    add(
        "--encoder", type=chain, default=ENCODER, help="in gst-launch syntax (default: Motion JPEG)"
    )
    add_camera_arguments(parser)


def parse_arguments(parser: argparse.ArgumentParser, arguments: list[str]) -> argparse.Namespace:
    return Parser(parser).parse_args(arguments)


def run(options: argparse.Namespace) -> int:
    stop_on_signals()
    if options.record is None:
        show(options)
    else:
        record(options)
    return 0
