"""The tests that are written in C: the kernel check, and the elements in GstHarness."""

import re
import shutil

import pytest

from support import BUILD, IN_BUNDLE, ROOT, run, sanitizer_environment

CHECK = BUILD / "tests/check/check"
ELEMENTS = BUILD / "tests/elements/elements"
OPERATIONS = run([CHECK, "--list"]).stdout.split()


# The caches of the allocators and of threads would count as memory in use. A sanitizer finds
# leaks by itself.
EXACT_HEAP = {
    "CUDAVISION_EXACT_HEAP": "1",
    "G_SLICE": "always-malloc",
    "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0:glibc.malloc.arena_max=1"
    ":glibc.pthread.stack_cache_size=0",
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


def test_properties_of_areas():
    printed = run([BUILD / "tests/parsers/areas", "--seed", "R02S" + "1234abcd" * 4]).stdout
    assert "ok 4 " in printed and "not ok" not in printed


def test_properties_of_transforms_and_calibrations():
    printed = run([BUILD / "tests/parsers/transforms", "--seed", "R02S" + "1234abcd" * 4]).stdout
    assert "ok 6 " in printed and "not ok" not in printed


def test_values_of_every_type_reach_fields_and_json():
    printed = run([BUILD / "tests/values/values"]).stdout
    assert "ok 4 " in printed and "not ok" not in printed


def read_all(*patterns):
    return "".join(path.read_text() for pattern in patterns for path in ROOT.glob(pattern))


def test_every_check_is_in_the_program():
    written = re.findall(r"(?m)^CHECK_OPERATION \((\w+)\)", read_all("tests/check/*.c"))
    assert OPERATIONS and sorted(written) == sorted(OPERATIONS)


if not IN_BUNDLE:

    def test_every_folder_with_cuda_code_is_checked():
        """By a check of its own, or as a step of an operation that has one."""

        def included(*patterns):
            return set(re.findall(r'#include "(\w+)/', read_all(*patterns)))

        checked = included("tests/check/*.[ch]")
        checked |= included(*(f"kernels/{folder}/*" for folder in checked))
        assert {path.parent.name for path in ROOT.glob("kernels/*/*.cu")} <= checked


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_operations_in_any_order_agree_with_a_fresh_runner(backend, seed):
    side = ["--cpu", "--light", "--cases=1000"] if backend == "cpu" else ["--cases=400"]
    done = run([CHECK, "--mixed", *side, f"--seed={seed}"], timeout=600)
    assert " 0 failures" in done.stdout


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
