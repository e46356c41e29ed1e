"""Options, the GPU fixtures, and the closing count."""

import fcntl
import os
import re
from collections import Counter
from pathlib import Path

import pytest

import support
from tracing import trace  # noqa: F401


def pytest_addoption(parser):
    parser.addoption("--require-gpu", action="store_true", help="a skipped test is a failure")
    parser.addoption("--clips", type=Path, help="a folder of more H.264 and 10-bit HEVC clips")


def pytest_configure(config):
    config.addinivalue_line("markers", "gpu: runs on the GPU")
    # Fills the registry once. That loads every plugin on the system, and some of them leak.
    support.run(["gst-inspect-1.0", "cudavision"], env={"ASAN_OPTIONS": "detect_leaks=0"})


def pytest_report_header():
    return f"GStreamer {'.'.join(map(str, support.gstreamer_version()))}, {support.BUILD}"


def pytest_generate_tests(metafunc):
    folder = metafunc.config.getoption("--clips")
    for name, own, suits in (
        ("video", support.CLIP, support.is_h264),
        ("deep_video", support.CLIP.with_name("deep.mp4"), support.is_hevc),
    ):
        if name in metafunc.fixturenames:
            more = filter(suits, sorted(folder.iterdir())) if folder else []
            metafunc.parametrize(name, [own, *more], ids=lambda path: path.name)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "gpu" in item.fixturenames or re.search(r"[\[/-]cuda[\]/-]", item.name):
            item.add_marker("gpu")
    items.sort(key=runs_alone)


def runs_alone(item):
    return item.get_closest_marker("alone") is not None


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item):
    """Tests run in a process for each core, and share this lock unless they run alone."""
    with open(support.BUILD / "tests.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX if runs_alone(item) else fcntl.LOCK_SH)
        yield


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    if report.skipped and item.config.getoption("--require-gpu"):
        report.outcome = "failed"
        report.longrepr = f"--require-gpu: {report.longrepr[2]}"


def pytest_terminal_summary(terminalreporter):
    reasons = Counter(report.longrepr[2] for report in terminalreporter.stats.get("skipped", []))
    for reason, count in reasons.items():
        terminalreporter.write_line(f"{reason} ({count} tests)")


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and "PYTEST_XDIST_WORKER" not in os.environ:
        passed, failed, errors, skipped = (
            len(reporter.stats.get(key, [])) for key in ("passed", "failed", "error", "skipped")
        )
        print(f"{passed} passed, {failed + errors} failed, {skipped} skipped")


@pytest.fixture(scope="session")
def gpu():
    """Skips the test if the plugin finds no GPU. Any other failure is the test's to show."""
    probe = support.launch(
        "videotestsrc num-buffers=1 ! cudamedian backend=cuda ! fakesink", ok=None
    )
    for line in probe.stderr.splitlines():
        if "needs a usable GPU" in line:
            pytest.skip(line.split(": ", 3)[-1])


@pytest.fixture(scope="session")
def decoder(gpu):
    if support.run(["gst-inspect-1.0", "--exists", "nvh264dec"], ok=None).returncode:
        pytest.skip("there is no hardware decoder")


@pytest.fixture(params=["cpu", "cuda"])
def backend(request):
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return request.param
