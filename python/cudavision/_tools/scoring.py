"""Scores one encode against its original, and decides how to bring the two to one format."""

import argparse
import dataclasses
import json
import tempfile
from collections.abc import Iterator
from typing import IO, Any

from .runner import Failure, Job, quoted
from .videos import Video, format_for, gst_video, model_of

# Decoders disagree about the sites, and FFmpeg turns and scales chroma as if it were centred.
TAGS = {"chroma-site": "jpeg"}
SHAPE_TOLERANCE = 0.02
ALL_FRAMES = 2**64 - 1
# Another pairing beats the order if it saves this multiple of the mean error in one frame, or this
# share of all error for each reference that it leaves out, up to a limit.
FRAME_SAVING, SHARE_SAVING, MOST_SAVING = 2.5, 0.05, 0.25
ODDITIES = ("repeated-frames", "unpaired-frames", "unpaired-references")


@dataclasses.dataclass
class Stream:
    """As its first frame is, when it is upright."""

    path: str
    width: int
    height: int
    pixel_shape: float
    rate: float  # Or 0.
    format: str
    model: str  # A chroma format, RGB or gray.
    depth: int
    range: str
    colorimetry: str

    def is_yuv(self) -> bool:
        return self.model not in ("RGB", "gray")

    def size(self) -> str:
        return f"{self.width}x{self.height}"


@dataclasses.dataclass
class Score:
    path: str
    summary: dict[str, Any]
    notes: list[str]
    frames: IO[str]  # The element's results, in JSON lines.

    def results(self) -> Iterator[dict[str, Any]]:
        """With pairing=index, a frame's own number and time stand for its partner's."""
        self.frames.seek(0)
        start = None
        for result in map(json.loads, self.frames):
            time = result["stream-time"] or 0
            start = time if start is None else start
            result.setdefault("reference-frame", result["frame"])
            result.setdefault("reference-time", max(time - start, 0))
            yield result


class Comparison(Job):
    def warn(self, text: str) -> None:
        """The tool acts on the element's doubts itself."""
        if "reference-offset" not in text:
            super().warn(text)


def look_at(path: str, options: argparse.Namespace) -> Stream:
    job = Job(
        "fakesink name=end num-buffers=1 signal-handoffs=true", options, f"Opening {quoted(path)}"
    )
    job.feed(video := Video(path, TAGS), "end")
    found: list[Any] = []
    job["end"].connect(
        "handoff", lambda _, __, pad: found.append((pad.get_current_caps(), video.coded_depth()))
    )
    job.run()
    caps, coded_depth = found[0]
    info = gst_video().VideoInfo.new_from_caps(caps)
    form, model = info.finfo, model_of(info.finfo)
    colorimetry = caps.get_structure(0).get_string("colorimetry") or ""
    return Stream(
        path,
        info.width,
        info.height,
        info.par_n / info.par_d,
        info.fps_n / info.fps_d,
        form.name,
        model,
        # NVIDIA's decoders put some depths into 16 bits.
        min(form.depth[0], coded_depth or form.depth[0]),
        "full" if colorimetry.startswith("1:") or colorimetry == "jpeg" else "limited",
        colorimetry,
    )


def check_size(original: Stream, encode: Stream) -> None:
    sizes = (
        f"{quoted(encode.path)} is {encode.size()} and {quoted(original.path)} is {original.size()}"
    )
    stored = encode.width * original.height / (encode.height * original.width)
    shown = stored * encode.pixel_shape / original.pixel_shape
    tolerance = max(SHAPE_TOLERANCE, 1 / min(encode.width, encode.height))
    if min(abs(stored - 1), abs(shown - 1)) > tolerance:
        raise Failure(
            f"{sizes}. Their shapes differ, so crop or turn the original in the same way."
        )
    if encode.width * encode.height > original.width * original.height:
        raise Failure(f"{sizes}. The original comes first, and must not be the smaller one.")


def conversions(original: Stream, encode: Stream) -> tuple[str, str, list[str]]:
    """The elements for the original and for the encode, and what there is to say about them."""
    ours, theirs, notes = "queue", "queue", []
    depth = max(original.depth, encode.depth)
    if encode.size() != original.size():
        theirs += f" ! cudaresize width={original.width} height={original.height} method=bicubic"
        notes.append(f"The encode is scaled from {encode.size()} to {original.size()} (bicubic).")
    if original.depth != encode.depth:
        notes.append(
            f"The original has {original.depth} bits and the encode {encode.depth}."
            f" They are compared at {depth}."
        )
    models = f"The original is {original.model} and the encode {encode.model}."
    if original.is_yuv() and encode.is_yuv():
        if original.model != encode.model:
            notes.append(f"{models} The coarser chroma samples are repeated.")
        return ours, theirs, notes
    if original.format == encode.format:
        return ours, theirs, notes

    # cudacompare adapts only YUV to YUV.
    yuv = original if original.is_yuv() else encode if encode.is_yuv() else None
    if yuv:
        caps = f"{format_for('4:4:4', depth)},colorimetry={yuv.colorimetry or 'bt601'}"
    else:
        caps = format_for("gray" if original.model == encode.model == "gray" else "RGB", depth)
    if original.model != encode.model:
        notes.append(f"{models} They are compared as {'YUV 4:4:4' if yuv else 'RGB'}.")
    convert = f" ! videoconvert dither=none ! video/x-raw,format={caps}"
    return (
        ours + ("" if yuv is original else convert),
        theirs + ("" if yuv is encode else convert),
        notes,
    )


def compare(original: Stream, encode: Stream, options: argparse.Namespace, more: str) -> Score:
    ours, theirs, notes = conversions(original, encode)
    if original.is_yuv() and encode.is_yuv() and "16" in original.format + encode.format:
        more += f" bit-depth={max(original.depth, encode.depth)}"
    frames = tempfile.TemporaryFile("w+", encoding="utf-8")
    job = Comparison(
        f"cudacompare name=compare pairing=content reference-tail={ALL_FRAMES} {more}"
        f" measure={options.measure} post-messages=false location=/dev/fd/{frames.fileno()}"
        f" ! fakesink  identity name=encode ! {theirs} ! compare.sink"
        f"  identity name=original ! {ours} ! compare.reference",
        options,
        f"Scoring {quoted(encode.path)}",
    )
    job.feed(Video(encode.path, TAGS), "encode")
    job.feed(Video(original.path, TAGS), "original")
    summary: dict[str, Any] = {"repeated-frames": 0}

    def keep(result: Any) -> None:
        if result.has_name("cudacompare-summary"):
            names = map(result.nth_field_name, range(result.n_fields()))
            summary.update({name: result.get_value(name) for name in names})

    job.run(keep)
    if not summary.get("frames"):
        raise Failure(f"No frame of {quoted(encode.path)} is in {quoted(original.path)}.")
    return Score(encode.path, summary, notes, frames)


def in_step(original: Stream, encode: Stream, options: argparse.Namespace, adapt: str) -> Score:
    """Tries again if the encode plays at another speed, or starts beyond the reach of pairing."""
    tries = [compare(original, encode, options, f"adapt={adapt}")]
    first = tries[0].summary
    if may_be_retimed(original, encode, first):
        tries.append(compare(original, encode, options, f"adapt={adapt} retimed=true"))
    if all("likelier-offset" in score.summary for score in tries):
        more = f"adapt={adapt} reference-offset={first['likelier-offset']}"
        tries.append(compare(original, encode, options, more))
    # A few frames may fit by chance, as the black ones at the two ends do.
    best = max((s for s in tries if 2 * s.summary["frames"] >= first["frames"]), key=rank)
    repeated, extra, missing = (best.summary[field] for field in ODDITIES)
    doubtful = "doubtful-frame" in best.summary
    if repeated + extra != missing or not (missing or doubtful):
        return best

    # The counts are equal. In a fade or at a low bit rate, frames can look like their neighbours.
    ordered = compare(original, encode, options, f"adapt={adapt} pairing=index")
    if any(beats_order(score, ordered) for score in tries):
        return best
    if doubtful:
        ordered.notes.append(
            "Some frames are more like other frames of the original, as in a fade or at a low bit"
            " rate. All are scored in order."
        )
    return ordered


def beats_order(score: Score, ordered: Score) -> bool:
    errors = {result["frame"]: result["combined-mse"] for result in ordered.results()}
    savings = [errors[result["frame"]] - result["combined-mse"] for result in score.results()]
    total = sum(errors.values())
    share = min(SHARE_SAVING * max(score.summary["unpaired-references"], 1), MOST_SAVING)
    return bool(max(savings) > FRAME_SAVING * total / len(errors) or sum(savings) > share * total)


def may_be_retimed(original: Stream, encode: Stream, summary: dict[str, Any]) -> bool:
    """Whether the rates differ, and the numbers of frames do not follow them."""
    skipped = summary["repeated-frames"] + summary["unpaired-frames"]
    if original.rate == encode.rate or not skipped + summary["unpaired-references"]:
        return False
    references = summary["frames"] - summary["repeated-frames"] + summary["unpaired-references"]
    share = (summary["frames"] + summary["unpaired-frames"]) / references
    follows = original.rate and abs(share - encode.rate / original.rate) < abs(share - 1)
    return "doubtful-frame" in summary or not follows


def rank(score: Score) -> tuple[bool, float, int]:
    summary = score.summary
    certain = "doubtful-frame" not in summary
    return certain, summary["combined-psnr-overall"], -sum(summary[field] for field in ODDITIES)


def score(original: Stream, encode: Stream, options: argparse.Namespace) -> Score:
    best = in_step(original, encode, options, "format")
    if original.is_yuv() and encode.is_yuv() and original.range != encode.range:
        # A remux may lose the tag, and keep the samples.
        converted = in_step(original, encode, options, "format+range")
        ranges = (
            f"The original is tagged as {original.range} range and the encode as {encode.range}."
        )
        best = max(best, converted, key=rank)
        best.notes.append(
            f"{ranges} The encode is converted to {original.range} range."
            if best is converted
            else f"{ranges} Their samples agree better as they are, so one tag is likely wrong."
        )
    if "doubtful-frame" in best.summary:
        doubt = (
            f"{quoted(encode.path)} cannot be kept in step with {quoted(original.path)}: its frame"
            f" {best.summary['doubtful-frame']} is far more like the original's frame"
            f" {best.summary['likelier-reference']} than like the one at its time."
        )
        if not options.force:
            raise Failure(
                f"{doubt} If it was edited, edit the original too. --force scores it anyway."
            )
        best.notes.append(doubt)
    return best
