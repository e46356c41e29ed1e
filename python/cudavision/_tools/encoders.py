"""Chooses the elements that encode frames for a video file."""

from typing import Any

from .._gstreamer import gstreamer
from .formats import Format, describe
from .runner import Failure, parse
from .videos import gst_video

# The settings aim at a copy that looks like its source, at any size. With a lag, GStreamer 1.22
# may lose the last frames of VP8 and VP9. With B-frames, an MP4 may end before a late last frame.
SETTINGS = {
    "x264enc": "pass=quant quantizer=18",
    "openh264enc": "rate-control=off qp-min=18 qp-max=18",
    "x265enc": "qp=18 speed-preset=fast log-level=none option-string=log-level=none:bframes=0",
    "vp9enc": "min-quantizer=12 max-quantizer=12 deadline=1 cpu-used=6 lag-in-frames=0",
    "vp8enc": "min-quantizer=8 max-quantizer=8 deadline=1 lag-in-frames=0",
    "jpegenc": "quality=95 idct-method=islow",
}
H26X = ["x264enc", "x265enc", "openh264enc"]
# Each suffix has its muxer, and its encoders in the order of preference. OpenH264 comes late,
# because it has only 4:2:0, and prints a false error at the end.
CONTAINERS = {
    ".mkv": ("matroskamux", [*H26X, "vp9enc", "avenc_ffv1", "jpegenc"]),
    ".mov": ("qtmux", [*H26X, "jpegenc"]),
    ".mp4": ("mp4mux", [*H26X, "vp9enc"]),
    ".webm": ("webmmux", ["vp9enc", "vp8enc"]),
}
USUAL_RATE = 25
JPEG, VP8, VP9 = "image/jpeg", "video/x-vp8", "video/x-vp9"
PARSERS = {f"video/x-{codec}": f"{codec}parse" for codec in ("h264", "h265", "vp9", "av1")}


def exists(name: str) -> bool:
    return gstreamer().ElementFactory.find(name) is not None


def parse_bin(description: str) -> Any:
    """With the pads sink and src."""
    Gst, chain = gstreamer(), parse(f"bin.( {description} )")
    for name, direction in ("sink", Gst.PadDirection.SINK), ("src", Gst.PadDirection.SRC):
        if not (pad := chain.find_unlinked_pad(direction)):
            raise Failure(f'"{description}" needs an input and an output.')
        chain.add_pad(Gst.GhostPad.new(name, pad))
    return chain


class Encoder:
    def __init__(self, description: str) -> None:
        Gst, chain = gstreamer(), parse_bin(description)
        self.description, self.name = description, description.split()[0]
        self.takes, gives = (chain.get_static_pad(pad).query_caps(None) for pad in ("sink", "src"))
        self.codec = gives.get_structure(0).get_name() if gives.get_size() else ""
        template = Gst.ElementFactory.make("videoconvert").get_static_pad("src")
        usable = template.get_pad_template_caps().intersect(self.takes)
        usable = usable.intersect(Gst.Caps.from_string("video/x-raw")).normalize()
        fields = (usable.get_structure(i).copy() for i in range(usable.get_size()))
        names = dict.fromkeys(field.get_string("format") for field in fields)
        self.formats = [describe(name) for name in names if name]
        if self.codec in (JPEG, VP8, VP9):
            self.formats = [each for each in self.formats if not each.is_rgb] or self.formats
        if not self.formats:
            raise Failure(f"{self.name} does not take raw video from system memory.")

    def formats_for(self, source: Format) -> list[Format]:
        """The shallowest that lose no depth, or else the deepest. videoconvert picks among them."""
        formats = [each for each in self.formats if source.is_gray or not each.is_gray]
        formats = formats or self.formats
        depths = {each.depth for each in formats}
        depth = min((each for each in depths if each >= source.depth), default=max(depths))
        formats = [each for each in formats if each.depth == depth]
        # Many players take only 4:2:0.
        return [each for each in formats if source.is_420 and each.is_420] or formats

    def depth_for(self, source: Format) -> int:
        return min(self.formats_for(source)[0].depth, source.depth)

    def colorimetry_for(self, source: Format, caps: Any) -> str | None:
        """Players take JPEG and VP8 for BT.601. So they do VP9, unless all of its tags agree."""
        GstVideo = gst_video()
        colors = GstVideo.VideoInfo.new_from_caps(caps).colorimetry
        if self.codec != VP9:
            return {JPEG: "1:4:0:0", VP8: "bt601"}.get(self.codec)
        if source.is_rgb or source.is_gray:
            return "bt709"
        is_709 = colors.matrix == GstVideo.VideoColorMatrix.BT709
        is_full = colors.range == GstVideo.VideoColorRange(1)
        return None if not is_709 else "1:3:5:1" if is_full else "bt709"

    def elements_for(self, source: Format, caps: Any) -> str:
        names = ",".join(each.name for each in self.formats_for(source))
        convert = f"videoconvert dither=none ! video/x-raw,format={{{names}}}"
        if colorimetry := self.colorimetry_for(source, caps):
            convert += f",colorimetry=(string){colorimetry}"
        # x265 does not start without a rate. The frames keep their own times.
        if self.name == "x265enc" and not caps.get_structure(0).get_fraction("framerate")[1]:
            convert += f" ! capssetter caps=video/x-raw,framerate={USUAL_RATE}/1"
        parser = PARSERS.get(self.codec)
        parsers = [parser] if parser and exists(parser) else []
        return " ! ".join([convert, self.description, "identity name=encoded", *parsers])


def installed_encoders(suffix: str) -> list[str]:
    muxer, names = CONTAINERS[suffix]
    if not exists(muxer):
        raise Failure(f"Cannot write {suffix}: GStreamer has no {muxer}, from its good plugins.")
    return list(filter(exists, names))


def choose_encoder(suffix: str, source: Format, width: int, height: int) -> Encoder:
    """The first that keeps the depth, or else the first of the deepest."""
    # H.264 and HEVC need even sides, and their encoders refuse very small and very large frames.
    suits_h26x = all(side % 2 == 0 and 64 <= side <= 4096 for side in (width, height))
    suits_h26x &= width * height <= 4096 * 2304
    encoders = [
        Encoder(f"{name} {SETTINGS.get(name, '')}")
        for name in installed_encoders(suffix)
        if suits_h26x or name not in H26X
    ]
    if not encoders:
        raise Failure(
            f"No encoder for {width}x{height} in {suffix} is installed. Write .mkv, or name one"
            " with --encoder."
        )
    return max(encoders, key=lambda encoder: encoder.depth_for(source))
