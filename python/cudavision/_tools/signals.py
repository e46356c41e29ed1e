"""Ends a tool at a signal, and leaves no unfinished work behind.

The handler cleans up itself. An exception would not do: PyGObject drops one that comes while it
loads a type, and exits without unwinding at one that comes in a callback.
"""

import contextlib
import os
import signal
import sys
from collections.abc import Callable, Iterator

cleanups: list[Callable[[], None]] = []


@contextlib.contextmanager
def cleaning_up(cleanup: Callable[[], None]) -> Iterator[None]:
    """Calls it when the block ends, or at a signal. It must be safe to call twice."""
    cleanups.append(cleanup)
    try:
        yield
    finally:
        try:
            cleanup()
        finally:
            cleanups.remove(cleanup)


def end(number: int, frame: object) -> None:
    # In reverse order, and each even if the one before has failed.
    with contextlib.ExitStack() as stack:
        stack.callback(os._exit, 128 + number)
        stack.callback(sys.stdout.flush)
        for cleanup in cleanups:
            stack.callback(cleanup)


def end_on_signals() -> None:
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, end)
