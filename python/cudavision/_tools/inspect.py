"""Compare a picture, or each frame of a video, with a golden picture.

A frame fails if more than ALLOWED samples of a channel differ by more than TOLERANCE. The status is
2 if any frame fails, and 1 if the files could not be compared.
"""

import argparse
import contextlib
import math
import os
import sys
from typing import Any

from .._gstreamer import gstreamer
from .formats import Format, on_format
from .outputs import output
from .pictures import open_source, read_picture
from .runner import Failure, Job, add_job_arguments, print_json, quoted
from .videos import Video, open_input

MAX_TOLERANCE = 65535


def count(text: str) -> int:
    if not text.isascii() or not text.isdigit():
        raise argparse.ArgumentTypeError("must be a whole number, 0 or more")
    return int(text)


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
    add_job_arguments(parser)


def usual_bits(format: Format) -> int:
    """Users' tolerances are on these scales, whatever depth is compared."""
    if format.is_420 and format.depth > 10:
        return 16
    return format.depth if format.is_gray or format.is_420 else 8


def level_of(format: Format, bits: int) -> float:
    """One level of a sample with `bits`, in the format's code values. YUV scales by shifts."""
    if format.is_gray or format.is_rgb:
        return ((1 << format.depth) - 1) / ((1 << bits) - 1)
    return 2.0 ** (format.depth - bits)


class Inspection:
    def __init__(self, options: argparse.Namespace, compare: Any) -> None:
        self.options, self.compare = options, compare
        self.frames, self.depth, self.bits, self.level = 0, 8, 8, 1.0
        self.backend = ""
        self.faults: list[dict[str, Any]] = []
        on_format(compare, self._set_tolerance)

    def _set_tolerance(self, format: Format, width: int, height: int) -> None:
        self.depth, self.bits = format.depth, self.options.tolerance_bits or usual_bits(format)
        self.level = level_of(format, self.bits)
        tolerance = min(int(self.options.tolerance * self.level + 1e-6), MAX_TOLERANCE)
        self.compare.set_property("tolerance", tolerance)

    def add(self, result: Any) -> None:
        if not result.has_name("cudacompare"):
            return
        self.frames += 1
        self.backend = result.get_string("backend")
        for channel in "yuvrgb":
            samples = result.get_uint64(f"{channel}-over-tolerance")[1]
            if samples > self.options.allowed:
                worst, x, y = (
                    result.get_int(f"{channel}-max-error{end}")[1] for end in ("", "-x", "-y")
                )
                self.faults.append(
                    {
                        "frame": result.get_uint64("frame")[1],
                        "channel": channel,
                        "samples": samples,
                        "worst": math.ceil(worst / self.level - 1e-6),
                        "x": x,
                        "y": y,
                    }
                )

    def print(self) -> None:
        failed = len({fault["frame"] for fault in self.faults})
        if self.bits != self.depth and not self.options.tolerance_bits:
            print(
                f"The frames are compared at {self.depth} bits, and the tolerance and the errors"
                f" are in {self.bits}-bit levels. --tolerance-bits changes that.",
                file=sys.stderr,
            )
        if self.options.json:
            scale = {"depth": self.depth, "tolerance-bits": self.bits, "backend": self.backend}
            print_json({"frames": self.frames, "failed": failed, **scale, "faults": self.faults})
            return
        line = (
            "Frame {frame}: {samples} samples of {channel} are off, the worst by {worst} at {x},{y}"
        )
        for fault in self.faults:
            print(line.format(**fault))
        print(f"{failed} of {self.frames} frames failed")


def run(options: argparse.Namespace) -> int:
    if options.tolerance > MAX_TOLERANCE:
        raise Failure(f"The tolerance can be at most {MAX_TOLERANCE}.")
    with contextlib.ExitStack() as stack:
        golden = open_input(options.golden)
        stack.callback(os.close, golden)
        source = open_source(options.input, yuv=True)
        if isinstance(source, Video) and not read_picture(options.golden):
            # reference-file takes the first frame of a video as it is stored.
            turn = source.element.get_by_name("turn")
            gstreamer().util_set_object_arg(turn, "video-direction", "identity")

        compare = f"cudacompare name=compare measure=error reference-file=/dev/fd/{golden}"
        if options.report:
            inputs = options.golden, options.input
            compare += f" location={stack.enter_context(output(options.report, 'report', inputs))}"
        job = Job(f"{compare} ! fakesink", options, "Inspecting")
        job.feed(source, "compare")
        inspection = Inspection(options, job["compare"])
        try:
            job.run(inspection.add)
        except Failure as failure:
            cause = str(failure).replace(f' from "/dev/fd/{golden}"', "")
            raise Failure(cause.replace("reference-file:", f"{quoted(options.golden)}:")) from None
    inspection.print()
    return 2 if inspection.faults else 0
