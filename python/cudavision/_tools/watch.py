"""Watches cameras, and prints JSON when one turns dark, frozen, blurred, offline or ok."""

import argparse
import math
import threading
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
        self.camera = Camera(where, options, f"{stats} ! fakesink sync=false async=false", 2)
        self.number, self.options, self.state = number, options, ""
        self.recent: deque[str] = deque(maxlen=options.patience)

    def report(self, state: str, details: dict[str, Any]) -> None:
        if state != self.state:
            self.state = state
            now = datetime.now().astimezone().isoformat(timespec="seconds")
            line = {"time": now, "camera": self.number, "address": self.camera.name, "state": state}
            with printing:
                try:
                    print_json(line | details)
                except OSError as error:
                    write_errors.append(error)
                    stopping.set()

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
                except ConnectionError as error:
                    self.recent.clear()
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
    add_camera_arguments(parser)


def parse_arguments(parser: argparse.ArgumentParser, arguments: list[str]) -> argparse.Namespace:
    parser = Parser(parser)
    without_blank_lines = [text for text in arguments if trimmed(text) or not text]
    options = parser.parse_intermixed_args(without_blank_lines)
    # A percentage for --dark, or NaN, would turn an alarm off unnoticed.
    ranges = {"patience": (1, 10**6), "dark": (0, 1), "frozen": (0, 255), "blurred": (0, 10**6)}
    for name, (low, high) in ranges.items():
        if not low <= getattr(options, name) <= high:
            parser.error(f"argument --{name}: must be from {low} to {high}")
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
