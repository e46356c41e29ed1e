"""Scores encodes against their original, and finds the frames that either lacks."""

import argparse
import contextlib
import itertools
import json
import math
import os
import sys
from collections.abc import Iterator
from typing import Any

from . import outputs, plot, scoring, videos
from .runner import Failure, add_job_arguments, print_json, quoted
from .scoring import Score

ROW = "{:8}{:>9}{:>9}{:>7}{:>9}{:>9}{:>7}{:>9}"
COLUMNS = {
    **{"psnr-overall": ".2f", "psnr-worst": ".2f", "psnr-worst-frame": "d"},
    **{"ssim-mean": ".4f", "ssim-worst": ".4f", "ssim-worst-frame": "d", "ms-ssim-mean": ".4f"},
}
LISTED_RANGES = 8
UNRELATED_PSNR = 15


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("original", metavar="ORIGINAL")
    add("encodes", metavar="ENCODE", nargs="+")
    add("--report", metavar="FILE", help="write the scores of every frame, as JSON lines")
    add("--plot", metavar="FILE", help="draw the scores over time, as SVG")
    add("--psnr-only", action="store_true", help="leave out SSIM, which is slow on a CPU")
    add("--force", action="store_true", help="score an encode that cannot be kept in step")
    # For pipelines/encode-quality, whose readers expect only the counts and the channels.
    add("--table-only", action="store_true", help=argparse.SUPPRESS)
    add_job_arguments(parser)


def gaps(numbers: list[int], count: int) -> list[tuple[int, int]]:
    """The first and last of each run of numbers below `count` that the sorted list lacks."""
    return [(a + 1, b - 1) for a, b in itertools.pairwise([-1, *numbers, count]) if b - a > 1]


def lacks(score: Score) -> dict[str, list[tuple[int, int]]]:
    pairs = [(result["frame"], result["reference-frame"]) for result in score.results()]
    frames, references = (sorted(set(side)) for side in zip(*pairs))
    return {
        "missing": gaps(references, len(references) + score.summary["unpaired-references"]),
        "extra": gaps(frames, len(frames) + score.summary["unpaired-frames"]),
    }


def listed(ranges: list[tuple[int, int]]) -> str:
    words = [str(a) if a == b else f"{a}-{b}" for a, b in ranges[:LISTED_RANGES]]
    return ", ".join(words + ["..."] * (len(ranges) > LISTED_RANGES))


def remarks(score: Score) -> Iterator[str]:
    summary, ranges = score.summary, lacks(score)

    def frames(field: str, one: str, more: str) -> str:
        return f"1 frame {one}" if summary[field] == 1 else f"{summary[field]} frames {more}"

    if ranges["missing"]:
        count = frames("unpaired-references", "is", "are")
        yield f"{count} missing from the encode: {listed(ranges['missing'])} of the original."
    if ranges["extra"]:
        count = frames("unpaired-frames", "is", "are")
        yield f"{count} not in the original: {listed(ranges['extra'])} of the encode."
    if summary["repeated-frames"]:
        yield f"{frames('repeated-frames', 'repeats', 'repeat')} the one before."
    yield from score.notes
    if summary["combined-psnr-overall"] < UNRELATED_PSNR:
        yield "The pictures have little in common. Check that this is the right original."


def table(summary: dict[str, Any], combined: bool) -> Iterator[str]:
    yield (
        f"{summary['frames']} frames compared; without a partner:"
        f" {summary['unpaired-frames']} encoded, {summary['unpaired-references']} original\n"
    )
    yield ROW.format("Channel", "PSNR", "Worst", "Frame", "SSIM", "Worst", "Frame", "MS-SSIM")
    channels = [channel for channel in "yuvrgb" if f"{channel}-mse-mean" in summary]
    rows = {channel: channel for channel in channels}
    if combined and len(channels) > 1:
        rows["".join(channels)] = "combined"
    for title, prefix in rows.items():
        fields = {f"{prefix}-{column}": form for column, form in COLUMNS.items()}
        cells = (format(summary[f], form) if f in summary else "-" for f, form in fields.items())
        yield ROW.format(title, *cells)


def write_report(scores: list[Score], path: str) -> None:
    with open(path, "a", encoding="utf-8") as report:
        for score in scores:
            for result in score.results():
                print(
                    json.dumps({**result, "encode": score.path}, separators=(",", ":")), file=report
                )


def write_plot(scores: list[Score], path: str) -> None:
    channel = "y" if all("y-mse-mean" in score.summary for score in scores) else "g"
    panels = {"PSNR of all channels (dB)": ("combined-psnr", math.inf)}
    if all(f"{channel}-ssim-mean" in score.summary for score in scores):
        panels[f"SSIM of {channel.upper()}"] = (f"{channel}-ssim", math.nan)

    def curve(score: Score, field: str, null: float) -> plot.Curve:
        return [
            (result["reference-time"] / 1e9, null if result[field] is None else result[field])
            for result in score.results()
        ]

    curves = {title: [curve(score, *how) for score in scores] for title, how in panels.items()}
    with open(path, "a", encoding="utf-8") as file:
        file.write(plot.draw([score.path for score in scores], curves))


def show(scores: list[Score], options: argparse.Namespace) -> None:
    if options.json:
        encodes = [
            {"file": score.path, **score.summary, **lacks(score), "notes": list(remarks(score))}
            for score in scores
        ]
        print_json({"original": options.original, "encodes": encodes})
        return
    for score in scores:
        if len(scores) > 1:
            print("" if score is scores[0] else "\n", score.path, sep="")
        print(*table(score.summary, not options.table_only), sep="\n", flush=True)
        if notes := list(remarks(score)):
            print("", *notes, sep="\n", file=sys.stderr if options.table_only else sys.stdout)


def run(options: argparse.Namespace) -> int:
    options.measure = "error" if options.psnr_only else "error+ssim+ms-ssim"
    inputs = [options.original, *options.encodes]
    both = options.report and options.plot
    if both and os.path.realpath(options.report) == os.path.realpath(options.plot):
        raise Failure(f"The report and the plot cannot both be {quoted(options.plot)}.")
    with contextlib.ExitStack() as stack:
        writers = []
        if options.report is not None:
            path = stack.enter_context(outputs.output(options.report, "report", inputs))
            writers.append((write_report, path))
        if options.plot is not None:
            path = stack.enter_context(outputs.output(options.plot, "plot", inputs))
            writers.append((write_plot, path))
        # A wrong file should not show up only after the others have been scored.
        for path in inputs:
            os.close(videos.open_input(path))
        original, *encodes = (scoring.look_at(path, options) for path in inputs)
        for encode in encodes:
            scoring.check_size(original, encode)
        scores = [scoring.score(original, encode, options) for encode in encodes]
        for write, path in writers:
            write(scores, path)
    show(scores, options)
    return 0
