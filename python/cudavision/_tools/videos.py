"""A video file as a job's source: its first video stream, upright and at its own depth."""

import os
import stat
from typing import Any

from .._gstreamer import gstreamer, typelib
from . import containers
from .runner import Failure, cause_of, parse, quoted

# videoconvert is idle unless the elements lack the format.
ELEMENTS = (
    "bin.( filesrc name=file ! {} decodebin name=decoder identity name=counter"
    " ! videoconvert dither=none chroma-mode=none ! capsfilter name=format"
    " ! cudaresize name=turn video-direction=auto )"
)
# For 8, 10, 12 and 16 bits.
FORMATS = {
    "4:2:0": ("I420", "I420_10LE", "I420_12LE", "P016_LE"),
    "4:2:2": ("Y42B", "I422_10LE", "I422_12LE", "Y444_16LE"),
    "4:4:4": ("Y444", "Y444_10LE", "Y444_12LE", "Y444_16LE"),
    "RGB": ("RGB", "GBR_10LE", "GBR_12LE", "RGBA64_LE"),
    "RGBA": ("RGBA", "RGBA64_LE", "RGBA64_LE", "RGBA64_LE"),
    "gray": ("GRAY8", "GRAY16_LE", "GRAY16_LE", "GRAY16_LE"),
}
SUN_RASTER = b"\x59\xa6\x6a\x95"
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


def gst_video() -> Any:
    return typelib("GstVideo")


def model_of(form: Any) -> str:
    """Of a GstVideoFormatInfo: RGB, gray, or the coarsest chroma format that holds its samples."""
    Flags = gst_video().VideoFormatFlags
    if not form.flags & Flags.YUV:
        return "gray" if form.flags & Flags.GRAY else "RGB"
    return "4:2:0" if form.h_sub[1] else "4:2:2" if form.w_sub[1] else "4:4:4"


def format_for(model: str, depth: int) -> str:
    return FORMATS[model][sum(depth > bits for bits in (8, 10, 12))]


class Video:
    """`tags` replace fields of the decoder's caps."""

    def __init__(self, path: str, tags: dict[str, str] | None = None) -> None:
        Gst = gstreamer()
        self.path, self._descriptor = path, open_input(path)
        self._file, self._tags = containers.File(path, self._descriptor), tags or {}
        containers.check(self._file)
        # If GStreamer 1.28's y4mdec may pull, it can start before decodebin has linked it.
        # Sun raster has no parser, so its decoder needs the file in one block.
        magic = self._file.read(0, 4)
        self.element = parse(ELEMENTS.format("queue !" * (magic in (b"YUV4", SUN_RASTER))))
        if magic == SUN_RASTER:
            self.element.get_by_name("file").set_property("blocksize", self._file.size)
        self._parser: Any = None
        self._damaged = False
        self._missing: list[str] = []
        self._found_type = False
        self._counter, decoder, self._format, self._turn = map(
            self.element.get_by_name, ("counter", "decoder", "format", "turn")
        )
        self.element.get_by_name("file").set_property("location", f"/dev/fd/{self._descriptor}")
        self.element.add_pad(Gst.GhostPad.new("src", self._turn.get_static_pad("src")))
        decoder.connect("autoplug-continue", self._may_be_video)
        decoder.connect("pad-added", self._link)
        decoder.connect("no-more-pads", self._expect_video)
        decoder.connect("element-added", self._watch_element)
        self._counter.get_static_pad("sink").add_probe(
            Gst.PadProbeType.EVENT_DOWNSTREAM, self._watch_caps, gst_video()
        )

    def coded_depth(self) -> int | None:
        """Of H.264 and HEVC, while frames flow."""
        caps = self._parser and self._parser.get_static_pad("src").get_current_caps()
        return caps.get_structure(0).get_value("bit-depth-luma") if caps else None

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
        if message.type == Type.APPLICATION and message.has_name("damaged"):
            self.finish()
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
        if self._damaged:
            raise Failure(f"{quoted(self.path)} is damaged: a frame's data has holes.")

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
        if not self._linked():
            self._post("no-video")

    def _post(self, name: str) -> None:
        Gst = gstreamer()
        message = Gst.Message.new_application(self._counter, Gst.Structure.new_empty(name))
        self._counter.post_message(message)

    def _watch_caps(self, pad: Any, probe: Any, GstVideo: Any) -> Any:
        Gst, event = gstreamer(), probe.get_event()
        if event.type != Gst.EventType.CAPS:
            return Gst.PadProbeReturn.OK
        caps = event.parse_caps().copy()
        if not (info := GstVideo.VideoInfo.new_from_caps(caps)):
            return Gst.PadProbeReturn.OK
        if info.finfo.flags & GstVideo.VideoFormatFlags.YUV:
            for field, value in self._tags.items():
                caps.set_value(field, value)
            if self._file.full_range:
                info.colorimetry.range = GstVideo.VideoColorRange(1)
                caps.set_value("colorimetry", info.colorimetry.to_string())
        if not caps.is_equal(event.parse_caps()) and pad.send_event(Gst.Event.new_caps(caps)):
            return Gst.PadProbeReturn.DROP
        self._choose_format(caps, info.finfo)
        return Gst.PadProbeReturn.OK

    def _choose_format(self, caps: Any, form: Any) -> None:
        """Left to itself, videoconvert may turn YV12 into RGB."""
        Gst = gstreamer()
        wanted, template = None, self._turn.get_static_pad("sink").get_pad_template_caps()
        if not template.can_intersect(Gst.Caps.from_string(f"video/x-raw,format={form.name}")):
            model = model_of(form)
            model += "A" if model == "RGB" and form.n_components == 4 else ""
            wanted = caps.copy()
            wanted.set_value("format", format_for(model, form.depth[0]))
        if wanted or not self._format.get_property("caps").is_any():
            self._format.set_property("caps", wanted)

    def _watch_element(self, decoder: Any, element: Any) -> None:
        # Decoders skip bad frames in silence. But whole H.264 and HEVC may begin with some.
        name = element.get_factory().get_name()
        if not self._parser and element.find_property("max-errors"):
            element.set_property("max-errors", 0)
            element.get_static_pad("sink").add_probe(gstreamer().PadProbeType.BUFFER, self._end)
        if not self._parser and name in ("h264parse", "h265parse"):
            self._parser = element
            element.get_static_pad("sink").add_probe(
                gstreamer().PadProbeType.BUFFER, self._check_units
            )

    def _end(self, pad: Any, probe: Any) -> Any:
        """Once the pipeline has ended before the file, frames are skipped, and the rest would not
        decode."""
        Gst = gstreamer()
        if self._counter.get_static_pad("src").get_last_flow_return() != Gst.FlowReturn.EOS:
            return Gst.PadProbeReturn.OK
        pad.send_event(Gst.Event.new_eos())
        return Gst.PadProbeReturn.DROP

    def _check_units(self, pad: Any, probe: Any) -> Any:
        """Decoders paint over a hole, and do not say so."""
        Gst, caps, frame = gstreamer(), pad.get_current_caps(), probe.get_buffer()
        fields = caps.get_structure(0) if caps else None
        header = fields.get_value("codec_data") if fields else None
        place = 4 if fields and fields.has_name("video/x-h264") else 21
        if not header or header.get_size() <= place:
            return Gst.PadProbeReturn.REMOVE
        data, length_bytes = frame.extract_dup(0, frame.get_size()), header.extract_dup(place, 1)
        if data and not containers.has_whole_units(data, length_bytes[0] % 4 + 1):
            self._damaged = True
            self._post("damaged")
        return Gst.PadProbeReturn.OK
