"""Comparisons and integral images against NPP, wherever it defines the same thing."""

import pytest

from support import BUILD, run


def test_results_agree_with_npp(gpu):
    operations = ["integral", "local", "errors", "combine"]
    done = run([BUILD / "tests/check/check", "--npp", "--cases", "100", *operations], ok=None)
    if done.returncode == 77:
        pytest.skip(done.stdout + done.stderr)
    assert done.returncode == 0 and done.stdout.count(" 0 failures") == len(operations), (
        done.stdout + done.stderr
    )
