"""The manual: its pipelines run as printed, its links lead somewhere, and its messages are real."""

import re
import shutil
import sys

import cv2
import numpy as np
import pytest

from fringes import render
from manual import PAGES, table_rows
from support import CLIP, IN_BUNDLE, ROOT, launch, python_environment, read_results, run

# The shell and GStreamer's codecs are not ours to keep free of leaks.
QUIET = {"ASAN_OPTIONS": "detect_leaks=0"}
NEEDS_GPU = re.compile(r"nvh264dec|backend=cuda")
WITHOUT_GPU = {r"parsebin ! nvh264dec": "decodebin", r"backend=cuda": "backend=auto"}
# What takes the place of hardware, of a tensor library, and of the ends that a fragment leaves out.
STAND_INS = {
    r"^cuda(?!vision)": "... ! cuda",
    r'^cudavision filter \S+ "(.*)" \S+$': r"... ! \1 ! ...",
    r"^\.\.\. !": "gst-launch-1.0 videotestsrc num-buffers=5 !",
    r"! \.\.\.$": "! fakesink",
    r"^pipelines/tensors \w+ '(.*)'$": r"gst-launch-1.0 \1 ! fakesink",
    r"autovideosink": "fakesink num-buffers=5",
    r"nvh264enc.*": "'video/x-raw,format={NV12,Y444,RGBA}' ! fakesink",
    r"cudadownload ! '[^']*(GLMemory|NVMM).*": "fakesink",
    r"nvvideoconvert ! \S+ ! cudaupload": "identity",
}


def printed_pipelines():
    """What links elements in an indented block, an sh block, or a Python string named pipeline."""
    for page, text in PAGES.items():
        strings = re.findall(r'(?s)pipeline = "+(.*?)"', text)
        text = re.sub(r"(?ms)^ *```(?!sh)\w+$.*?^ *```$", "", text)
        text = re.sub(r"(?ms)^```sh$.*?^```$", lambda block: block[0].replace("\n", "\n    "), text)
        lines = re.findall(r"(?m)^ {4,}(.* ! .*)", re.sub(r" *\\\n *", " ", text))
        lines += [f"gst-launch-1.0 {' '.join(string.split())} ! ..." for string in strings]
        for number, line in enumerate(lines, 1):
            yield pytest.param(line, id=f"{page.removeprefix('docs/')}:{number}")


PIPELINES = list(printed_pipelines())


def substitute(command, replacements):
    for pattern, replacement in replacements.items():
        command = re.sub(pattern, replacement, command)
    return command


@pytest.fixture(scope="module")
def jpeg_clip(tmp_path_factory):
    """Not every GStreamer has a software decoder for H.264."""
    folder = tmp_path_factory.mktemp("clip")
    launch(
        "videotestsrc num-buffers=5 ! video/x-raw,format=I420 ! jpegenc ! qtmux"
        " ! filesink location=clip.mp4",
        cwd=folder,
        env=QUIET,
    )
    return folder / "clip.mp4"


def put_inputs(folder, clip):
    """Every file that the manual's pipelines read."""
    for name in "cam", "line", "original", "encoded":
        shutil.copy(clip, folder / f"{name}.mp4")
    for name, side in ("page", 96), ("part", 24):
        picture = np.random.default_rng(side).integers(0, 256, (side, side), np.uint8)
        cv2.imwrite(str(folder / f"{name}.png"), picture)
    for name in "frame0000", "frame0001":
        cv2.imwrite(str(folder / f"{name}.tif"), render(np.zeros((48, 64)), full=65535))


def run_as_printed(command, folder, clip):
    """Through a shell, so that a missing quote shows."""
    put_inputs(folder, clip)
    command = substitute(command, STAND_INS)
    assert "://" not in command, "A pipeline that uses the network needs a stand-in."
    done = run(["bash", "-c", command], cwd=folder, env=QUIET)
    output = done.stdout + done.stderr
    assert "Got EOS" in output, output
    assert not re.search(r"WARNING(?!.*Running on the CPU)", output), output
    for name in re.findall(r"location=(\S+)", command):
        assert (folder / (name % 0 if "%" in name else name)).stat().st_size


@pytest.mark.parametrize("command", [p for p in PIPELINES if NEEDS_GPU.search(p.values[0])])
def test_a_printed_pipeline_runs_on_the_gpu(decoder, command, tmp_path):
    run_as_printed(command, tmp_path, CLIP)


def test_the_pipelines_are_found():
    pages = {pipeline.id.split(":")[0] for pipeline in PIPELINES}
    elements = {
        page.removeprefix("docs/") for page in PAGES if re.match("docs/(cuda|fringe)", page)
    }
    assert {"README.md", "embedding.md", "memory.md", *elements} <= pages


@pytest.mark.parametrize("page", PAGES)
def test_links_and_scripts_exist(page):
    assert page == "README.md" or f"]({page})" in PAGES["README.md"]
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        path = (ROOT / page).parent / target if target else ROOT / page
        assert path.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text(encoding="utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
    for script in re.findall(r"(?<![\w/])(?:pipelines|tools)/[\w.-]*\w", PAGES[page]):
        assert (ROOT / script).exists()


# A bundle has few plugins, and no sources.
if not IN_BUNDLE:

    @pytest.mark.parametrize("command", PIPELINES)
    def test_a_printed_pipeline_runs(command, tmp_path, jpeg_clip):
        exists = ["gst-inspect-1.0", "--exists", "openh264enc"]
        if "openh264enc" in command and run(exists, ok=None, env=QUIET).returncode:
            pytest.skip("this GStreamer has no H.264 encoder")
        if "avdec_" in command and not shutil.which("gst-launch-1.0").startswith(
            ("/usr/", "/bin/")
        ):
            pytest.skip("only the system's GStreamer has FFmpeg's decoders")
        run_as_printed(substitute(command, WITHOUT_GPU), tmp_path, jpeg_clip)

    def test_the_printed_queue_lets_every_encoded_frame_be_compared(tmp_path, jpeg_clip):
        (command,) = (p.values[0] for p in PIPELINES if re.search("tee.*vp9enc", p.values[0]))
        run_as_printed(command, tmp_path, jpeg_clip)
        results = read_results(tmp_path / "scores.jsonl")
        assert [result["frame"] for result in results] == list(range(40))
        assert results[-1]["unpaired-references"] == 0

    def test_opencv_reads_the_printed_pipeline(tmp_path, jpeg_clip):
        (program,) = re.findall(r"(?s)```python\n(import cv2\n.*?)```", PAGES["docs/embedding.md"])
        pipeline = re.search(r'(?s)"""(.*)"""', program)[1]
        put_inputs(tmp_path, jpeg_clip)
        launch(f"{pipeline} ! filesink location=frames", cwd=tmp_path, env=QUIET)
        want = np.fromfile(tmp_path / "frames", "u1").reshape(5, 240, 320, 3)
        done = run([sys.executable, "-c", program], cwd=tmp_path, env=python_environment())
        assert done.stdout.splitlines() == [f"{frame.shape} {frame.mean()}" for frame in want]

    def test_the_troubleshooting_page_quotes_real_messages():
        sources = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("gst/**/*.c"))
        sources = re.sub(r'"\s+"', "", sources).replace('" G_GSIZE_FORMAT "', "u")
        messages = [row[0] for row in table_rows(PAGES["docs/troubleshooting.md"], "Message")]
        patterns = (".*".join(map(re.escape, text.strip("`").split("…"))) for text in messages)
        assert messages and not [text for text in patterns if not re.search(text, sources)]
