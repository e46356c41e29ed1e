"""Filters a webcam or an RTSP camera, and shows it in a window or records it, until Ctrl-C."""

import argparse
import os
import sys
from typing import Any

from camera import (
    RETRY_SECONDS,
    Camera,
    Failure,
    Gst,
    Parser,
    address,
    stop_on_signals,
    stopping,
)

FILTERS = "cudamedian ! cudahisteq mode=clahe ! cudaconvolve filter=sharpen"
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
    lost = False
    while not stopping.is_set():
        before = camera.frames
        try:
            for _ in camera.connection():
                if camera.frames > before and (lost or not before):
                    print(f"{camera.name}: Connected.", file=sys.stderr)
                    lost, before = False, camera.frames
        except ConnectionError as error:
            if not camera.frames:
                raise Failure(f"{camera.name}: {error}") from None
            if not lost:
                print(f"{camera.name}: {error} Connecting again.", file=sys.stderr)
            lost = True
            stopping.wait(RETRY_SECONDS)


def show(options: argparse.Namespace) -> None:
    camera = Camera(options.camera, options, f"{options.filters} ! {WINDOW}", backlog=2)
    with camera.playing():
        follow(camera)


class Recording:
    def __init__(self, options: argparse.Namespace, fd: int) -> None:
        recorder = RECORDER.format(encoder=options.encoder, fd=fd)
        elements = f"{options.filters} ! {recorder}"
        self.camera = Camera(options.camera, options, elements, backlog=60)
        self.frames = 0
        self.overrun = self.camera.queue.connect("overrun", self.warn_once)
        pad = self.camera.pipeline.get_by_name("size").get_static_pad("src")
        pad.add_probe(Gst.PadProbeType.BUFFER, self.count_frame)

    def warn_once(self, queue: Any) -> None:
        print("Dropping frames: the filters or the encoder are too slow.", file=sys.stderr)
        queue.disconnect(self.overrun)

    def count_frame(self, pad: Any, info: Any) -> Any:
        if not self.frames:
            pad.get_parent().set_property("caps", pad.get_current_caps())
        self.frames += 1
        return Gst.PadProbeReturn.OK

    def run(self) -> None:
        with self.camera.playing():
            follow(self.camera)
            if self.camera.frames:
                self.camera.drain()
        print(f"Recorded {self.frames} of {self.camera.frames} frames.")


def chain(text: str) -> str:
    """Of a syntax error, GStreamer does not say where it is."""
    if not all(link.strip() for link in (text.split("!")[0], text.split("!")[-1])):
        raise argparse.ArgumentTypeError("must start and end with an element, such as identity")
    return text


def main() -> None:
    parser = Parser("pipelines/live", __doc__)
    add = parser.add_argument
    add("camera", type=address, help="/dev/videoN or rtsp://...")
    add("--record", metavar="FILE.mkv", help="a file that does not exist yet")
    add("--filters", type=chain, default=FILTERS, help=f"in gst-launch syntax (default: {FILTERS})")
    add(
        "--encoder", type=chain, default=ENCODER, help="in gst-launch syntax (default: Motion JPEG)"
    )
    options = parser.parse_args()
    stop_on_signals()
    try:
        if options.record is None:
            return show(options)
        with open(options.record, "xb") as file:
            try:
                Recording(options, file.fileno()).run()
            finally:
                if not os.fstat(file.fileno()).st_size:
                    os.unlink(options.record)
    except OSError as error:
        sys.exit(f'Cannot record to "{options.record}": {error.strerror}.')
    except Failure as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
