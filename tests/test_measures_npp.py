"""Statistics, corners and matches are NPP's, wherever it defines them the same way."""

import pytest

from support import BUILD, run


@pytest.mark.parametrize("operation", ["stats", "corners", "match"])
def test_results_agree_with_npp(gpu, operation):
    done = run([BUILD / "tests/check/check", "--npp", "--cases", "100", operation], ok=None)
    if "Without NPP" in done.stderr:
        pytest.skip("NPP is not installed")
    assert " 0 failures" in done.stdout, done.stdout + done.stderr
