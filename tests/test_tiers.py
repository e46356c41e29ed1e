"""The linter's check of the includes finds each kind of mistake."""

import sys

import pytest

from support import ROOT, run

CASES = {
    "kernels/core/a.h includes kernels/fft/b.h": {"kernels/core/a.h": "fft/b.h"},
    "kernels/fft/a.h includes gst/common/text/b.h": {"kernels/fft/a.h": "common/text/b.h"},
    "device/a.c includes gst/common/base/b.h": {"gst/common/device/a.c": "common/base/b.h"},
    "base/a.c includes gst/analysis/b.h": {"gst/common/base/a.c": "../../analysis/b.h"},
    "filters/a.c includes gst/analysis/b.h": {"gst/filters/a.c": "analysis/b.h"},
    "circle: kernels/": {"kernels/fft/a.c": "copy/b.h", "kernels/copy/a.cu": "fft/b.h"},
    "no tier": {"gst/common/new/a.c": "fft/b.h"},
    "": {"gst/filters/a.c": "common/base/b.h", "kernels/fft/a.c": "copy/b.h"},
}
HEADERS = "kernels/fft/b kernels/copy/b gst/common/text/b gst/common/base/b gst/analysis/b"


@pytest.mark.parametrize("message", CASES)
def test_includes(message, tmp_path):
    files = {f"{name}.h": "" for name in HEADERS.split()}
    files |= {name: f'#include "{header}"\n' for name, header in CASES[message].items()}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    command = [sys.executable, ROOT / "tools/tiers.py", tmp_path]
    done = run(command, ok=not message, env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert message in done.stderr
