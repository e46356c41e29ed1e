"""Picture files, through the C code that reads them for the elements."""

import os
from typing import Any

from .._gstreamer import address, gstreamer
from .._library import create, library
from .runner import Failure, cause_of, parse, quoted
from .videos import Video, open_input

KINDS = {
    **dict.fromkeys((".jpg", ".jpeg"), "jpeg"),
    **dict.fromkeys((".tif", ".tiff"), "tiff"),
    **dict.fromkeys((".pgm", ".ppm", ".pnm"), "pnm"),
    ".png": "png",
    ".bmp": "bmp",
}
# How the files of a series start and end. Parsers drop or pass on a cut one in silence.
SERIES = {b"\xff\xd8\xff": b"\xff\xd9", b"\x89PNG": b"IEND\xaeB`\x82"}
PADDING, TAIL_BYTES = b"\0\xff\r\n", 1 << 22
# videoconvert is idle unless the elements lack the format.
ELEMENTS = "bin.( appsrc name=file format=time ! videoconvert name=convert dither=none )"


class Picture:
    """A job's source with one frame."""

    def __init__(self, path: str, element: Any) -> None:
        self.path, self.element = path, element
        pad = element.get_by_name("convert").get_static_pad("src")
        element.add_pad(gstreamer().GhostPad.new("src", pad))

    def frames(self) -> int:
        return 1

    def share_done(self) -> None:
        return None

    def check(self, message: Any) -> None:
        if message.type == gstreamer().MessageType.ERROR and "not-negotiated" in cause_of(message):
            raise Failure(f"An element does not accept the format or size of {quoted(self.path)}.")

    def finish(self) -> None:
        pass

    def close(self) -> None:
        pass


def read_picture(path: str, yuv: bool = False) -> Picture | None:
    """None for a file of another kind. With `yuv`, a JPEG keeps the planes that it was coded in."""
    element = parse(ELEMENTS)
    descriptor = open_input(path)
    try:
        pushed = create(
            lambda cause: Failure(f"Cannot read {quoted(path)}: {cause}."),
            library().push_picture,
            address(element.get_by_name("file")),
            b"/dev/fd/%d" % descriptor,
            yuv,
        )
    finally:
        os.close(descriptor)
    return Picture(path, element) if pushed > 0 else None


def open_source(path: str, yuv: bool = False) -> Picture | Video:
    """A series of pictures in one file, such as raw Motion JPEG, is a video."""
    if picture := read_picture(path, yuv):
        return picture
    with open(path, "rb") as file:
        head = file.read(4)
        for start, end in SERIES.items():
            if head.startswith(start):
                file.seek(max(os.path.getsize(path) - TAIL_BYTES, 0))
                if not file.read().rstrip(PADDING).endswith(end):
                    raise Failure(f"Cannot read {quoted(path)}: the last picture is truncated.")

    def decode_exactly(source: Any, parent: Any, element: Any) -> None:
        """As reference-file does. By default, jpegdec is up to 12 levels off."""
        gstreamer().util_set_object_arg(element, "idct-method", "islow")

    video = Video(path)
    video.element.connect("deep-element-added", decode_exactly)
    return video


def save_picture(sink: Any, target: str, kind: str, path: str) -> None:
    """Writes the sink's last frame to `target`, which is to become `path`."""
    create(
        lambda cause: Failure(f"Cannot write {quoted(path)}: {cause}."),
        library().save_picture,
        address(sink),
        target.encode(),
        kind.encode(),
    )
