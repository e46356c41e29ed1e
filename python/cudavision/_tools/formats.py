"""What the frames of a running pipeline are like."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .._gstreamer import gstreamer, typelib


@dataclass(frozen=True)
class Format:
    name: str
    depth: int
    is_gray: bool
    is_rgb: bool
    is_420: bool
    has_alpha: bool


def describe(name: str) -> Format:
    GstVideo = typelib("GstVideo")
    info = GstVideo.VideoFormat.get_info(GstVideo.VideoFormat.from_string(name))
    flags = GstVideo.VideoFormatFlags
    return Format(
        name,
        depth=info.depth[0],
        is_gray=bool(info.flags & flags.GRAY),
        is_rgb=bool(info.flags & flags.RGB),
        is_420=info.h_sub[1] > 0,
        has_alpha=bool(info.flags & flags.ALPHA),
    )


def on_format(element: Any, callback: Callable[[Format, int, int], None]) -> None:
    """Calls back with the format, width and height, before the element gets the first such frame.
    That happens in a streaming thread."""
    Gst = gstreamer()

    def before_frame(pad: Any, probe: Any) -> Any:
        caps = pad.get_current_caps()
        fields = caps.get_structure(0)
        width, height = (fields.get_int(side)[1] for side in ("width", "height"))
        callback(describe(fields.get_string("format")), width, height)
        return Gst.PadProbeReturn.REMOVE

    # Not all caps get a frame: a video's first ones come before the tag that turns it.
    def on_event(pad: Any, probe: Any) -> Any:
        if probe.get_event().type == Gst.EventType.CAPS:
            pad.add_probe(Gst.PadProbeType.BUFFER, before_frame)
        return Gst.PadProbeReturn.OK

    element.get_static_pad("sink").add_probe(Gst.PadProbeType.EVENT_DOWNSTREAM, on_event)
