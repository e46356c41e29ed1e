"""cudavision quality gives FFmpeg's figures with either kind of decoder."""

import json
import math
import sys

import pytest
from encoding import has_element

import support
from command import result_of
from support import CLIP
from tracing import frames_moved

# For each original, its encodes with the y and the average of FFmpeg 5.1's psnr filter.
LOSSY = {"clip-reencoded.mp4": (24.373613, 25.969020), "clip.mp4": (math.inf, math.inf)}
DEEP = {
    "lossless-yuv444p.mp4": (12.174121, 10.373376),
    "lossless-yuv420p12le.mp4": (24.221686, 21.538082),
}
CASES = {"clip.mp4": LOSSY, "lossless-yuv444p10le.mp4": DEEP}


def assert_figures(result, wanted):
    assert len(result["encodes"]) == len(wanted)
    for score, figures in zip(result["encodes"], wanted.values()):
        found = [score[f"{name}-psnr-overall"] or math.inf for name in ("y", "combined")]
        assert found == pytest.approx(figures, abs=1e-5), score
        assert not score["missing"] and not score["extra"], score


@pytest.mark.parametrize("original", CASES)
def test_quality_keeps_the_decoders_frames_on_the_gpu(decoder, trace, original):
    files = [CLIP.with_name(name) for name in (original, *CASES[original])]
    # The tracer writes its last records in an exit handler, which the command itself leaves out.
    program = "from cudavision._tools import run_tool; run_tool()"
    command = [sys.executable, "-c", program, "quality", "--json", "--backend=cuda", *files]
    ranks = {"GST_PLUGIN_FEATURE_RANK": "nvh264dec:MAX,nvh265dec:MAX"}
    events = trace([*command, "--timeout=30"], {**support.python_environment(), **ranks})
    assert_figures(json.loads(trace.done.stdout), CASES[original])
    if original == CLIP.name:
        large = [event for event in events if event[1] >= support.CLIP_PIXELS // 4]
        assert frames_moved(events, support.CLIP_PIXELS) == (0, 0), large[:40]


if has_element("avdec_h265"):

    @pytest.mark.parametrize("original", CASES)
    def test_quality_with_software_decoders(original, backend):
        arguments = f"--backend={backend}", original, *CASES[original]
        ranks = {"GST_PLUGIN_FEATURE_RANK": "avdec_h264:MAX,avdec_h265:MAX"}
        result = result_of("quality", *arguments, cwd=CLIP.parent, env=ranks)
        assert_figures(result, CASES[original])
