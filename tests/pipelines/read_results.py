"""An application in plain PyGObject: runs a pipeline that ends in an appsink named "out", and
pickles the results that it finds in the messages and in the metas.

    read_results.py PIPELINE FILE
"""

import locale
import pickle
import sys

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402


def to_python(structure):
    fields = {}
    for index in range(structure.n_fields()):
        name = structure.nth_field_name(index)
        kind = structure.get_field_type(name).name
        if kind == "GstValueArray":
            array = structure.get_array(name)[1]
            fields[name] = [array.get_nth(i) for i in range(array.n_values)]
        elif kind == "GstBuffer":
            buffer = structure.get_value(name)
            fields[name] = buffer.extract_dup(0, buffer.get_size())
        elif kind == "GstStructure":
            fields[name] = to_python(structure.get_value(name))
        else:
            fields[name] = structure.get_value(name)
    return fields


locale.setlocale(locale.LC_ALL, "")
Gst.init(None)
pipeline = Gst.parse_launch(sys.argv[1])
sink, bus = pipeline.get_by_name("out"), pipeline.get_bus()
pipeline.set_state(Gst.State.PLAYING)

metas, messages = [], []
while sample := sink.emit("try-pull-sample", 60 * Gst.SECOND):
    buffer = sample.get_buffer()
    metas.append(to_python(buffer.get_custom_meta("GstCudaVisionMeta").get_structure()))
while message := bus.pop_filtered(Gst.MessageType.ELEMENT | Gst.MessageType.ERROR):
    assert message.type != Gst.MessageType.ERROR, message.parse_error()
    messages.append((message.get_structure().get_name(), to_python(message.get_structure())))
pipeline.set_state(Gst.State.NULL)

with open(sys.argv[2], "wb") as file:
    pickle.dump((locale.localeconv()["decimal_point"], messages, metas), file)
