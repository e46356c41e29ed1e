"""Leads through calibrating a fringe projector and a camera, then shows and saves 3D scans.

The pictures of the calibration stay in FOLDER. A later run with the same options uses them, and
asks only for those that are missing.
"""

import argparse
import contextlib
import itertools
import math
import os
import re
import sys
import tempfile
import time
from collections.abc import Iterator
from typing import Any

from .._gstreamer import gstreamer
from .camera import Parser, add_camera_arguments, address, size_fields, stop_on_signals
from .elements import chain
from .outputs import output
from .pictures import save_picture
from .rig import Keyboard, Station, projecting
from .runner import Failure, Progress, positive, print_json, quoted

MAX_PLANES, MAX_FRAMES = 16, 1000
# For a hand to leave the picture, and for the frames that were on their way.
SETTLING_SECONDS = 0.5
# What the tool relies on comes after the user's properties.
FTP = "{properties} name=ftp post-messages=true interval=0"
CAPTURE = (
    f"tee name=both both. ! valve name=valve drop=true ! cudaftp {FTP} output=reference"
    ' location="" reference-frames={frames} ! fakesink name=sink both.'
)
SCAN = f"cudaftp output=overview {FTP}"


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def planes_of(options: argparse.Namespace) -> str:
    """The folder's name has the heights, so that no picture can pass for another height."""
    return "_".join(["planes", *(f"{height:.12g}" for height in options.heights)])


def missing_pictures(options: argparse.Namespace) -> dict[str, str]:
    """Their paths, and what the user is to do for each."""
    steps = {"reference.png": "Clear the plane"}
    for number, height in enumerate(options.heights):
        step = f"Put the flat plate at {height:g} mm, over the whole view"
        steps[f"{planes_of(options)}/plane{number}.png"] = step
    paths = {os.path.join(options.folder, name): step for name, step in steps.items()}
    return {path: step for path, step in paths.items() if not os.path.lexists(path)}


def average_frames(station: Station) -> str | None:
    """Leaves their mean in the sink. Returns the problem, if it cannot."""
    station.pass_time(SETTLING_SECONDS)
    station["ftp"].emit("capture-reference")
    station["valve"].set_property("drop", False)
    most, complete, problem = 0, 0, None
    deadline = time.monotonic() + station.options.timeout
    for result in station.results():
        problem = result.get_string("problem") if result else problem
        count = result.get_value("reference-frames") if result and not problem else 0
        complete += count == station.options.frames
        if count > most:
            most, deadline = count, time.monotonic() + station.options.timeout
        # A result comes before its frame has reached the sink, so it takes one more.
        if complete == 2 or time.monotonic() > deadline:
            break
    station["valve"].set_property("drop", True)
    return None if complete == 2 else problem or f"only {most} frames were averaged"


def take_pictures(options: argparse.Namespace, steps: dict[str, str], keys: Keyboard) -> None:
    with Station(options, CAPTURE.format(**vars(options))).running() as station:
        for number, (path, step) in enumerate(steps.items(), 1):
            while True:
                keys.ask(f"Step {number} of {len(steps)}: {step}, and press Enter.")
                if not station.wait_for_enter(keys):
                    raise Failure(f"The input ended before {quoted(path)} was taken.")
                if not (problem := average_frames(station)):
                    break
                say(f"That did not work: {problem}. Check the projector and the exposure.")
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with output(path, "picture", []) as target:
                save_picture(station["sink"], target, "png", path)


class Scanner:
    """Saves single frames of the stream that it shows."""

    def __init__(self, station: Station) -> None:
        self.station, self.options = station, station.options
        self.frames = 0
        self.wanted: str | None = None
        self.saved_frame: int | None = None
        pad = station["ftp"].get_static_pad("sink")
        pad.add_probe(gstreamer().PadProbeType.BUFFER, self.before_frame)

    def before_frame(self, pad: Any, info: Any) -> Any:
        """In the streaming thread, so that exactly one frame has the name."""
        if self.wanted:
            pad.get_parent().set_property("height-location", self.wanted)
            self.wanted, self.saved_frame = None, self.frames
        elif self.saved_frame == self.frames - 1:
            pad.get_parent().set_property("height-location", None)
        self.frames += 1
        return gstreamer().PadProbeReturn.OK

    def write(self, target: str) -> dict[str, Any]:
        # The element takes the kind of file from its name.
        with tempfile.TemporaryDirectory() as links, opened(links) as folder:
            name = f"{folder}/scan.{self.options.save}"
            os.symlink(target, name)
            self.saved_frame, self.wanted = None, name
            for result in self.station.results():
                if result and result.get_value("frame") == self.saved_frame:
                    break
            else:
                raise LookupError("it was stopped")
        if result.has_field("problem"):
            raise LookupError(result.get_string("problem"))
        fields = "unit", "valid-fraction", "height-min", "height-max"
        return {field: result.get_value(field) for field in fields}

    def save(self) -> None:
        names = (f"scan-{number:04}.{self.options.save}" for number in itertools.count(1))
        paths = (os.path.join(self.options.folder, name) for name in names)
        path = next(path for path in paths if not os.path.lexists(path))
        try:
            with output(path, "scan", []) as target:
                figures = self.write(target)
        except LookupError as problem:
            say(f"Nothing was saved: {problem}.")
            return
        if self.options.json:
            print_json({"file": path, **figures})
        else:
            print(f"Saved {quoted(path)}: {summary(figures.get)}", flush=True)


def summary(field: Any) -> str:
    heights = f"{field('height-min'):.2f} to {field('height-max'):.2f} {field('unit')}"
    return f"{heights}, {field('valid-fraction'):.0%} of the pixels valid"


@contextlib.contextmanager
def opened(folder: str) -> Iterator[str]:
    """A name for the folder in plain ASCII, with no percent sign."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield f"/dev/fd/{descriptor}"
    finally:
        os.close(descriptor)


def scan(options: argparse.Namespace, folder: str, keys: Keyboard) -> None:
    station, progress = Station(options, SCAN.format(**vars(options))), Progress("Heights")
    ftp, scanner = station["ftp"], Scanner(station)
    ftp.set_property("reference-file", f"{folder}/reference.png")
    if options.heights:
        ftp.set_property("calibration-location", f"{folder}/{planes_of(options)}/plane%d.png")
        ftp.set_property("calibration-heights", ", ".join(map(repr, options.heights)))
    if options.pixel_size:
        ftp.set_property("pixel-size", options.pixel_size)

    def show(result: Any) -> None:
        if sys.stderr.isatty():
            progress.show(result.get_string("problem") or summary(result.get_value))

    with station.running():
        # The first result says that the calibration is good.
        next(filter(None, station.results()), None)
        stop_on_signals()
        keys.ask("Scanning. Press Enter to save a scan, and Ctrl-C to end.")
        while station.wait_for_enter(keys, show):
            progress.clear()
            scanner.save()
        progress.clear()


def run(options: argparse.Namespace) -> int:
    lacks_size = options.heights and not options.pixel_size
    if options.save == "ply" and lacks_size:
        raise Failure("A point cloud needs --pixel-size.")
    options.save = options.save or ("npy" if lacks_size else "ply")
    try:
        os.makedirs(options.folder, exist_ok=True)
    except OSError as error:
        raise Failure(f"Cannot make {quoted(options.folder)}: {error.strerror}.") from None

    keys = Keyboard()
    with projecting(options), opened(options.folder) as folder:
        if steps := missing_pictures(options):
            take_pictures(options, steps, keys)
        try:
            scan(options, folder, keys)
        except Failure as failure:
            if f"{folder}/" not in str(failure):
                raise
            cause = str(failure).replace(folder, quoted(options.folder)[1:-1].rstrip("/"))
            raise Failure(f"{cause} To take a picture again, delete it.") from None
    return 0


def camera(text: str) -> str:
    return address(text) if re.match(r"\W|\w+:", text) else chain(text)


def heights(text: str) -> list[float]:
    numbers = [float(word) for word in re.split(r"\s*[,;\s]\s*", text.strip()) if text.strip()]
    different = len(set(numbers)) == len(numbers) and all(map(math.isfinite, numbers))
    if numbers and not (different and 2 <= len(numbers) <= MAX_PLANES and all(numbers)):
        raise argparse.ArgumentTypeError(f"must be 2 to {MAX_PLANES} different numbers besides 0")
    return numbers


def frames(text: str) -> int:
    if not 1 <= int(text) <= MAX_FRAMES:
        raise argparse.ArgumentTypeError(f"must be from 1 to {MAX_FRAMES}")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("camera", type=camera, help="/dev/videoN, rtsp://..., or elements such as aravissrc")
    add("folder", help="for the calibration's pictures and the scans")
    add("--heights", type=heights, default="2,20,50", help="of the plate, in mm (default: 2,20,50)")
    add("--pixel-size", type=positive, metavar="MM", help="of a pixel on the plane")
    add("--frames", type=frames, default=16, help="to average for each picture (default: 16)")
    add("--save", choices=("ply", "npy"), help="(default: ply, or npy without --pixel-size)")
    add("--properties", default="", help="of cudaftp, such as 'min-confidence=0.7 distance=800'")
    add("--fringes", default="period=16", help="properties of fringesrc (default: period=16)")
    add("--projector", type=chain, default="autovideosink", help="a sink, or none")
    add("--projector-size", type=size_fields, default="1920x1080", help="(default: 1920x1080)")
    add("--screen", type=chain, default="ximagesink", help="a sink (default: ximagesink)")
    add("--backend", choices=("auto", "cuda", "cpu"), default="auto", help="(default: auto)")
    add_camera_arguments(parser)


def parse_arguments(parser: argparse.ArgumentParser, arguments: list[str]) -> argparse.Namespace:
    return Parser(parser).parse_args(arguments)
