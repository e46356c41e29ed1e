"""Watches cameras, and prints JSON when one turns dark, frozen, blurred, offline or ok.

With --motion, it also says when something starts and stops moving.
"""

import argparse
import math
import threading
import time
from collections import Counter, deque
from contextlib import ExitStack
from datetime import datetime
from typing import Any

from .camera import (
    RETRY_SECONDS,
    Camera,
    Parser,
    add_camera_arguments,
    address,
    stop_on_signals,
    stopping,
    trimmed,
)
from .runner import TICK_SECONDS, Failure, positive, print_json

FIGURES = "dark-fraction", "motion", "sharpness"
BOX = "x", "y", "width", "height"
MOTION_NANOSECONDS = 100_000_000
printing = threading.Lock()
write_errors: list[OSError] = []


def diagnose(figures: dict[str, float], limits: argparse.Namespace) -> str:
    """A dark picture has no motion or detail either, so the order matters."""
    if figures["dark-fraction"] > limits.dark:
        return "dark"
    if figures["motion"] < limits.frozen:
        return "frozen"
    return "blurred" if figures["sharpness"] < limits.blurred else "ok"


class Watcher(threading.Thread):
    """Each camera has a pipeline and a thread, so that none can hold up another."""

    def __init__(self, number: int, where: str, options: argparse.Namespace) -> None:
        super().__init__()
        stats = f"cudastats measure=health interval={round(options.interval * 1e9)}"
        if options.motion:
            stats += f" ! cudamotion name=motion interval={MOTION_NANOSECONDS}"
        self.camera = Camera(where, options, f"{stats} ! fakesink sync=false async=false", 2)
        if detector := self.camera.pipeline.get_by_name("motion"):
            detector.set_property("min-area", options.min_area)
            detector.set_property("ignore", options.ignore)
        self.moving, self.in_a_row, self.moved_at = False, 0, 0.0
        self.number, self.options, self.state = number, options, ""
        self.recent: deque[str] = deque(maxlen=options.patience)

    def report(self, state: str, details: dict[str, Any]) -> None:
        if state != self.state:
            self.state = state
            self.print_line(state, details)

    def print_line(self, state: str, details: dict[str, Any]) -> None:
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        line = {"time": now, "camera": self.number, "address": self.camera.name, "state": state}
        with printing:
            try:
                print_json(line | details)
            except OSError as error:
                write_errors.append(error)
                stopping.set()

    def judge_motion(self, result: Any) -> None:
        self.in_a_row = self.in_a_row + 1 if result.get_value("moving") else 0
        if self.in_a_row:
            self.moved_at = time.monotonic()
        if not self.moving and self.in_a_row >= self.options.patience:
            self.moving = True
            columns = [result.get_array(name)[1] for name in BOX]
            boxes = [[each.get_nth(i) for each in columns] for i in range(columns[0].n_values)]
            share = result.get_value("changed-fraction")
            self.print_line("moving", {"changed-fraction": share, "boxes": boxes})
        elif not self.in_a_row and time.monotonic() - self.moved_at >= self.options.hold:
            self.end_motion()

    def end_motion(self) -> None:
        if self.moving:
            self.print_line("still", {})
        self.moving, self.in_a_row = False, 0

    def judge(self, result: Any) -> None:
        figures = {name: result.get_value(name) for name in FIGURES}
        if not math.isnan(figures["motion"]):
            self.recent.append(diagnose(figures, self.options))
            if len(self.recent) == self.recent.maxlen and self.state not in self.recent:
                self.report(Counter(self.recent).most_common(1)[0][0], figures)

    def run(self) -> None:
        try:
            while not stopping.is_set():
                try:
                    for result in self.camera.connection():
                        if result and result.has_name("cudastats"):
                            self.judge(result)
                        elif result and result.has_name("cudamotion"):
                            self.judge_motion(result)
                except ConnectionError as error:
                    self.recent.clear()
                    self.end_motion()
                    self.report("offline", {"reason": str(error)})
                    stopping.wait(RETRY_SECONDS)
        except Failure as error:
            self.report("failed", {"reason": str(error)})


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("cameras", nargs="+", type=address, metavar="camera", help="/dev/videoN or rtsp://...")
    add("--interval", type=positive, default=1, help="seconds between measurements (default: 1)")
    add("--patience", type=int, default=3, help="measurements to confirm a change (default: 3)")
    add("--dark", type=float, default=0.95, help="dark-fraction threshold (default: 0.95)")
    add("--frozen", type=float, default=0.05, help="motion threshold (default: 0.05)")
    add("--blurred", type=float, default=20, help="sharpness threshold (default: 20)")
    add("--motion", action="store_true", help="also report when something moves")
    add("--min-area", type=int, default=0, help="fewest pixels that move (default: automatic)")
    add("--ignore", metavar="AREAS", help="where motion does not count, as for cudamotion")
    add("--hold", type=positive, default=2, help="still seconds that end motion (default: 2)")
    add_camera_arguments(parser)


def parse_arguments(parser: argparse.ArgumentParser, arguments: list[str]) -> argparse.Namespace:
    parser = Parser(parser)
    without_blank_lines = [text for text in arguments if trimmed(text) or not text]
    options = parser.parse_intermixed_args(without_blank_lines)
    # A percentage for --dark, or NaN, would turn an alarm off unnoticed.
    ranges = {"patience": (1, 10**6), "dark": (0, 1), "frozen": (0, 255), "blurred": (0, 10**6)}
    for name, (low, high) in (ranges | {"min-area": (0, 10**9)}).items():
        if not low <= getattr(options, name.replace("-", "_")) <= high:
            parser.error(f"argument --{name}: must be from {low} to {high}")
    if (options.min_area or options.ignore) and not options.motion:
        parser.error("--min-area and --ignore need --motion")
    if options.ignore and not "".join(options.ignore.split()).isprintable():
        parser.error("argument --ignore: must be printable text in UTF-8")
    return options


def run(options: argparse.Namespace) -> int:
    stop_on_signals()
    with ExitStack() as stack:
        watchers = [Watcher(*camera, options) for camera in enumerate(options.cameras, 1)]
        for watcher in watchers:
            # One CUDA context serves all: each takes hundreds of megabytes.
            for context in watchers[0].camera.pipeline.get_contexts():
                watcher.camera.pipeline.set_context(context)
            stack.enter_context(watcher.camera.playing())
        for watcher in watchers:
            watcher.start()
        for watcher in watchers:
            # Once CUDA is loaded, a signal does not end a wait without a limit.
            while watcher.is_alive():
                watcher.join(TICK_SECONDS)
    if write_errors:
        raise Failure(f"Cannot write the alarms: {write_errors[0].strerror}.")
    return int(any(watcher.state == "failed" for watcher in watchers))
