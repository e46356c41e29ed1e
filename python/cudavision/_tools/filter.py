"""Run a picture or a video through elements, and save the result.

The suffix of OUTPUT chooses a picture or a video. A picture gets the first frame of a video. Sound
is left out.
"""

import argparse
import os
import sys
from typing import Any

from .._gstreamer import gstreamer
from .encoders import CONTAINERS, USUAL_RATE, Encoder, choose_encoder, installed_encoders, parse_bin
from .formats import Format, describe, on_format
from .outputs import output
from .pictures import KINDS, open_source, save_picture
from .runner import Failure, Job, add_job_arguments, print_json, quoted
from .videos import Video

DEEP_KINDS, ALPHA_KINDS = ("png", "tiff", "pnm"), ("png", "tiff")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("input", metavar="INPUT", help="a picture or a video")
    add("elements", metavar="ELEMENTS", nargs="+", help='such as "cudamedian size=5 ! cudahisteq"')
    add("output", metavar="OUTPUT", help=f"ends in one of {' '.join([*KINDS, *CONTAINERS])}")
    add("--encoder", metavar="ELEMENTS", help='for a video, such as "nvh264enc bitrate=8000"')
    add_job_arguments(parser)


def abort(job: Job, failure: Failure) -> None:
    """Ends the job from a streaming thread."""
    Gst = gstreamer()
    from gi.repository import GLib  # type: ignore[import-not-found]

    job.pipeline.post_message(Gst.Message.new_error(job.pipeline, GLib.Error(str(failure)), ""))


class Saver:
    """The end of the pipeline. The frames' format decides what goes between `end` and `sink`."""

    def __init__(self, options: argparse.Namespace, suffix: str, target: str) -> None:
        self.options, self.suffix, self.target = options, suffix, target
        self.result: dict[str, Any] = {"output": options.output}
        self.notes: list[str] = []
        self.between = ""

    def sink(self) -> str:
        raise NotImplementedError

    def plan(self, source: Format, width: int, height: int) -> tuple[str, Format]:
        """The elements between, and what they make."""
        raise NotImplementedError

    def count_frames(self, job: Job) -> int:
        """Once the job is done."""
        return 1

    def attach(self, job: Job) -> None:
        Gst = gstreamer()

        def connect(source: Format, width: int, height: int) -> None:
            try:
                self._connect(job, source, width, height)
            except Failure as failure:
                abort(job, failure)

        def check_end(pad: Any, probe: Any) -> Any:
            if probe.get_event().type == Gst.EventType.EOS and "width" not in self.result:
                abort(job, Failure("The elements put out no frames."))
            return Gst.PadProbeReturn.OK

        on_format(job["end"], connect)
        job["end"].get_static_pad("sink").add_probe(Gst.PadProbeType.EVENT_DOWNSTREAM, check_end)

    def _connect(self, job: Job, source: Format, width: int, height: int) -> None:
        if "width" in self.result:
            if (width, height) != (self.result["width"], self.result["height"]):
                raise Failure("The frames change their size. End the elements with one size.")
            return
        self.between, saved = self.plan(source, width, height)
        between = parse_bin(self.between)
        job.pipeline.add(between)
        if not between.link(job["sink"]):
            raise Failure(f"A {self.suffix} file cannot hold what {self.result['encoder']} makes.")
        between.sync_state_with_parent()
        job["end"].link(between)

        self.result |= {"width": width, "height": height, "depth": min(saved.depth, source.depth)}
        if saved.depth < source.depth:
            self.notes.append(
                f"The frames have {source.depth} bits, but {self.result['encoder']} keeps only"
                f" {saved.depth}."
            )
        # Deep colour always has a channel for alpha.
        if source.has_alpha and not saved.has_alpha and source.depth == 8:
            self.notes.append("Alpha is left out.")


class PictureSaver(Saver):
    def sink(self) -> str:
        return "fakesink name=sink num-buffers=1 signal-handoffs=true"

    def plan(self, source: Format, width: int, height: int) -> tuple[str, Format]:
        kind = self.result["encoder"] = KINDS[self.suffix]
        deep = source.depth > 8 and kind in DEEP_KINDS
        if self.suffix == ".pgm" or (source.is_gray and self.suffix != ".ppm"):
            name = "GRAY16_LE" if deep else "GRAY8"
        elif deep:
            name = "RGBA64_LE"
        else:
            name = "RGBA" if source.has_alpha and kind in ALPHA_KINDS else "RGB"
        # Ours rounds more exactly, but makes no deep colour.
        convert = "videoconvert dither=none chroma-mode=none"
        if name not in (source.name, "RGBA64_LE"):
            convert += f" ! cudanv12convert backend={self.options.backend}"
        return f"{convert} ! capsfilter caps=video/x-raw,format={name}", describe(name)

    def attach(self, job: Job) -> None:
        def save(sink: Any, buffer: Any, pad: Any) -> None:
            try:
                save_picture(sink, self.target, KINDS[self.suffix], self.options.output)
            except Failure as failure:
                abort(job, failure)
            # Some decoders take the sink's refusal of a second frame for an error.
            if isinstance(job.sources[0], Video):
                job.pipeline.get_bus().post(gstreamer().Message.new_eos(job.pipeline))

        super().attach(job)
        job["sink"].connect("handoff", save)


class VideoSaver(Saver):
    def sink(self) -> str:
        installed_encoders(self.suffix)
        self.chosen = Encoder(self.options.encoder) if self.options.encoder else None
        return f"{CONTAINERS[self.suffix][0]} name=sink ! filesink location={self.target}"

    def plan(self, source: Format, width: int, height: int) -> tuple[str, Format]:
        encoder = self.chosen or choose_encoder(self.suffix, source, width, height)
        self.result["encoder"] = encoder.name
        elements = encoder.elements_for(source, self.frames.get_current_caps())
        return elements, encoder.formats_for(source)[0]

    def attach(self, job: Job) -> None:
        Gst = gstreamer()

        def give_times(pad: Any, probe: Any) -> Any:
            """Raw Motion JPEG has none, and muxers drop or refuse such frames."""
            frame = probe.get_buffer()
            if frame.pts != Gst.CLOCK_TIME_NONE:
                return Gst.PadProbeReturn.OK
            job["end"].set_property("datarate", min(frame.get_size() * USUAL_RATE, 2**31 - 1))
            self.notes.append(f"The frames have no times, and get {USUAL_RATE} a second.")
            return Gst.PadProbeReturn.REMOVE

        super().attach(job)
        self.frames = job["end"].get_static_pad("sink")
        self.frames.add_probe(Gst.PadProbeType.BUFFER, give_times)

    def count_frames(self, job: Job) -> int:
        given, encoded = (
            int(job[name].get_property("stats").get_value("num-buffers"))
            for name in ("end", "encoded")
        )
        if encoded < given:
            raise Failure(f"{self.result['encoder']} has lost {given - encoded} of {given} frames.")
        return given


def filter_file(options: argparse.Namespace, elements: str, suffix: str) -> Saver:
    """From options.input to options.output, in the kind of file that the suffix names."""
    is_picture = suffix in KINDS
    if elements != elements.encode(errors="replace").decode():
        raise Failure("The elements must be written in UTF-8.")

    source = open_source(options.input)
    with output(options.output, "picture" if is_picture else "video", [options.input]) as target:
        saver = (PictureSaver if is_picture else VideoSaver)(options, suffix, target)
        job = Job(
            f"identity name=start ! {elements} ! capsfilter caps=video/x-raw ! identity name=end"
            f" {saver.sink()}",
            options,
            "Filtering",
        )
        job.feed(source, "start")
        saver.attach(job)
        if isinstance(source, Video) and not is_picture:
            note_sound(source, saver.notes)
        job.run()
        saver.result["frames"] = saver.count_frames(job)
    return saver


def run(options: argparse.Namespace) -> int:
    suffix = os.path.splitext(options.output)[1].lower()
    is_picture = suffix in KINDS
    if not is_picture and suffix not in CONTAINERS:
        known = ", ".join([*KINDS, *CONTAINERS])
        raise Failure(f"The name {quoted(options.output)} must end in one of {known}.")
    if is_picture and options.encoder:
        raise Failure(f"--encoder is for a video, and {quoted(options.output)} is a picture.")
    saver = filter_file(options, " ".join(options.elements), suffix)

    notes = list(dict.fromkeys(saver.notes))
    for note in notes:
        print(note, file=sys.stderr)
    if options.json:
        print_json({**saver.result, "notes": notes})
    else:
        print(f"Output: {options.output}")
    return 0


def note_sound(video: Video, notes: list[str]) -> None:
    def check(decoder: Any, pad: Any) -> None:
        if (pad.get_current_caps() or pad.query_caps(None)).to_string().startswith("audio/"):
            notes.append("The sound is left out.")

    video.element.get_by_name("decoder").connect("pad-added", check)
