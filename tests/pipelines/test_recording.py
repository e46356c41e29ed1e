"""Measuring elements next to an encoder."""

import sys

import pytest

from support import launch_command, run

PEAK_KILOBYTES = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


@pytest.mark.parametrize("element", ["cudaintegral output=threshold", "cudaftp output=phase"])
def test_encoded_buffers_that_wait_hold_no_arrays(element):
    """The sink keeps every buffer to the end. The arrays of 100 frames take 120 MB or more."""

    def peak(count):
        command = launch_command(
            f"videotestsrc num-buffers={count} pattern=black"
            f" ! video/x-raw,format=GRAY8,width=640,height=480 ! {element} backend=cpu ! jpegenc"
            " ! filesink location=/dev/null buffer-mode=full buffer-size=100000000"
        )
        environment = {"ASAN_OPTIONS": "detect_leaks=0:quarantine_size_mb=0"}
        return int(run([sys.executable, "-c", PEAK_KILOBYTES, *command], env=environment).stdout)

    assert peak(105) - peak(5) < 50_000
