"""The C library, as gst/api/cudavision.h and gst/api/package.h declare it."""

import atexit
import ctypes
import functools
import os
from collections.abc import Callable
from ctypes import POINTER, c_char_p, c_double, c_int, c_int64, c_uint64, c_void_p, py_object
from typing import Any

NAME = "libgstcudavision-1.0.so.0"


class GError(ctypes.Structure):
    _fields_ = [("domain", c_int), ("code", c_int), ("message", c_char_p)]


class Tapped(ctypes.Structure):
    """The start of GstCudaVisionTapped."""

    _fields_ = [
        ("buffer", c_void_p),
        ("timestamp", c_uint64),
        ("source", c_int),
        ("width", c_int),
        ("height", c_int),
        ("format", c_char_p),
    ]


class View(ctypes.Structure):
    """GstCudaVisionArray."""

    _fields_ = [
        ("device", c_int),
        ("n_dims", c_int),
        ("context", c_void_p),
        ("data", c_void_p),
        ("type", c_char_p),
        ("entry_size", c_uint64),
        ("shape", c_int64 * 4),
        ("strides", c_int64 * 4),
    ]


class Library:
    def __init__(self) -> None:
        # The functions of the first may wait, and let other threads run. The second keeps the GIL.
        waiting, holding = ctypes.CDLL(NAME), ctypes.PyDLL(NAME)
        pointer, error = c_void_p, POINTER(POINTER(GError))

        def declare(name: str, result: Any, *parameters: Any, dll: ctypes.CDLL = waiting) -> Any:
            function = dll[name if name.startswith(("g_", "gst_")) else f"gst_cuda_vision_{name}"]
            function.restype, function.argtypes = result, parameters
            return function

        self.error_free = declare("g_error_free", None, pointer)
        self.set_context = declare("gst_element_set_context", None, pointer, pointer)
        self.context_new = declare("context_new", pointer, pointer, c_int, error)
        self.array_acquire = declare("array_acquire", pointer, pointer, c_char_p, c_char_p, error)
        self.array_release = declare("array_release", None, pointer)

        self.taps_new = declare("taps_new", pointer, c_int)
        self.taps_unref = declare("taps_unref", None, pointer)
        self.taps_attach = declare("taps_attach", None, pointer, c_int, pointer, pointer, c_int)
        self.taps_take = declare("taps_take", c_int, pointer, c_int64, c_int64, pointer)
        self.taps_pass = declare("taps_pass", None, pointer, pointer)
        self.taps_shut = declare("taps_shut", None, pointer, c_int)
        self.taps_end = declare("taps_end", None, pointer, c_int)
        self.send_end = declare("send_end", None, pointer)
        self.tapped_unref = declare("tapped_unref", None, pointer)
        self.picture = declare("tapped_picture", pointer, pointer, c_int, error)
        self.export = declare("view_export", pointer, pointer, c_int, c_int, pointer, c_int, error)
        self.push_picture = declare("push_picture_file", c_int, pointer, c_char_p, c_int, error)
        self.save_picture = declare("save_picture_file", c_int, pointer, c_char_p, c_char_p, error)
        self.is_lent_to = declare("is_lent_to", c_int, pointer)

        self.owner = declare("python_owner", py_object, pointer, pointer, dll=holding)
        self.capsule = declare("python_capsule", py_object, pointer, c_int, dll=holding)
        self.results = declare("python_results", py_object, pointer, dll=holding)
        self.regions = declare("python_regions", py_object, pointer, dll=holding)
        self.add_region = declare(
            "python_add_region", None, pointer, *[c_int] * 4, c_char_p, c_double, c_int, dll=holding
        )
        self._stop_releasing = atexit.register(declare("stop_releasing", None))
        self.is_forked = False
        os.register_at_fork(after_in_child=self._disown)

    def _disown(self) -> None:
        """A child has none of the threads that GStreamer and the library count on."""
        self.is_forked = True
        atexit.unregister(self._stop_releasing)

    def refuse_fork(self) -> None:
        if self.is_forked:
            raise RuntimeError(
                "GStreamer does not work in a fork of a process that has run a loop. Use the start"
                ' method "spawn", as in DataLoader(..., multiprocessing_context="spawn")'
            )


@functools.cache
def library() -> Library:
    try:
        return Library()
    except (OSError, AttributeError) as error:
        raise ImportError(
            "cudavision needs the C library of gst-cudavision, of the same version. Install the"
            f" plugin, or add the library's folder to LD_LIBRARY_PATH ({error})"
        ) from None


def create(failure: Callable[[str], Exception], function: Any, *arguments: object) -> int:
    """Calls a function that returns a pointer or sets a GError."""
    error = POINTER(GError)()
    created: int | None = function(*arguments, error)
    if created:
        return created
    message = error.contents.message.decode(errors="replace")
    library().error_free(error)
    raise failure(message)


def c_string(text: str) -> bytes:
    if "\0" in text:
        raise ValueError(f"{text!r} contains a null character")
    return text.encode()
