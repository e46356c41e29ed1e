"""Takes a pipeline's frames as CuPy or PyTorch tensors, where they are on the GPU.

    for frame in tensors.frames("... ! cudanv12convert ! video/x-raw,format=RGB"):
        tensor = torch.as_tensor(frame, device="cuda")  # Or cupy.asarray(frame).

It needs only ctypes. As a program it prints the mean of each frame.
"""

import argparse
import ctypes
import importlib
import sys
import weakref
from collections.abc import Iterator
from contextlib import ExitStack
from ctypes import POINTER, byref, c_char_p, c_int, c_uint64, c_void_p
from typing import Any

STATE_NULL, STATE_PLAYING = 1, 4
MESSAGE_ERROR = 2
PARSE_FATAL_ERRORS = 1
POLL_NANOSECONDS = 100_000_000
CHANNELS = {"RGB": 3, "BGR": 3, "RGBA": 4, "BGRA": 4, "RGBx": 4, "BGRx": 4}


class GError(ctypes.Structure):
    _fields_ = [("domain", c_int), ("code", c_int), ("message", c_char_p)]


class Place(ctypes.Structure):
    """GstCudaVisionFrame."""

    _fields_ = [
        ("device", c_int),
        ("n_planes", c_int),
        ("context", c_void_p),
        ("data", c_void_p),
        ("size", c_uint64),
        ("offset", c_uint64 * 4),
        ("pitch", c_int * 4),
    ]


class Pointer(c_void_p):
    """ctypes would turn a returned c_void_p into an int, and pass only 32 bits of that on."""


# GStreamer's and GLib's functions are found through it too.
gst = ctypes.CDLL("libgstcudavision-1.0.so.0")
gst.gst_cuda_vision_frame_acquire.restype = POINTER(Place)
gst.gst_structure_get_string.restype = c_char_p
for name in (
    "gst_bin_get_by_name",
    "gst_bus_pop_filtered",
    "gst_caps_get_structure",
    "gst_cuda_vision_context_new",
    "gst_element_get_bus",
    "gst_parse_launch_full",
    "gst_sample_get_buffer",
    "gst_sample_get_caps",
):
    getattr(gst, name).restype = Pointer


class PipelineError(Exception):
    pass


def take_message(error: Any) -> str:
    message: str = error.contents.message.decode(errors="replace")
    gst.g_error_free(error)
    return message


def create(function: Any, *arguments: Any) -> Pointer:
    """Calls a function whose last parameter is a GError."""
    error = POINTER(GError)()
    created: Pointer = function(*arguments, byref(error))
    if error:
        raise PipelineError(take_message(error))
    return created


def release(place: Any) -> None:
    """Kernels that read the frame may still be queued, on any stream, when its last tensor dies."""
    driver = ctypes.CDLL("libcuda.so.1")
    status = driver.cuCtxPushCurrent_v2(c_void_p(place.contents.context))
    if not status:
        status = driver.cuCtxSynchronize()
        status = driver.cuCtxPopCurrent_v2(byref(c_void_p())) or status
    gst.gst_cuda_vision_frame_release(place)
    if status:
        raise PipelineError(f"Waiting for the GPU failed with CUDA error {status}")


def layout(caps: Pointer, place: Place) -> dict[str, Any]:
    fields, width, height = gst.gst_caps_get_structure(caps, 0), c_int(), c_int()
    gst.gst_structure_get_int(fields, b"width", byref(width))
    gst.gst_structure_get_int(fields, b"height", byref(height))
    format = gst.gst_structure_get_string(fields, b"format").decode()
    size, pitch = (height.value, width.value), place.pitch[0]

    if channels := CHANNELS.get(format):
        return {"typestr": "|u1", "shape": (*size, channels), "strides": (pitch, channels, 1)}
    if format == "RGBP":
        plane = place.offset[1] - place.offset[0]
        return {"typestr": "|u1", "shape": (3, *size), "strides": (plane, pitch, 1)}
    if format == "GRAY8":
        return {"typestr": "|u1", "shape": size, "strides": (pitch, 1)}
    if format == "GRAY16_LE":
        return {"typestr": "<u2", "shape": size, "strides": (pitch, 2)}
    raise PipelineError(f"{format} is not one array: end with cudanv12convert and RGB or gray caps")


class Frame:
    """A finished picture on the GPU, for reading. Every tensor made from it keeps it alive."""

    def __init__(self, sample: Pointer) -> None:
        caps = gst.gst_sample_get_caps(sample)
        place = gst.gst_cuda_vision_frame_acquire(gst.gst_sample_get_buffer(sample), caps)
        if not place:
            raise PipelineError("The frame is not on a GPU: end the pipeline with a GPU element")
        weakref.finalize(self, release, place)
        self.__cuda_array_interface__ = {
            "version": 3,
            # PyTorch refuses an array that is marked read-only.
            "data": (place.contents.data + place.contents.offset[0], False),
            **layout(caps, place.contents),
        }


def check(bus: Pointer) -> None:
    if message := gst.gst_bus_pop_filtered(bus, MESSAGE_ERROR):
        error = POINTER(GError)()
        gst.gst_message_parse_error(message, byref(error), None)
        gst.gst_mini_object_unref(message)
        raise PipelineError(take_message(error))


def frames(description: str, device: int = 0) -> Iterator[Frame]:
    """Runs a pipeline, in gst-launch syntax but without a sink, on GPU number `device`."""
    gst.gst_init(None, None)
    description += " ! appsink name=tensors sync=false max-buffers=2 enable-last-sample=false"
    with ExitStack() as stack:
        text = description.encode(errors="surrogateescape")
        pipeline = create(gst.gst_parse_launch_full, text, None, PARSE_FATAL_ERRORS)
        sink, bus = gst.gst_bin_get_by_name(pipeline, b"tensors"), gst.gst_element_get_bus(pipeline)
        for owned in pipeline, sink, bus:
            stack.callback(gst.gst_object_unref, owned)

        # A pointer is good only in its own context, and both libraries use the primary one.
        context = create(gst.gst_cuda_vision_context_new, None, device)
        gst.gst_element_set_context(pipeline, context)
        gst.gst_mini_object_unref(context)

        stack.callback(gst.gst_element_set_state, pipeline, STATE_NULL)
        gst.gst_element_set_state(pipeline, STATE_PLAYING)
        ended = c_int()
        while not ended:
            sample = Pointer()
            wait = c_uint64(POLL_NANOSECONDS)
            gst.g_signal_emit_by_name(sink, b"try-pull-sample", wait, byref(sample))
            if sample:
                try:
                    frame = Frame(sample)
                finally:
                    gst.gst_mini_object_unref(sample)
                yield frame
            else:
                gst.g_object_get(sink, b"eos", byref(ended), None)
            check(bus)


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("pipelines/tensors", description="Prints each frame's mean.")
    parser.add_argument("library", choices=["cupy", "torch"])
    parser.add_argument("pipeline", help="in gst-launch syntax, without a sink")
    options = parser.parse_args(arguments)
    try:
        library = importlib.import_module(options.library)
        for index, frame in enumerate(frames(options.pipeline)):
            if options.library == "cupy":
                tensor = library.asarray(frame)
            else:
                tensor = library.as_tensor(frame, device="cuda")
            mean = float(tensor.mean(dtype=library.float64))
            print(f"frame {index}: shape {tuple(tensor.shape)}, mean {mean:.4f}")
    except (PipelineError, ModuleNotFoundError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(sys.argv[1:])
