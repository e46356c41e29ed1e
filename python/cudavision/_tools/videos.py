"""A video file as a job's source: its first video stream, upright and at its own depth."""

import os
import stat
from typing import Any

from .._gstreamer import gstreamer
from .runner import Failure, cause_of, parse, quoted

# videoconvert is idle unless the elements lack the format.
ELEMENTS = (
    "bin.( filesrc name=file ! decodebin name=decoder identity name=counter"
    " ! videoconvert dither=none ! cudaresize name=turn video-direction=auto )"
)
NOT_VIDEO = ("audio/", "text/", "subpicture/", "closedcaption/", "meta/")


def open_input(path: str) -> int:
    """Elements get it as /dev/fd/N, so that any bytes can be its name."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except FileNotFoundError:
        raise Failure(f"There is no file {quoted(path)}.") from None
    except OSError as error:
        raise Failure(f"Cannot read {quoted(path)}: {error.strerror}.") from None
    status = os.fstat(descriptor)
    if stat.S_ISREG(status.st_mode) and status.st_size:
        return descriptor
    os.close(descriptor)
    if stat.S_ISREG(status.st_mode):
        raise Failure(f"The file {quoted(path)} is empty.")
    raise Failure(f"{quoted(path)} is not a regular file.")


class Video:
    def __init__(self, path: str) -> None:
        Gst = gstreamer()
        self.path, self.element = path, parse(ELEMENTS)
        self._descriptor = open_input(path)
        self._missing: list[str] = []
        self._found_type = False
        self._counter, decoder, self._turn = map(
            self.element.get_by_name, ("counter", "decoder", "turn")
        )
        self.element.get_by_name("file").set_property("location", f"/dev/fd/{self._descriptor}")
        self.element.add_pad(Gst.GhostPad.new("src", self._turn.get_static_pad("src")))
        decoder.connect("autoplug-continue", self._may_be_video)
        decoder.connect("pad-added", self._link)
        decoder.connect("no-more-pads", self._expect_video)

    def frames(self) -> int:
        return int(self._counter.get_property("stats").get_value("num-buffers"))

    def share_done(self) -> float | None:
        pad, time = self._counter.get_static_pad("sink"), gstreamer().Format.TIME
        (knows, position), (_, duration) = (
            pad.peer_query_position(time),
            pad.peer_query_duration(time),
        )
        return min(position / duration, 1) if knows and duration > 0 else None

    def check(self, message: Any) -> None:
        Type, name = gstreamer().MessageType, quoted(self.path)
        if message.type == Type.ELEMENT and message.has_name("missing-plugin"):
            self._missing.append(message.get_structure().get_string("name"))
        if message.src is self._turn:
            return
        if message.type == Type.APPLICATION or (message.type == Type.ERROR and not self._linked()):
            if self._missing:
                raise Failure(f"Cannot read {name}: GStreamer has no {self._missing[0]}.")
            cause = "" if message.type == Type.APPLICATION else f" {cause_of(message)}"
            raise Failure(f"{name} has no video that can be read.{cause}")
        if message.type == Type.ERROR and "not-negotiated" in cause_of(message):
            raise Failure(f"An element does not accept the format or size of {name}.")
        # A decoder only warns of a frame that it has lost.
        if message.type == Type.ERROR or (message.type == Type.WARNING and self._linked()):
            raise Failure(f"{name} is damaged. {cause_of(message)}")

    def finish(self) -> None:
        pass

    def close(self) -> None:
        os.close(self._descriptor)

    def _linked(self) -> bool:
        return bool(self._counter.get_static_pad("sink").is_linked())

    def _may_be_video(self, decoder: Any, pad: Any, caps: Any) -> bool:
        """Sound needs no decoder. The file's own type may be that of a container for sound."""
        is_file = not self._found_type
        self._found_type = True
        return is_file or not caps.to_string().startswith(NOT_VIDEO)

    def _link(self, decoder: Any, pad: Any) -> None:
        caps = pad.get_current_caps() or pad.query_caps(None)
        if caps.to_string().startswith("video/x-raw") and not self._linked():
            pad.link_full(self._counter.get_static_pad("sink"), gstreamer().PadLinkCheck.NOTHING)

    def _expect_video(self, decoder: Any) -> None:
        Gst = gstreamer()
        if not self._linked():
            no_video = Gst.Structure.new_empty("no-video")
            decoder.post_message(Gst.Message.new_application(decoder, no_video))
