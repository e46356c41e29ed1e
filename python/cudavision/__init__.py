"""Frames, results and tensors from GStreamer pipelines, without a copy from the GPU.

for frame in cudavision.frames("uridecodebin uri=... ! cudatensor name=net"):
    tensor = torch.from_dlpack(frame.array("net"))
"""

from ._array import Array
from ._errors import PipelineError
from ._frame import Frame, Region
from ._loop import Loop
from ._loops import batches, frames

__all__ = ["Array", "Frame", "Loop", "PipelineError", "Region", "batches", "frames"]
