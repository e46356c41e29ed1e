"""The tests that are written in C: the kernel check, and the elements in GstHarness."""

import re
import shutil

import pytest

from support import BUILD, ROOT, run, sanitizer_environment

CHECK = BUILD / "tests/check/check"
ELEMENTS = BUILD / "tests/elements/elements"
OPERATIONS = re.findall(r"X \((\w+)\)", (ROOT / "tests/check/check.h").read_text())


# The allocators' caches would count as memory in use. A sanitizer finds leaks by itself.
EXACT_HEAP = {
    "CUDAVISION_EXACT_HEAP": "1",
    "G_SLICE": "always-malloc",
    "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0",
}


def element_tests(part=""):
    listed = run([ELEMENTS, "-l"]).stdout.split()
    return [
        pytest.param(path, marks=[pytest.mark.alone] if "/used_up_memory" in path else [])
        for path in listed
        if path.startswith(("/cpu/", "/cuda/")) and part in path
    ]


@pytest.mark.parametrize("path", element_tests())
def test_element(path, request):
    if path.startswith("/cuda/"):
        request.getfixturevalue("gpu")
    # The leaks tracer warns at exit, and tests/run makes warnings fatal.
    environment = {"GST_TRACERS": "leaks", **({} if sanitizer_environment() else EXACT_HEAP)}
    assert f"ok 1 {path}" in run([ELEMENTS, "-p", path], env=environment, timeout=600).stdout


def test_properties_of_the_parsers():
    printed = run([BUILD / "tests/parsers/parsers", "--seed", "R02S" + "1234abcd" * 4]).stdout
    assert "ok 6 " in printed and "not ok" not in printed


@pytest.mark.parametrize("operation", OPERATIONS)
def test_cuda_agrees_with_c(gpu, operation):
    assert " 0 failures" in run([CHECK, operation], timeout=600).stdout


def sanitize(tool, command):
    if not shutil.which("compute-sanitizer"):
        pytest.skip("compute-sanitizer is not installed")
    # All our kernels are named so. cuFFT's would take most of the time.
    options = ["--tool", tool, "--kernel-name", "kns=_kernel", "--error-exitcode", "1"]
    done = run(["compute-sanitizer", *options, *command], timeout=600)
    assert "0 errors" in done.stdout


@pytest.mark.parametrize("tool", ["memcheck", "racecheck"])
@pytest.mark.parametrize("operation", OPERATIONS)
def test_kernels_under_compute_sanitizer(gpu, operation, tool):
    cases = ["--cases", "45"] if tool == "memcheck" else ["--cases", "24", "--light"]
    sanitize(tool, [CHECK, *cases, operation])


def test_elements_under_memcheck(gpu):
    sanitize("memcheck", [ELEMENTS, "-p", "/cuda/size_and_format_change_in_mid_stream"])
