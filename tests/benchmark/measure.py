"""Runs the benchmarks, saves their results as JSON, and prints the tables."""

import argparse
import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import opencv
import tables
import targets
from results import PARTS, SIZES, Results

from support import BUILD, python_environment, sanitizer_environment

HERE = Path(__file__).parent
# The operations of `check` in the queued parts, and their frames.
NETWORK_OPERATIONS = {"tensor": "1080p", "resize": "4K", "redact": "1080p", "paint": "1080p"}
CAMERA_OPERATIONS = {"blobs": "4K", "motion": "1080p", "denoise": "4K", "levels": "4K"}
INSPECTION_OPERATIONS = {"debayer": "4K", "warp": "4K", "align": "1080p"}


def lines_of(command, errors, name=None, **options):
    """A program that fails or hangs keeps the rows that it has printed."""
    try:
        done = subprocess.run(command, stdout=subprocess.PIPE, **options)
        output, problem = done.stdout, done.returncode and f"ended with status {done.returncode}"
    except subprocess.TimeoutExpired as late:
        output, problem = late.stdout or b"", f"took over {late.timeout:.0f} s"
    except OSError as error:
        errors.append(f"{command[0]}: {error.strerror}. Was it built with CUDA?")
        return []
    lines = output.decode(errors="replace").splitlines()
    rows = [line for line in lines if line.startswith("{") and line.endswith("}")]
    if problem:
        said = "".join(f": {line}" for line in lines if line not in rows)
        errors.append(f"{name or command[0].name} {problem}{said}")
    return list(map(json.loads, rows))


def check_rows(size, match, errors, *more, **options):
    width, height = SIZES[size]
    arguments = ["--bench", f"--width={width}", f"--height={height}", f"--match={match}", *more]
    rows = lines_of([BUILD / "tests/check/check", *arguments], errors, **options)
    return [{**row, "device": "{device} with CUDA {cuda}".format(**rows[0])} for row in rows[1:]]


def script_rows(name, arguments, options, run):
    command = [sys.executable, HERE / name, *arguments]
    env = os.environ | sanitizer_environment() | python_environment()
    return lines_of(command, run["errors"], name, env=env, timeout=options.timeout)


def chosen_names(options):
    return [target.name for target in targets.AT_EVERY_SIZE if options.match.search(target.name)]


def kernels(options, run):
    """All rows at 4K, and those with a target at the other sizes."""
    names = chosen_names(options)
    for size in options.sizes:
        if size != "4K" and not names:
            continue
        match = options.match.pattern if size == "4K" else f"^({'|'.join(map(re.escape, names))})$"
        yield from check_rows(size, match, run["errors"])


def fftw(options, run):
    sizes = ["{}x{}".format(*row["fft_size"]) for row in run["kernels"] if "fft_size" in row]
    return script_rows("fftw_peer.py", sizes, options, run) if sizes else []


def opencv_rows(options, run):
    for size in options.sizes:
        for name in chosen_names(options):
            yield opencv.measure(name, *SIZES[size])


def pipelines(options, run):
    clip = [f"--clip={options.clip}"] if options.clip else []
    return lines_of([BUILD / "tests/benchmark/pipelines", *clip, *options.rest], run["errors"])


def queued_rows(operations, options, run):
    for operation, size in operations.items():
        limits = {"name": f"check {operation}", "timeout": options.timeout}
        match = options.match.pattern
        yield from check_rows(size, match, run["errors"], "--queued", operation, **limits)


def networks(options, run):
    return queued_rows(NETWORK_OPERATIONS, options, run)


def cameras(options, run):
    return queued_rows(CAMERA_OPERATIONS, options, run)


def inspection(options, run):
    return queued_rows(INSPECTION_OPERATIONS, options, run)


def cvcuda(options, run):
    """For the rows of ours that it has not timed yet."""
    if not importlib.util.find_spec("cvcuda"):
        print("Without CV-CUDA: Python has no module cvcuda", file=sys.stderr)
        return []
    names = {row["name"] for part in targets.QUEUED for row in run[part]}
    names |= {row["name"] for row in run["kernels"]} & set(chosen_names(options))
    names -= {row["name"] for row in run["cvcuda"]}
    return script_rows("cvcuda_peer.py", [f"^({'|'.join(map(re.escape, names))})$"], options, run)


def stream_options(options):
    given = [word for word in options.rest if word.startswith("--")]
    clip = [f"--clip={options.clip}"] if options.clip else []
    return [*clip, f"--timeout={options.timeout}", *given]


def streams_with(chain, case, options, run):
    """The case `streams`, with another chain."""
    program = BUILD / "tests/benchmark/pipelines"
    command = [program, *stream_options(options), f"--chain={chain}", "streams"]
    for row in lines_of(command, run["errors"]) if options.clip else []:
        row.pop("chain", None)
        yield {**row, "case": case}


def tensors(options, run):
    return streams_with("cudatensor", "tensors", options, run)


def watching(options, run):
    return streams_with("cudadenoise ! cudamotion ! cudadraw", "watching", options, run)


def inspection_line(options, run):
    command = [BUILD / "tests/benchmark/pipelines", *stream_options(options), "inspection"]
    return lines_of(command, run["errors"])


def batches(options, run):
    """Against the decoders of `tensors`, which pay for neither Python nor a parser."""
    found = (row.get("baseline") for row in run["pipelines"] if row["case"] == "tensors")
    rows = script_rows("batches.py", stream_options(options), options, run) if options.clip else []
    return [{**row, "baseline": next(found, None)} for row in rows]


def doubles(options, run):
    if not shutil.which("ncu"):
        print("Without FP64 counts: Nsight Compute's ncu is not on the PATH", file=sys.stderr)
        return []
    return script_rows("doubles.py", [], options, run)


# The part that asks for a step, and the key of its rows.
STEPS = [
    ("kernels", kernels, "kernels"),
    ("kernels", cvcuda, "cvcuda"),
    ("kernels", fftw, "fftw"),
    ("opencv", opencv_rows, "opencv"),
    ("pipelines", pipelines, "pipelines"),
    ("networks", networks, "networks"),
    ("networks", cvcuda, "cvcuda"),
    ("networks", tensors, "pipelines"),
    ("networks", batches, "pipelines"),
    ("cameras", cameras, "cameras"),
    ("cameras", cvcuda, "cvcuda"),
    ("cameras", watching, "pipelines"),
    ("inspection", inspection, "inspection"),
    ("inspection", cvcuda, "cvcuda"),
    ("inspection", inspection_line, "pipelines"),
    ("doubles", doubles, "doubles"),
]


def some_of(choices):
    def parse(text):
        if not set(chosen := text.split(",")) <= set(choices):
            raise argparse.ArgumentTypeError(f"{text} is not a list out of {','.join(choices)}")
        return chosen

    return {"type": parse, "default": list(choices), "metavar": ",".join(choices)}


def parse_options():
    parser = argparse.ArgumentParser(prog="tests/benchmark/run", description=__doc__)
    parser.add_argument("--clip", type=Path, help="1080p H.264 for the pipelines")
    parser.add_argument("--output", type=Path, default="benchmark.json", help="(%(default)s)")
    parser.add_argument("--parts", **some_of(PARTS), help="what to measure (all)")
    parser.add_argument("--sizes", **some_of(SIZES), help="of the kernels and OpenCV (all)")
    parser.add_argument("--match", default="", metavar="REGEX", help="only the rows of these names")
    parser.add_argument("--timeout", type=int, default=60, help="for a queued part's step (60 s)")
    parser.add_argument("rest", nargs="*", help="after --: for build/tests/benchmark/pipelines")
    options = parser.parse_args()
    try:
        options.match = re.compile(options.match)
    except re.error as error:
        parser.error(f"--match: {error}")
    if options.clip and not options.clip.is_file():
        parser.error(f"--clip: there is no file {options.clip}")
    if "pipelines" in options.parts and not (options.clip or options.rest):
        parser.error("the pipelines need --clip; --parts=kernels,opencv leaves them out")
    if not os.access(options.output.parent, os.W_OK) or options.output.is_dir():
        parser.error(f"--output: {options.output} cannot be written")
    return options


def main():
    options = parse_options()
    run = {key: [] for key in (*PARTS, "cvcuda", "fftw", "errors")}
    for part, step, key in STEPS:
        if part not in options.parts:
            continue
        print(f"Measuring: {step.__name__}", file=sys.stderr)
        run[key] += list(step(options, run))
        results = Results().add(run)
        verdicts = [
            *targets.judge_kernels(results),
            *(each for part in targets.QUEUED for each in targets.judge_queued(results, part)),
            *targets.judge_pipelines(results.pipelines.values()),
        ]
        run["targets"] = [verdict._asdict() for verdict in verdicts if verdict.reached]
        # After each step, so that a run which is cut short keeps those before.
        options.output.write_text(json.dumps(run, indent=1) + "\n")
    print(tables.as_text(tables.make_all(results)))
    sys.exit("\n".join(run["errors"]) or None)


if __name__ == "__main__":
    main()
