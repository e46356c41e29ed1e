"""Runs a pipeline that ends in an appsink named "out", and writes one array of the element named
"it" to a file, frame after frame.

    read_array.py PIPELINE FIELD FILE
"""

import sys
from ctypes import byref, c_size_t, c_uint64, create_string_buffer

from tensors import PARSE_FATAL_ERRORS, STATE_NULL, STATE_PLAYING, Pointer, create, gst

PATIENCE = c_uint64(60 * 10**9)

gst.gst_buffer_get_size.restype = c_size_t
for name in (
    "g_value_get_boxed",
    "gst_buffer_get_custom_meta",
    "gst_custom_meta_get_structure",
    "gst_structure_get_value",
):
    getattr(gst, name).restype = Pointer


def boxed(structure, field):
    value = gst.gst_structure_get_value(structure, field.encode())
    assert value, f"There is no field {field}"
    return gst.g_value_get_boxed(value)


def pull(sink):
    sample = Pointer()
    gst.g_signal_emit_by_name(sink, b"try-pull-sample", PATIENCE, byref(sample))
    return sample


gst.gst_init(None, None)
pipeline = create(gst.gst_parse_launch_full, sys.argv[1].encode(), None, PARSE_FATAL_ERRORS)
sink = gst.gst_bin_get_by_name(pipeline, b"out")
gst.gst_element_set_state(pipeline, STATE_PLAYING)
with open(sys.argv[3], "wb") as file:
    while sample := pull(sink):
        buffer = gst.gst_sample_get_buffer(sample)
        meta = gst.gst_buffer_get_custom_meta(buffer, b"GstCudaVisionMeta")
        array = boxed(boxed(gst.gst_custom_meta_get_structure(meta), "it"), sys.argv[2])
        data = create_string_buffer(gst.gst_buffer_get_size(array))
        gst.gst_buffer_extract(array, c_size_t(0), data, c_size_t(len(data)))
        file.write(data.raw)
        gst.gst_mini_object_unref(sample)
gst.gst_element_set_state(pipeline, STATE_NULL)
