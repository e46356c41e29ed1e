"""One description's pipeline, and the thread that starts it, watches its bus and stops it.

A change of state can take as long as a camera likes, so the loop's thread never makes one.
"""

import logging
import threading
import time
from typing import Any

from ._errors import PipelineError
from ._gstreamer import address, each, gstreamer, parse, primary_context
from ._library import library

TAP, ENTRY = "cudavision-tap", "cudavision-entry"
QUEUE = "queue silent=true max-size-buffers=2 max-size-bytes=0 max-size-time=0"
# The caps keep a hardware decoder's frames where they are.
WITHOUT_THEN = (
    f'capsfilter name={TAP} caps="video/x-raw(memory:CUDAMemory); video/x-raw"'
    " ! fakesink sync=false async=false enable-last-sample=false"
)
WITH_THEN = f"{QUEUE} name={ENTRY} ! identity name={TAP} ! {QUEUE}"

# How long the pipeline gets to finish its files. After an error it may be unable to.
FINISH_SECONDS, FINISH_SECONDS_AFTER_ERROR = 2, 1
# A source that is stuck in a read cannot be stopped.
STOP_SECONDS = 3
PREROLL_SECONDS = 5

log = logging.getLogger("cudavision")


class Pipeline:
    def __init__(
        self, description: str, then: str | None, taps: int, source: int, device: int
    ) -> None:
        rest = WITHOUT_THEN if then is None else f"{WITH_THEN} ! {then}"
        self.element = parse(f"{description} ! {rest}", source)
        for element in each(self.element.iterate_elements()):
            if (pad := element.get_static_pad("src")) and not pad.is_linked():
                message = (
                    f"Nothing follows {element.get_name()}: `then` and each branch need a sink"
                )
                raise PipelineError(message, source)
        self.error: PipelineError | None = None
        self.has_branch = len(list(each(self.element.iterate_sinks()))) > 1
        self.has_output = False
        """Whether `then` or a branch has got a frame."""
        self._taps, self._source = taps, source
        self._has_ended = False
        self._finished = threading.Event()
        self._thread = threading.Thread(target=self._run, name=f"cudavision-{source}", daemon=True)

        if context := primary_context(device):
            library().set_context(address(self.element), context)
        pad = self.element.get_by_name(TAP).get_static_pad("src")
        self._entry = self.element.get_by_name(TAP if then is None else ENTRY).get_static_pad(
            "sink"
        )
        library().taps_attach(taps, source, address(self._entry), address(pad), then is not None)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Returns at once. Frames that the loop has not passed on are dropped."""
        Gst = gstreamer()
        library().taps_shut(self._taps, self._source)
        message = Gst.Message.new_application(None, Gst.Structure.new_empty(TAP))
        self.element.get_bus().post(message)

    def join(self, stopped_at: float) -> None:
        # The garbage collector may close a loop in any thread.
        if self._thread.is_alive() and self._thread is not threading.current_thread():
            if self.has_output:
                self._finished.wait()
                stopped_at = time.monotonic()
            seconds = FINISH_SECONDS if self._has_ended else STOP_SECONDS
            self._thread.join(stopped_at + seconds - time.monotonic())

    def _run(self) -> None:
        Gst = gstreamer()
        try:
            refused = self.element.set_state(Gst.State.PLAYING) == Gst.StateChangeReturn.FAILURE
            self._has_ended = self._watch(0 if refused else None)
            if refused and not self.error:
                self.error = PipelineError("The pipeline could not start", self._source)
            library().taps_shut(self._taps, self._source)
            if self.has_output and not self._has_ended:
                self._finish()
        finally:
            self._finished.set()
            # The loop goes on while a source takes its time to stop.
            library().taps_end(self._taps, self._source)
            self.element.set_state(Gst.State.NULL)

    def _watch(self, seconds: int | None) -> bool:
        """Returns whether the stream ended. With no limit, an error or `stop` ends the wait."""
        Gst = gstreamer()
        Type, bus = Gst.MessageType, self.element.get_bus()
        wanted = Type.EOS | Type.ERROR | Type.WARNING | Type.APPLICATION | Type.LATENCY
        deadline: int = time.monotonic_ns() + (seconds or 0) * Gst.SECOND

        def patience() -> int:
            forever: int = Gst.CLOCK_TIME_NONE
            return forever if seconds is None else max(deadline - time.monotonic_ns(), 0)

        while message := bus.timed_pop_filtered(patience(), wanted):
            if message.type == Type.EOS:
                return True
            if message.type == Type.ERROR:
                error, debug = message.parse_error()
                text = _describe(message, error, debug)
                self.error = self.error or PipelineError(text, self._source, debug)
                if seconds is None:
                    break
                soon = time.monotonic_ns() + FINISH_SECONDS_AFTER_ERROR * Gst.SECOND
                deadline = min(deadline, soon)
            elif message.type == Type.WARNING:
                log.warning("%s", _describe(message, *message.parse_warning()))
            elif seconds is None and message.type == Type.LATENCY:
                self.element.recalculate_latency()
            elif seconds is None and message.has_name(TAP):
                break
        if not message and seconds is None:
            text = "The pipeline's bus does not work: the process may have too many open files"
            self.error = PipelineError(text, self._source)
        return False

    def _finish(self) -> None:
        """Ends the stream early, so that a muxer completes its file."""
        # A stalled camera would not pass the event on. Other branches get theirs from the sources.
        # Sending waits for the streaming thread, which may be stuck.
        library().send_end(address(self._entry))
        # A source that waits for PLAYING would block the sender, whose lock that change needs.
        self.element.get_state(PREROLL_SECONDS * gstreamer().SECOND)
        library().send_end(address(self.element))
        seconds = FINISH_SECONDS_AFTER_ERROR if self.error else FINISH_SECONDS
        if not self._watch(seconds) and not self.error:
            self.error = PipelineError(f"The output did not end in {seconds} seconds", self._source)


def _describe(message: Any, error: Any, debug: str | None) -> str:
    """The first line of the details is a place in the source, and the rest often has the cause."""
    name = message.src.get_name() if message.src else "pipeline"
    details = " ".join((debug or "").splitlines()[1:])
    return f"{name}: {error.message}" + (f" ({details})" if details else "")
