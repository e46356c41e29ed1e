"""GStreamer through PyGObject, which is loaded on first use."""

import atexit
import ctypes
import functools
import importlib
import threading
from collections.abc import Iterator
from typing import Any

from ._errors import PipelineError
from ._library import create, library

# PyGObject 3.42 has no lock of its own around its imports and its classes.
_loading = threading.Lock()


def _make_classes(module: Any, names: list[str]) -> None:
    """Otherwise each is made on first use. Two threads can then each get their own, and the methods
    of one refuse the objects of the other."""
    for name in names:
        if name[0].isupper() and not name.isupper():
            getattr(module, name)


@functools.cache
def gstreamer() -> Any:
    """The module Gst, initialised."""
    with _loading:
        try:
            import gi  # type: ignore[import-not-found]

            gi.require_version("Gst", "1.0")
            from gi.repository import GObject, Gst  # type: ignore[import-not-found]
        except (ImportError, ValueError) as error:
            raise ImportError(
                "cudavision needs PyGObject and GStreamer's typelib, which Debian and Ubuntu have"
                f" as python3-gi and gir1.2-gstreamer-1.0 ({error})"
            ) from None
        Gst.init([])
        _make_classes(Gst, dir(Gst))
        _make_classes(GObject, ["ObjectClass", "ValueArray"])
    atexit.register(_keep_idle_threads)
    return Gst


def _keep_idle_threads() -> None:
    """A streaming thread ends about half a second after its pipeline. If it has decoded, NVIDIA's
    EGL driver then cleans up for it, and crashes if the process is already exiting."""
    pools = importlib.import_module("gi.repository.GLib").ThreadPool
    pools.set_max_idle_time(0)
    pools.set_max_unused_threads(-1)


@functools.cache
def typelib(name: str) -> Any:
    """A module such as GstVideo."""
    gstreamer()
    with _loading:
        try:
            importlib.import_module("gi").require_version(name, "1.0")
        except ValueError as error:
            cause = f"{error}. Debian and Ubuntu have gir1.2-gst-plugins-base-1.0."
            raise ImportError(cause) from None
        module = importlib.import_module(f"gi.repository.{name}")
        _make_classes(module, dir(module))
    return module


def parse(description: str, source: int) -> Any:
    Gst = gstreamer()
    from gi.repository import GLib

    try:
        return Gst.parse_launch_full(description, None, Gst.ParseFlags.FATAL_ERRORS)
    except GLib.Error as error:
        raise PipelineError(error.message, source) from None


def each(iterator: Any) -> Iterator[Any]:
    """A Gst.Iterator is iterable only with gst-python."""
    while (step := iterator.next())[0] == gstreamer().IteratorResult.OK:
        yield step[1]


_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def address(gobject: Any) -> int:
    return int(_capsule_pointer(gobject.__gpointer__, None))


@functools.cache
def primary_context(device: int) -> int | None:
    """The GstContext for the CUDA context that PyTorch and CuPy use."""
    try:
        return create(PipelineError, library().context_new, None, device)
    except PipelineError:
        if device:
            raise
        # Without a GPU each element says so itself, or runs on the CPU.
        return None
