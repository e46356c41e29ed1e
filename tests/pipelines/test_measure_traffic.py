"""What measuring and drawing ask of the CUDA driver."""

import cv2
from test_traffic import pattern

from measuring import texture
from tracing import count, frames_moved


def test_a_further_frame_costs_its_upload_and_no_download_or_allocation(trace, tmp_path):
    cv2.imwrite(str(tmp_path / "part.png"), texture(16, 16))
    elements = (
        "cudastats measure=basic+histogram+in-range+health overlay=true"
        " ! cudacorners subpixel=true overlay=true"
        f" ! cudamatch template-file={tmp_path}/part.png max-matches=5 overlay=true"
    )

    def costs(frames):
        events = trace(f"{pattern(frames, 'GRAY16_LE')} ! {elements} ! fakesink")
        uploads, downloads = frames_moved(events, 320 * 240)
        return uploads - frames, downloads, count(events, "allocate", "cuCtxSynchronize")

    assert costs(10) == costs(40)
