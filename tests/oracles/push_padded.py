"""Pushes the rows of a .npy file with a GstVideoMeta, as a camera does, and saves the output.

push_padded.py CAPS ELEMENT META_FORMAT INPUT OUTPUT
"""

import sys
from pathlib import Path

import gi
import numpy as np

gi.require_version("Gst", "1.0")
gi.require_version("GstVideo", "1.0")
from gi.repository import Gst, GstVideo  # noqa: E402

OFFSET, PADDING = 6, 22


def main(caps, element, meta_format, source, target):
    Gst.init(None)
    samples = np.load(source)
    height, width = samples.shape
    rows = np.pad(samples.view("u1"), ((0, 0), (0, PADDING)), constant_values=255)
    buffer = Gst.Buffer.new_wrapped(bytes(OFFSET) + rows.tobytes())
    format = getattr(GstVideo.VideoFormat, meta_format)
    layout = [OFFSET, 0, 0, 0], [rows.shape[1], 0, 0, 0]
    GstVideo.buffer_add_video_meta_full(buffer, 0, format, width, height, 1, *layout)

    pipeline = Gst.parse_launch(f"appsrc name=in caps={caps} ! {element} ! appsink name=out")
    pipeline.set_state(Gst.State.PLAYING)
    pipeline.get_by_name("in").emit("push-buffer", buffer)
    sample = pipeline.get_by_name("out").emit("try-pull-sample", 60 * Gst.SECOND)
    output = sample.get_buffer()
    Path(target).write_bytes(output.extract_dup(0, output.get_size()))
    pipeline.set_state(Gst.State.NULL)


if __name__ == "__main__":
    main(*sys.argv[1:])
