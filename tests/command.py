"""Runs the command `cudavision` from the checkout, with the build's plugin."""

import json
import sys

import support


def cudavision(*arguments, env=None, **options):
    environment = {**support.python_environment(), **(env or {})}
    return support.run([sys.executable, "-m", "cudavision", *arguments], env=environment, **options)


def result_of(tool, *arguments, **options):
    return json.loads(cudavision(tool, "--json", *arguments, **options).stdout)


def refusal(*arguments, **options):
    """The message of a run that must end with status 1, and without a traceback."""
    done = cudavision(*arguments, ok=False, **options)
    assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
    return done.stderr.splitlines()[-1]
