"""What `frames` and `batches` return: a generator whose end loses no error and no Ctrl-C."""

import _thread
from collections.abc import Generator, Iterator
from typing import TypeVar

from ._errors import PipelineError
from ._pipeline import log

Item = TypeVar("Item")


class _Interrupt:
    """Repeats Ctrl-C when it dies. That runs no Python code, so the program's own code gets it."""

    __del__ = staticmethod(_thread.interrupt_main)


class Loop(Iterator[Item]):
    """An iterator over running pipelines. They stop with `close`, with `with`, or when it dies."""

    def __init__(self, generator: Generator[Item, None, None]) -> None:
        self._generator = generator

    def __next__(self) -> Item:
        return next(self._generator)

    def close(self) -> None:
        """Finishes the pipelines' files, or raises PipelineError."""
        self._generator.close()

    def _close_and_log(self) -> None:
        try:
            self.close()
        except PipelineError as error:
            log.error("%s", error)

    def __enter__(self) -> "Loop[Item]":
        return self

    def __exit__(self, kind: object, *details: object) -> None:
        if kind is None:
            self.close()
        else:
            self._close_and_log()

    def __del__(self) -> _Interrupt | None:
        """Python ignores what this raises, and drops what it returns."""
        try:
            self._close_and_log()
        except KeyboardInterrupt:
            return _Interrupt()
        return None
