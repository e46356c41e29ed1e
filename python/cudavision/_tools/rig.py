"""What `scan` works with: a projector, a camera with its window, and the user's keyboard."""

import argparse
import contextlib
import os
import select
import sys
import termios
import time
from collections.abc import Callable, Iterator
from typing import Any

from .._gstreamer import gstreamer
from .camera import Camera
from .runner import Failure, cause_of, parse

PROJECTOR = (
    "fringesrc scene=flat num-buffers=1 {fringes} ! video/x-raw,framerate=5/1{projector_size}"
    " ! videoconvert ! imagefreeze ! {projector}"
)
WINDOW = "cudanv12convert ! video/x-raw,format=BGRx ! videoconvert ! videoscale"
BACKLOG = 2


@contextlib.contextmanager
def projecting(options: argparse.Namespace) -> Iterator[None]:
    if options.projector == "none":
        yield
        return
    Gst, pipeline = gstreamer(), parse(PROJECTOR.format(**vars(options)))
    try:
        pipeline.set_state(Gst.State.PLAYING)
        kinds = Gst.MessageType.ERROR | Gst.MessageType.ASYNC_DONE
        message = pipeline.get_bus().timed_pop_filtered(int(options.timeout * Gst.SECOND), kinds)
        if message and message.type == Gst.MessageType.ERROR:
            raise Failure(f"Cannot show the fringes: {cause_of(message)} Check --projector.")
        yield
    finally:
        pipeline.set_state(Gst.State.NULL)


class Keyboard:
    """Standard input, without waiting for it."""

    def __init__(self) -> None:
        self.lines, self.has_ended = 0, False

    def ask(self, text: str) -> None:
        # An Enter too many must not take the next picture before the plate has moved.
        if os.isatty(0):
            termios.tcflush(0, termios.TCIFLUSH)
            self.lines = 0
        print(text, file=sys.stderr, flush=True)

    def take_enter(self) -> bool:
        if not self.lines and select.select([0], [], [], 0)[0]:
            typed = os.read(0, 4096)
            self.lines, self.has_ended = typed.count(b"\n"), not typed
        pressed = self.lines > 0
        self.lines -= pressed
        return pressed


class Station:
    """A camera whose frames go to a window through `elements`, with a cudaftp named ftp."""

    def __init__(self, options: argparse.Namespace, elements: str) -> None:
        self.options = options
        self.camera = Camera(
            options.camera,
            options,
            f"{elements} ! {WINDOW} ! {options.screen}",
            BACKLOG,
            "GRAY16_LE",
        )
        self.camera.pipeline.iterate_recurse().foreach(self.set_up)
        self.connection: Iterator[Any] = iter(())

    def __getitem__(self, name: str) -> Any:
        return self.camera.pipeline.get_by_name(name)

    def set_up(self, element: Any) -> None:
        for name in "sync", "async":
            if element.find_property(name):
                element.set_property(name, False)
        if element.find_property("active-backend") and self.options.backend != "auto":
            gstreamer().util_set_object_arg(element, "backend", self.options.backend)

    @contextlib.contextmanager
    def running(self) -> Iterator["Station"]:
        try:
            with self.camera.playing(), contextlib.closing(self.camera.connection()) as connection:
                self.connection = connection
                # So that the user is not asked for anything if the camera does not work.
                next((None for _ in connection if self.camera.frames), None)
                yield self
        except ConnectionError as error:
            raise Failure(f"{self.camera.name}: {error}") from None

    def results(self) -> Iterator[Any]:
        """Those of cudaftp, and None as time passes. They end when the program is to stop."""
        for result in self.connection:
            yield result if result and result.has_field("valid-fraction") else None

    def pass_time(self, seconds: float) -> None:
        """Also until every frame that the camera has delivered so far is gone."""
        passed = 0

        def count(pad: Any, info: Any) -> Any:
            nonlocal passed
            passed += time.monotonic() > deadline
            return gstreamer().PadProbeReturn.OK

        deadline, pad = time.monotonic() + seconds, self.camera.queue.get_static_pad("src")
        probe = pad.add_probe(gstreamer().PadProbeType.BUFFER, count)
        next((None for result in self.results() if not result and passed > BACKLOG + 1), None)
        pad.remove_probe(probe)

    def wait_for_enter(
        self, keys: Keyboard, on_result: Callable[[Any], None] = lambda result: None
    ) -> bool:
        """False at the end of the input, and when the program is to stop."""
        for result in self.results():
            if result:
                on_result(result)
            if keys.take_enter():
                return True
            if keys.has_ended:
                break
        return False
