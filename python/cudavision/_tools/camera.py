"""A pipeline that is fed by a webcam or an RTSP camera, and keeps playing while that is away."""

import argparse
import re
import signal
import sys
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from .._gstreamer import gstreamer
from .runner import Failure, cause_of, parse, positive

# Over TCP no packet is lost, and a server that stops is noticed at once.
RTSP = "rtspsrc name=camera protocols=tcp latency=200 ! application/x-rtp,media=video ! decodebin"
WEBCAM = {
    "yuy2": "v4l2src name=camera ! video/x-raw,format=YUY2{size}",
    "mjpeg": "v4l2src name=camera ! image/jpeg{size} ! jpegdec",
}
SOURCE_END = "capsfilter name=last caps=video/x-raw(ANY)"
ADDRESS = re.compile(r"/|rtsps?://.")
RETRY_SECONDS = 1

stopping = threading.Event()


def stop_on_signals() -> None:
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup.
            signal.signal(number, lambda *_: stopping.set())


def without_passwords(text: str) -> str:
    text = re.sub(r"(\w+:/+).*@", r"\1***@", text, flags=re.S)
    return re.sub(r"(?i)((?:pass|pwd|token|key|secret|auth)\w*=)[^&;]*", r"\1***", text)


class Parser(argparse.ArgumentParser):
    """A tool's parser, whose errors show no password. Their status is 2."""

    def __init__(self, tool: argparse.ArgumentParser) -> None:
        super().__init__(tool.prog, description=tool.description, parents=[tool], add_help=False)

    def error(self, message: str) -> NoReturn:
        super().error(without_passwords(message))


def add_camera_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--format", choices=WEBCAM, default="yuy2", help="webcam format (default: yuy2)")
    add("--size", type=size_fields, default="", help="webcam frame size, such as 1280x720")
    add("--timeout", type=positive, default=10, help="seconds to wait for a frame (default: 10)")


def size_fields(text: str) -> str:
    if text and not re.fullmatch(r"[1-9][0-9]{0,4}x[1-9][0-9]{0,4}", text):
        raise argparse.ArgumentTypeError("must be WIDTHxHEIGHT")
    return text and ",width=" + text.replace("x", ",height=")


def trimmed(text: str) -> str:
    """Without what `$(cat LIST)` leaves of a list that was saved on Windows."""
    return text.lstrip("\ufeff").rstrip("\r")


def address(text: str) -> str:
    text = trimmed(text)
    if not text.isprintable():
        raise argparse.ArgumentTypeError("must be printable text in UTF-8")
    if not ADDRESS.match(text):
        raise argparse.ArgumentTypeError("must be a device such as /dev/video0, or an rtsp:// URL")
    return text


def open_source(where: str, options: argparse.Namespace) -> Any:
    """A bin that ends with SOURCE_END. What is not an address is elements."""
    if not ADDRESS.match(where):
        return parse(f"bin.( {where} ! {SOURCE_END} )")
    # The address is set as a property, so no character in it has a meaning.
    webcam = where.startswith("/")
    elements = WEBCAM[options.format].format(size=options.size) if webcam else RTSP
    source = parse(f"bin.( {elements} ! {SOURCE_END} )")
    source.get_by_name("camera").set_property("device" if webcam else "location", where)
    return source


class Camera:
    """`elements` get its frames in `format`. Up to `backlog` wait for them; then the oldest go."""

    def __init__(
        self,
        where: str,
        options: argparse.Namespace,
        elements: str,
        backlog: int,
        format: str = "NV12",
    ):
        self.where, self.options, self.name = where, options, without_passwords(where)
        self.frames = 0
        self.pipeline = parse(
            f"queue name=backlog leaky=downstream max-size-buffers={backlog} max-size-bytes=0"
            f" max-size-time=0 ! cudanv12convert ! capsfilter caps=video/x-raw(ANY),format={format}"
            f" ! {elements}"
        )
        # A camera's own clock would go away with it.
        self.pipeline.use_clock(gstreamer().SystemClock.obtain())
        self.queue = self.pipeline.get_by_name("backlog")
        self.inlet = self.queue.get_static_pad("sink")

    def count_frame(self, pad: Any, info: Any) -> Any:
        self.frames += 1
        self.heard = time.monotonic()
        return gstreamer().PadProbeReturn.OK

    def hold_back_the_end(self, pad: Any, parent: Any, event: Any) -> bool:
        self.ended |= event.type == gstreamer().EventType.EOS
        return self.ended or bool(pad.event_default(parent, event))

    @contextmanager
    def playing(self) -> Iterator[None]:
        Gst = gstreamer()
        try:
            if self.pipeline.set_state(Gst.State.PLAYING) == Gst.StateChangeReturn.FAILURE:
                self.wait_for_the_end()  # Raises the element's error.
            yield
        finally:
            self.pipeline.set_state(Gst.State.NULL)

    def new_source(self) -> Any:
        source = open_source(self.where, self.options)
        outlet = gstreamer().GhostPad.new("src", source.get_by_name("last").get_static_pad("src"))
        outlet.get_internal().set_event_function_full(self.hold_back_the_end)
        source.add_pad(outlet)
        return source

    def connection(self) -> Generator[Any, None, None]:
        """Connects, and yields the elements' results, or None to say that time passes. Raises
        ConnectionError when the camera is lost, and returns when the program is to stop."""
        Gst = gstreamer()
        self.heard, self.ended = time.monotonic(), False
        source, bus = self.new_source(), self.pipeline.get_bus()
        source.get_static_pad("src").add_probe(Gst.PadProbeType.BUFFER, self.count_frame)
        self.pipeline.add(source)
        source.get_static_pad("src").link_full(self.inlet, Gst.PadLinkCheck.NOTHING)
        try:
            source.set_state(Gst.State.PLAYING)
            while not stopping.is_set():
                message = bus.timed_pop(100 * Gst.MSECOND)
                if message:
                    yield self.read(message, source)
                elif self.ended:
                    raise ConnectionError("The stream has ended.")
                elif time.monotonic() - self.heard > self.options.timeout:
                    raise ConnectionError(f"No frame came for {self.options.timeout:g} s.")
                else:
                    yield None
        finally:
            source.set_state(Gst.State.NULL)
            self.pipeline.remove(source)

    def read(self, message: Any, source: Any) -> Any:
        Gst = gstreamer()
        ours = message.src and message.src.has_as_ancestor(self.pipeline)
        from_camera = ours and message.src.has_as_ancestor(source)
        if message.type == Gst.MessageType.ERROR and ours:
            if not from_camera:
                raise Failure(cause_of(message))
            if self.queue.get_static_pad("src").get_last_flow_return() < Gst.FlowReturn.EOS:
                raise Failure("An element does not accept the format of its input frames.")
            cause = cause_of(message)
            if "not-negotiated" in cause:
                raise ConnectionError("The camera does not offer the requested format and size.")
            if "not-linked" in cause:
                raise ConnectionError("The stream has no video.")
            raise ConnectionError(without_passwords(cause))
        if message.type == Gst.MessageType.WARNING and ours and not from_camera:
            print(message.parse_warning()[0].message, file=sys.stderr)
        result = message.get_structure() if message.type == Gst.MessageType.ELEMENT else None
        if from_camera and result and result.has_name("missing-plugin"):
            raise ConnectionError(f"GStreamer has no {result.get_string('name')}.")
        return result

    def wait_for_the_end(self) -> None:
        Gst = gstreamer()
        ends = Gst.MessageType.EOS | Gst.MessageType.ERROR
        while message := self.pipeline.get_bus().timed_pop_filtered(60 * Gst.SECOND, ends):
            if message.type == Gst.MessageType.EOS:
                return
            if message.src.has_as_ancestor(self.pipeline):
                raise Failure(cause_of(message))
        raise Failure("The pipeline did not finish.")

    def drain(self) -> None:
        """Lets the frames that are on their way reach the sink, and a muxer write its index."""
        self.inlet.send_event(gstreamer().Event.new_eos())
        self.wait_for_the_end()
