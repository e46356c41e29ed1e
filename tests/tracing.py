"""Records what a program asks of the CUDA driver, through NVIDIA's CUPTI."""

import pytest

import support
from support import BUILD, launch_command

TRACER = BUILD / "tests/trace/trace.so"


@pytest.fixture
def trace(gpu, tmp_path):
    if not TRACER.exists():
        pytest.skip("CUPTI was not found at build time")

    def run(command, env=None):
        environment = {
            "CUDA_INJECTION64_PATH": str(TRACER),
            "CUDAVISION_TRACE": str(tmp_path / "trace"),
            "GST_PLUGIN_FEATURE_RANK": "nvh264dec:MAX",
            **(env or {}),
        }
        run.done = support.run(
            launch_command(command) if isinstance(command, str) else command, env=environment
        )
        lines = map(str.split, (tmp_path / "trace").read_text().splitlines())
        return [(event, int(size)) for event, size, _ in sorted(lines, key=lambda x: int(x[2]))]

    return run


def frames_moved(events, pixels):
    """Uploads and downloads as large as a chroma plane. The bitstream and results are smaller."""
    large = [event for event, size in events if size >= pixels // 4]
    return large.count("upload"), large.count("download")


def count(events, *prefixes):
    return sum(event.startswith(prefixes) for event, _ in events)
