"""Compare a picture, or each frame of a video, with a golden picture.

A frame fails if more than ALLOWED samples of a channel differ by more than TOLERANCE. With --align,
each part is first moved onto the golden picture, and fails if its defects have more than ALLOWED
pixels. The status is 2 if any frame fails, and 1 if the files could not be compared.
"""

import argparse
import contextlib
import os
import tempfile
from collections.abc import Callable, Iterator
from typing import Any

from .._gstreamer import gstreamer
from . import defects
from .elements import chain
from .filter import filter_file
from .outputs import output
from .pictures import open_source, read_picture
from .runner import Failure, Job, add_job_arguments, print_json, quoted
from .tolerance import Tolerance
from .videos import Video, open_input

MAX_TOLERANCE = 65535


def count(text: str) -> int:
    if not text.isascii() or not text.isdigit():
        raise argparse.ArgumentTypeError("must be a whole number, 0 or more")
    return int(text)


def between(low: int, high: int, kind: Callable[[str], float] = float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= kind(text) <= high:
            raise argparse.ArgumentTypeError(f"must be from {low} to {high}")
        return kind(text)

    return number


# Each with its argument's name, type, default and help.
ALIGN_OPTIONS: dict[str, tuple[str, Callable[[str], object], object, str]] = {
    "--marked": ("FOLDER", str, "failed-parts", "for a marked picture of each part that fails"),
    "--min-area": ("N", between(1, 1 << 28, count), 6, "the pixels of the smallest defect"),
    "--slack": ("N", between(0, 63, count), 1, "how many pixels an edge may be off"),
    "--max-shift": ("SHARE", between(0, 1), 0.25, "how far to search, as a share of each side"),
    "--max-angle": ("DEGREES", between(0, 180), 15, "how far to search, in degrees"),
    "--min-score": ("SCORE", between(0, 1), 0.5, "the lowest score of an aligned part"),
    "--min-coverage": ("SHARE", between(0, 1), 0.75, "how much of GOLDEN a frame must show"),
    "--max-gain": ("FACTOR", between(1, 16), 1.5, "how much darker or brighter a part may be"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("golden", metavar="GOLDEN", help="a picture")
    add("input", metavar="INPUT", help="a picture or a video of the same size")
    add("tolerance", metavar="TOLERANCE", type=count, nargs="?", default=20, help="(default: 20)")
    add("allowed", metavar="ALLOWED", type=count, nargs="?", default=0, help="(default: 0)")
    add(
        "--tolerance-bits",
        type=int,
        choices=range(8, 17),
        metavar="N",
        help="TOLERANCE is in the levels of N-bit samples (default: 16 for 12-bit 4:2:0, the"
        " input's depth for gray and other 4:2:0, and 8 for all else)",
    )
    add("--report", metavar="FILE", help="write each frame's results there, as lines of JSON")
    add(
        "--prepare",
        type=chain,
        metavar="ELEMENTS",
        help='run both files through these first, such as "cudadebayer pattern=rggb"',
    )
    add_job_arguments(parser)
    add = parser.add_argument_group("parts that move").add_argument
    add("--align", action="store_true", help="align each part, and list its defects")
    for option, (metavar, kind, default, help) in ALIGN_OPTIONS.items():
        add(option, type=kind, metavar=metavar, help=f"{help} (default: {default})")


def fill_in_defaults(options: argparse.Namespace) -> None:
    for option, (_, _, default, _) in ALIGN_OPTIONS.items():
        name = option[2:].replace("-", "_")
        if getattr(options, name) is None:
            setattr(options, name, default)
        elif not options.align:
            raise Failure(f"{option} needs --align.")


class Samples:
    """`faults` has the channels that fail, of frames that are compared as they lie."""

    def __init__(self, options: argparse.Namespace, job: Job) -> None:
        self.allowed = options.allowed
        self.tolerance = Tolerance(options, job["compare"], "tolerance")
        self.faults: list[dict[str, Any]] = []

    def add(self, result: Any) -> None:
        for channel in "yuvrgb" if result.has_name("cudacompare") else "":
            samples = result.get_uint64(f"{channel}-over-tolerance")[1]
            if samples > self.allowed:
                worst, x, y = (
                    result.get_int(f"{channel}-max-error{end}")[1] for end in ("", "-x", "-y")
                )
                self.faults.append(
                    {
                        "frame": result.get_uint64("frame")[1],
                        "channel": channel,
                        "samples": samples,
                        "worst": self.tolerance.in_levels(worst),
                        "x": x,
                        "y": y,
                    }
                )

    def lines(self) -> Iterator[str]:
        line = (
            "Frame {frame}: {samples} samples of {channel} are off, the worst by {worst} at {x},{y}"
        )
        return (line.format(**fault) for fault in self.faults)


class Inspection:
    def __init__(self, options: argparse.Namespace, job: Job) -> None:
        self.json, self.frames, self.backend = options.json, 0, ""
        self.judge: defects.Defects | Samples = (
            defects.Defects(options, job) if options.align else Samples(options, job)
        )

    def add(self, result: Any) -> None:
        if result.get_string("element") not in ("align", "compare", "blobs"):
            return
        if result.has_name("cudacompare"):
            self.frames += 1
            self.backend = result.get_string("backend")
        self.judge.add(result)

    def print(self) -> None:
        tolerance, faults = self.judge.tolerance, self.judge.faults
        failed = len({fault["frame"] for fault in faults})
        tolerance.explain()
        if self.json:
            scale = {"depth": tolerance.depth, "tolerance-bits": tolerance.bits}
            counts = {"frames": self.frames, "failed": failed}
            print_json({**counts, **scale, "backend": self.backend, "faults": faults})
            return
        for line in self.judge.lines():
            print(line)
        print(f"{failed} of {self.frames} frames failed")


def prepare_golden(options: argparse.Namespace) -> tuple[int, str]:
    """Returns a PNG without a name, and the elements that made it, with its conversion."""
    with tempfile.TemporaryFile() as file:
        job = {"input": options.golden, "output": f"/dev/fd/{file.fileno()}", "encoder": None}
        saver = filter_file(argparse.Namespace(**{**vars(options), **job}), options.prepare, ".png")
        return os.dup(
            file.fileno()
        ), f"{options.prepare} ! capsfilter caps=video/x-raw ! {saver.between}"


def run(options: argparse.Namespace) -> int:
    if options.tolerance > MAX_TOLERANCE:
        raise Failure(f"The tolerance can be at most {MAX_TOLERANCE}.")
    fill_in_defaults(options)
    with contextlib.ExitStack() as stack:
        golden, before = (
            prepare_golden(options) if options.prepare else (open_input(options.golden), "")
        )
        stack.callback(os.close, golden)
        source = open_source(options.input, yuv=not options.prepare)
        if isinstance(source, Video) and not options.prepare and not read_picture(options.golden):
            # reference-file takes the first frame of a video as it is stored.
            turn = source.element.get_by_name("turn")
            gstreamer().util_set_object_arg(turn, "video-direction", "identity")

        reference = f"/dev/fd/{golden}"
        line = f"cudacompare name=compare measure=error reference-file={reference}"
        if options.report:
            inputs = options.golden, options.input
            line += f" location={stack.enter_context(output(options.report, 'report', inputs))}"
        line = defects.elements(options, reference, line) if options.align else f"{line} ! fakesink"
        first = "align" if options.align else "compare"
        if options.prepare:
            first, line = "start", f"identity name=start ! {before} ! {line}"
        job = Job(line, options, "Inspecting")
        job.feed(source, first)
        inspection = Inspection(options, job)
        try:
            job.run(inspection.add)
        except Failure as failure:
            cause = str(failure).replace(f' from "{reference}"', "")
            raise Failure(cause.replace("reference-file:", f"{quoted(options.golden)}:")) from None
    inspection.print()
    return 2 if inspection.judge.faults else 0
