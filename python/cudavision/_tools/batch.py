"""Filters and measures every video in a folder, one at a time on each GPU of each host.

The statistics of INPUT/NAME go to OUTPUT/NAME.jsonl. Files that already have a result are skipped.
Other hosts must see both folders, this Python and the plugin at the same paths.
"""

import argparse
import contextlib
import json
import os
import select
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .batch_job import gpu_count
from .elements import add_filters_argument
from .runner import Failure, Progress, add_job_arguments, parse, print_json, quoted
from .signals import cleaning_up

# Whatever varies is an argument, which parallel quotes. The command itself is a template, and an
# argument at its very start would not be quoted either. Without exec, a remote job would get no
# time to stop: parallel kills it as soon as its shell has ended.
JOB = "exec {1} -m cudavision batch-job {5} {6} {7}"
JOB_FILES, JOB_ARGUMENTS = "-- {2} {3} {4}", 7
FORWARDED = "GST_PLUGIN_PATH,PYTHONPATH,PYTHONSAFEPATH"
# A job that is told to stop gets the time to remove its unfinished result.
STOP_SEQUENCE = "TERM,10000,KILL,25"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("input", metavar="INPUT", help="a folder of videos, with its subfolders")
    add("output", metavar="OUTPUT", help="a folder for the results")
    add("--gpus", type=gpu_count, default=1, help="GPUs on each host (default: 1)")
    add("--hosts", help="ssh logins, with commas between them (default: this host)")
    add(
        "--parallel",
        action="append",
        default=[],
        metavar="WORD",
        help="an argument for GNU parallel, as in --parallel=--retries=2; may be repeated",
    )
    add_filters_argument(parser)
    add_job_arguments(parser)


def list_files(folder: str) -> tuple[list[str], bool]:
    """Also whether the list is whole. A link that leads nowhere counts, so that its job fails."""
    command = ["find", "-L", folder, "-type", "f,l", "-printf", r"%P\0"]
    found = subprocess.run(command, stdout=subprocess.PIPE)
    return sorted(os.fsdecode(found.stdout).split("\0")[:-1]), found.returncode == 0


def without_result(files: dict[str, str]) -> dict[str, str]:
    return {video: result for video, result in files.items() if not os.path.exists(result)}


def stop(process: Any) -> None:
    """Returns at the end of its output. A signal handler cannot use Popen's own ways to wait."""
    output = process.stdout.fileno()
    while True:
        # parallel ignores this until it has started its jobs.
        process.terminate()
        if select.select([output], [], [], 1)[0] and not os.read(output, 1 << 16):
            return


@contextlib.contextmanager
def parallel(files: dict[str, str], options: argparse.Namespace) -> Iterator[Any]:
    """Yields the process, whose standard output is that of the jobs."""
    if not shutil.which("parallel"):
        raise Failure("batch needs GNU parallel, which Debian and Ubuntu have as parallel.")
    command = ["parallel", "--null", "--max-replace-args", str(JOB_ARGUMENTS), "--no-run-if-empty"]
    command += ["--jobs", str(options.gpus), "--env", FORWARDED, "--termseq", STOP_SEQUENCE]
    command += ["--sshlogin", options.hosts] if options.hosts else []
    command += [*options.parallel, *JOB.split(), *["--json"] * options.json, *JOB_FILES.split()]
    settings = [f"--{name}={getattr(options, name)}" for name in ("filters", "backend", "timeout")]
    with tempfile.TemporaryFile() as jobs:
        for video, result in files.items():
            words = sys.executable, str(options.gpus), video, result, *settings
            jobs.writelines(os.fsencode(word) + b"\0" for word in words)
        jobs.seek(0)
        with (
            subprocess.Popen(command, stdin=jobs, stdout=subprocess.PIPE) as process,
            cleaning_up(lambda: stop(process)),
        ):
            yield process


def run_jobs(files: dict[str, str], options: argparse.Namespace) -> tuple[list[Any], bool]:
    """Returns what the jobs printed with --json, and whether parallel saw no failure."""
    outcomes, done, progress = [], 0, Progress("Batch")
    with parallel(files, options) as process, cleaning_up(progress.clear):
        for line in process.stdout:
            progress.clear()
            if options.json and line.startswith(b'{"file": '):
                outcomes.append(json.loads(line))
                done += "error" not in outcomes[-1]
            else:
                print(os.fsdecode(line), end="", file=sys.stderr if options.json else None)
                sys.stdout.flush()
                done += b"Done on " in line
            progress.show(f"{done} of {len(files)} files done")
        return outcomes, process.wait() == 0


def run(options: argparse.Namespace) -> int:
    if not os.path.isdir(options.input):
        raise Failure(f"There is no folder {quoted(options.input)}.")
    source, target = map(os.path.realpath, (options.input, options.output))
    if Path(target).is_relative_to(source):
        raise Failure(f"The results cannot go inside {quoted(options.input)}.")
    names, listed_all = list_files(source)
    if not names:
        raise Failure(f"There are no files in {quoted(options.input)}.")
    # A mistake in the filters would fail every job.
    parse(f"identity ! {options.filters} ! fakesink")
    with contextlib.suppress(OSError):
        os.makedirs(options.output, exist_ok=True)
    if not os.path.isdir(options.output) or not os.access(target, os.W_OK):
        raise Failure(f"Cannot write to the folder {quoted(options.output)}.")

    files = without_result({f"{source}/{name}": f"{target}/{name}.jsonl" for name in names})
    jobs, succeeded = run_jobs(files, options) if files else ([], True)
    # A host can report success and leave no result here, as when its folder is not the shared one.
    missing = list(without_result(files))
    report: dict[str, Any] = {"skipped": len(names) - len(files), "jobs": jobs, "missing": missing}
    if missing or not succeeded or not listed_all:
        report["error"] = (
            f"Some files have no result in {target}."
            " Run the same command to retry only those files."
        )
        print(report["error"], file=sys.stderr)
    elif not options.json:
        print(f"Every file has its result in {target}.")
    if options.json:
        print_json(report)
    return int("error" in report)
