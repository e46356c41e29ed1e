"""Runs the benchmarks, saves their results as JSON, and prints the tables."""

import argparse
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import opencv
import tables
import targets
from results import PARTS, SIZES, Results

BUILD = Path(os.environ["CUDAVISION_BUILD"])


def lines_of(command, errors):
    """A program that fails keeps the rows that it has printed."""
    try:
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True, errors="replace")
    except OSError as error:
        errors.append(f"{command[0]}: {error.strerror}. Was it built with CUDA?")
        return []
    lines = done.stdout.splitlines()
    rows = [line for line in lines if line.startswith("{") and line.endswith("}")]
    if done.returncode:
        said = "".join(f": {line}" for line in lines if line not in rows)
        errors.append(f"{command[0].name} ended with status {done.returncode}{said}")
    return list(map(json.loads, rows))


def chosen_names(options):
    return [target.name for target in targets.AT_EVERY_SIZE if options.match.search(target.name)]


def kernels(options, errors):
    """All rows at 4K, and those with a target at the other sizes."""
    names = chosen_names(options)
    for size in options.sizes:
        if size != "4K" and not names:
            continue
        match = options.match.pattern if size == "4K" else f"^({'|'.join(map(re.escape, names))})$"
        width, height = SIZES[size]
        arguments = ["--bench", f"--width={width}", f"--height={height}", f"--match={match}"]
        rows = lines_of([BUILD / "tests/check/check", *arguments], errors)
        for row in rows[1:]:
            yield {**row, "device": "{device} with CUDA {cuda}".format(**rows[0])}


def on_the_cpu(options, errors):
    for size in options.sizes:
        for name in chosen_names(options):
            yield opencv.measure(name, *SIZES[size])


def pipelines(options, errors):
    clip = [f"--clip={options.clip}"] if options.clip else []
    return lines_of([BUILD / "tests/benchmark/pipelines", *clip, *options.rest], errors)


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
    run = {key: [] for key in (*PARTS, "errors")}
    for part, rows in zip(PARTS, (kernels, on_the_cpu, pipelines)):
        if part not in options.parts:
            continue
        print(f"Measuring: {part}", file=sys.stderr)
        run[part] = list(rows(options, run["errors"]))
        results = Results().add(run)
        verdicts = targets.judge_kernels(results) + targets.judge_pipelines(results)
        run["targets"] = [verdict._asdict() for verdict in verdicts if verdict.reached]
        # After each part, so that a run which is cut short keeps those before.
        options.output.write_text(json.dumps(run, indent=1) + "\n")
    print(tables.as_text(tables.make_all(results)))
    sys.exit("\n".join(run["errors"]) or None)


if __name__ == "__main__":
    main()
