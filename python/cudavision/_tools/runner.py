"""Runs a pipeline that files feed. It ends with every frame done, or with a Failure."""

import argparse
import json
import math
import os
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, Protocol

from .._errors import PipelineError
from .._gstreamer import gstreamer
from .._gstreamer import parse as parse_launch
from .signals import cleaning_up

TICK_SECONDS = 0.2
# Slow work is no stall, so a process that is busy gets this many times as long for a frame.
BUSY_PATIENCE, BUSY_SHARE = 30, 0.2
# The driver of a GPU that other programs share can keep a new one waiting, and idle, for long.
GPU_START_PATIENCE = 12
QUIET_SECONDS, LOG_SECONDS = 2, 10
STOP_SECONDS = 3


class Failure(Exception):
    """Ends a tool with status 1. The text names the cause."""


def quoted(path: str) -> str:
    return f'"{os.fsencode(path).decode(errors="replace")}"'


def print_json(result: Any) -> None:
    """As in the elements' files, NaN and infinity are null."""

    def plain(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: plain(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [plain(item) for item in value]
        return None if isinstance(value, float) and not math.isfinite(value) else value

    print(json.dumps(plain(result)), flush=True)


def positive(text: str) -> float:
    if not 0 < float(text) < 1e6:
        raise argparse.ArgumentTypeError("must be above 0 and below a million")
    return float(text)


def add_job_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--backend", choices=("auto", "cuda", "cpu"), default="auto", help="(default: auto)")
    add("--timeout", type=positive, default=5, help="idle seconds that are a stall (default: 5)")


def parse(description: str) -> Any:
    try:
        return parse_launch(description, 0)
    except PipelineError as error:
        raise Failure(f"Cannot create the pipeline: {error}.") from None


def cause_of(message: Any) -> str:
    """Some elements leave the cause to the details, after a line that says where in the source."""
    is_error = message.type == gstreamer().MessageType.ERROR
    error, details = message.parse_error() if is_error else message.parse_warning()
    lines = [error.message, *(details or "").splitlines()[1:]]
    return " ".join(line.rstrip(".") + "." for line in dict.fromkeys(lines) if line)


class Source(Protocol):
    """A file that feeds a job."""

    path: str
    element: Any
    """With a pad named src."""

    def frames(self) -> int:
        """How many it has put out so far."""

    def share_done(self) -> float | None:
        """From 0 to 1, if that is known."""

    def check(self, message: Any) -> None:
        """Gets the messages from inside `element`. Raises a Failure for one that spoils the job."""

    def finish(self) -> None:
        """After the job's last frame. Raises a Failure if the file was not whole."""

    def close(self) -> None: ...


class Progress:
    """Short work prints nothing. A terminal gets one line that changes, and a log a few."""

    def __init__(self, title: str) -> None:
        self.title, self.due, self.shown = title, time.monotonic() + QUIET_SECONDS, False

    def show(self, text: str) -> None:
        if time.monotonic() < self.due:
            return
        self.shown = sys.stderr.isatty()
        self.due = time.monotonic() + (TICK_SECONDS if self.shown else LOG_SECONDS)
        print(f"{self.title}: {text}", end="\x1b[K\r" if self.shown else "\n", file=sys.stderr)

    def clear(self) -> None:
        if self.shown:
            print("\x1b[K", end="", file=sys.stderr, flush=True)
        self.shown = False


class Job:
    """`options` has those of add_job_arguments."""

    def __init__(self, description: str, options: argparse.Namespace, title: str) -> None:
        self.pipeline = parse(f"pipeline.( {description} )")
        self.options, self.progress = options, Progress(title)
        self.sources: list[Source] = []

    def __getitem__(self, name: str) -> Any:
        return self.pipeline.get_by_name(name)

    def feed(self, source: Source, name: str, pad: str = "sink") -> None:
        """The first source is the one whose progress is shown."""
        self.sources.append(source)
        self.pipeline.add(source.element)
        if not source.element.link_pads("src", self[name], pad):
            raise Failure(f"The elements do not accept the frames of {quoted(source.path)}.")

    def run(self, on_result: Callable[[Any], None] = lambda result: None) -> None:
        """`on_result` gets the structure of each element message."""
        if self.options.backend != "auto":
            self.pipeline.iterate_recurse().foreach(self._set_backend)
        stop_seconds = STOP_SECONDS
        try:
            with cleaning_up(self.progress.clear):
                self._play(on_result)
            # On a busy GPU, a decoder takes long to free its memory.
            stop_seconds = BUSY_PATIENCE * self.options.timeout
            for source in self.sources:
                if not source.frames():
                    raise Failure(f"{quoted(source.path)} has no frames.")
                source.finish()
        finally:
            # An element that has stalled may not stop either.
            stop = threading.Thread(target=self._stop, daemon=True)
            stop.start()
            stop.join(stop_seconds)

    def warn(self, text: str) -> None:
        self.progress.clear()
        print(text, file=sys.stderr)

    def _set_backend(self, element: Any) -> None:
        if element.find_property("active-backend"):
            gstreamer().util_set_object_arg(element, "backend", self.options.backend)

    def _may_use_gpu(self) -> bool:
        backends = set()

        def note(element: Any) -> None:
            if element.find_property("active-backend"):
                backends.add(element.get_property("active-backend").value_nick)

        self.pipeline.iterate_recurse().foreach(note)
        # NVIDIA's decoders serve any backend, and start the GPU before they join the pipeline.
        return "cuda" in backends or gstreamer().ElementFactory.find("nvh264dec") is not None

    def _stop(self) -> None:
        self.pipeline.set_state(gstreamer().State.NULL)
        for source in self.sources:
            source.close()

    def _play(self, on_result: Callable[[Any], None]) -> None:
        Gst, bus = gstreamer(), self.pipeline.get_bus()
        refused = self.pipeline.set_state(Gst.State.PLAYING) == Gst.StateChangeReturn.FAILURE
        watchdog = Watchdog(self.options.timeout)
        while True:
            message = bus.timed_pop(int(TICK_SECONDS * Gst.SECOND))
            if message and message.type == Gst.MessageType.EOS:
                return
            if message:
                self._read(message, on_result)
            elif refused:
                raise Failure("The pipeline could not start.")
            if watchdog.is_due():
                frames = [source.frames() for source in self.sources]
                starting = not min(frames) or self.pipeline.get_state(0)[1] != Gst.State.PLAYING
                patience = GPU_START_PATIENCE if starting and self._may_use_gpu() else 1
                watchdog.check(sum(frames), self.sources[frames.index(min(frames))].path, patience)
                share = self.sources[0].share_done()
                self.progress.show(f"{frames[0]} frames" + (f", {share:.0%}" if share else ""))

    def _read(self, message: Any, on_result: Callable[[Any], None]) -> None:
        Type = gstreamer().MessageType
        for source in self.sources:
            if message.src and message.src.has_as_ancestor(source.element):
                source.check(message)
        if message.type == Type.ERROR:
            raise Failure(cause_of(message))
        if message.type == Type.WARNING:
            self.warn(message.parse_warning()[0].message)
        elif message.type == Type.ELEMENT and message.get_structure():
            on_result(message.get_structure())


class Watchdog:
    def __init__(self, seconds: float) -> None:
        self.seconds, self.frames, self.checked = seconds, 0, time.monotonic()
        self.idle, self.waited, self.worked = 0.0, 0.0, time.process_time()

    def is_due(self) -> bool:
        return time.monotonic() - self.checked >= TICK_SECONDS

    def check(self, frames: int, path: str, patience: int) -> None:
        # The time for which the whole process was suspended does not count.
        passed = min(time.monotonic() - self.checked, 2 * TICK_SECONDS)
        busy = time.process_time() - self.worked > BUSY_SHARE * passed
        moved = frames != self.frames
        self.frames, self.checked, self.worked = frames, time.monotonic(), time.process_time()
        self.waited = 0 if moved else self.waited + passed
        self.idle = 0 if moved or busy else self.idle + passed
        if self.idle > patience * self.seconds or self.waited > BUSY_PATIENCE * self.seconds:
            raise Failure(
                f"No frame of {quoted(path)} has moved for {self.waited:.0f} s. The file may be"
                " damaged, or an element is stuck. For a slow disk or a busy GPU, raise --timeout."
            )
