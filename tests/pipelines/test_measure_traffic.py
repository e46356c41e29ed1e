"""What measuring and drawing ask of the CUDA driver."""

import cv2
import pytest
from test_traffic import pattern

import support
from measuring import texture
from support import debug_log, launch_command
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


@pytest.mark.parametrize("on_device", [False, True])
@pytest.mark.parametrize(
    "element",
    [
        "cudastats measure=basic+histogram+health regions=*",
        "cudacorners subpixel=true",
        "cudamatch template-file=part.png max-matches=5",
        "cudablobs",
        "cudamotion",
        "cudacompare reference-file=whole.png measure=error+ssim+ms-ssim slack=1",
    ],
)
def test_an_element_waits_once_for_a_frame(gpu, element, on_device, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cv2.imwrite("part.png", texture(16, 16))
    cv2.imwrite("whole.png", texture(240, 320))
    upload = "cudaupload ! 'video/x-raw(memory:CUDAMemory)' !" if on_device else ""

    def waits(frames):
        line = f"{pattern(frames, 'NV12')} ! {upload} {element} backend=cuda ! fakesink"
        done = support.run(launch_command(line), env={"GST_DEBUG": "cuda*:6"})
        return sum(text == "Waiting for the GPU" for _, text in debug_log(done))

    assert waits(25) - waits(5) == 20
