"""The loops over one pipeline's frames, and over several pipelines' batches."""

import atexit
import ctypes
import time
import weakref
from collections.abc import Generator, Iterable

from ._frame import Frame
from ._gstreamer import gstreamer
from ._library import library
from ._loop import Loop
from ._pipeline import Pipeline, log

# Python sees Ctrl-C only between calls to C.
SLICE_MICROSECONDS = 50_000
LONGEST_TIMEOUT = 1e9


def frames(description: str, then: str | None = None, *, device: int = 0) -> Loop[Frame]:
    """Runs a pipeline, in gst-launch syntax but without a sink, and yields its frames.

    `then` is the rest of the pipeline. Each frame continues there, with its regions, when the loop
    asks for the next one. `device` is the GPU's number. An error raises PipelineError.
    """
    return Loop(_unpack(_run([description], [then], 0, device)))


def _unpack(loop: Generator[list[Frame], None, None]) -> Generator[Frame, None, None]:
    try:
        for (frame,) in loop:
            yield frame
    finally:
        loop.close()


def batches(
    descriptions: Iterable[str],
    timeout: float = 0.04,
    *,
    then: Iterable[str | None] | None = None,
    device: int = 0,
) -> Loop[list[Frame]]:
    """Runs several pipelines, and yields lists with at most one frame of each, in their order.

    Once a frame is ready, the other sources get `timeout` seconds, or until a live source has its
    next frame. One that misses the batch is not waited for again until it has delivered. `then` has
    an entry for each description.
    """
    if isinstance(descriptions, str) or isinstance(then, str):
        raise TypeError("batches takes a list of descriptions, and a list for `then`")
    heads = list(descriptions)
    tails: list[str | None] = [None] * len(heads) if then is None else list(then)
    if len(tails) != len(heads):
        raise ValueError(f"`then` has {len(tails)} entries for {len(heads)} descriptions")
    if not timeout >= 0:
        raise ValueError(f"The timeout must be 0 or more seconds, not {timeout}")
    return Loop(_run(heads, tails, round(min(timeout, LONGEST_TIMEOUT) * 1e6), device))


def _run(
    heads: list[str], tails: list[str | None], timeout: int, device: int
) -> Generator[list[Frame], None, None]:
    gstreamer()
    c = library()
    c.refuse_fork()
    taps = c.taps_new(len(heads))
    try:
        pipelines = [Pipeline(head, tails[i], taps, i, device) for i, head in enumerate(heads)]
    finally:
        c.taps_unref(taps)  # Each pipeline has a reference.
    running, unjoined = set(pipelines), list(pipelines)
    taken = (ctypes.c_size_t * len(heads))()

    def close(raises: bool = True) -> None:
        atexit.unregister(close)
        if c.is_forked:
            return
        unfinished = list(running)
        running.clear()
        for pipeline in unfinished:
            pipeline.stop()
        now = time.monotonic()
        while unjoined:
            unjoined.pop().join(now)
        # An error of a frame that the loop never asked for matters only if it has spoilt a file.
        for pipeline in unfinished:
            if pipeline.error and pipeline.has_output:
                if raises:
                    raise pipeline.error
                log.error("%s", pipeline.error)

    # A loop that is still open at exit finishes its files too.
    atexit.register(close, raises=False)
    try:
        for pipeline in pipelines:
            pipeline.start()
        while running:
            c.refuse_fork()
            count = c.taps_take(taps, timeout, SLICE_MICROSECONDS, taken)
            batch = []
            for frame in [Frame(address, device) for address in taken[:count]]:
                pipeline = pipelines[frame.source]
                if frame._tapped.buffer:
                    frame._pipeline = weakref.ref(pipeline.element)
                    pipeline.has_output |= pipeline.has_branch
                    batch.append(frame)
                    continue
                running.discard(pipeline)
                if pipeline.error:
                    raise pipeline.error
            if batch:
                yield batch.copy()
            for frame in batch:
                if tails[frame.source] is not None:
                    pipelines[frame.source].has_output = True
                    frame._continue(taps)
    except (Exception, KeyboardInterrupt):
        close(raises=False)
        raise
    finally:
        close()
