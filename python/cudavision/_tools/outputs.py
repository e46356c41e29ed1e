"""An output appears only when it is complete, and replaces only an earlier one of its kind."""

import contextlib
import os
import secrets
from collections.abc import Iterator, Sequence
from typing import Literal

from .._gstreamer import gstreamer, typelib
from .runner import Failure, quoted
from .signals import cleaning_up

Kind = Literal["report", "plot", "picture", "video", "scan"]
HEAD_BYTES = 1 << 16


def kind_of(path: str) -> Kind | None:
    with open(path, "rb") as file:
        head = file.read(HEAD_BYTES)
    if head.startswith(b'{"element":'):
        return "report"
    if head.startswith(b"<svg"):
        return "plot"

    caps, _ = typelib("GstBase").type_find_helper_for_data(None, head)
    family = caps.to_string().partition("/")[0] if caps else None
    return "picture" if family == "image" else "video" if family == "video" else None


def check(path: str, kind: Kind, inputs: Sequence[str]) -> None:
    if os.path.isdir(path):
        raise Failure(f"{quoted(path)} is a folder, and the {kind} needs a file's name.")
    if not os.path.isfile(path):
        return
    if any(os.path.exists(other) and os.path.samefile(path, other) for other in inputs):
        raise Failure(f"The {kind} would overwrite {quoted(path)}, which is an input.")
    if os.path.getsize(path) and kind_of(path) != kind:
        raise Failure(f"The {kind} would overwrite {quoted(path)}, which is not a {kind}.")


def remove(part: str) -> None:
    """It may have been renamed, or never been made."""
    if os.path.lexists(part):
        os.unlink(part)


@contextlib.contextmanager
def output(path: str, kind: Kind, inputs: Sequence[str]) -> Iterator[str]:
    """Yields a name to write to, in plain ASCII. Without an exception, that becomes `path`."""
    # GStreamer starts before the file exists: no signal handler runs during its scan for plugins,
    # which can take so long that the tool is killed.
    gstreamer()
    # A device, a pipe or a file that the shell has opened cannot be replaced.
    direct = path.startswith("/dev/") and not path.startswith("/dev/shm/")
    direct |= os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)
    target = os.path.realpath(path)
    part = os.path.join(os.path.dirname(target), f".part.{secrets.token_hex(8)}")
    with contextlib.ExitStack() as stack:
        # Before the file exists, because a signal may come at any moment.
        stack.enter_context(cleaning_up(lambda: remove(part)))
        try:
            if not direct:
                check(path, kind, inputs)
            descriptor = (
                os.open(path, os.O_WRONLY)
                if direct
                else os.open(part, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o666)
            )
        except OSError as error:
            raise Failure(f"Cannot write {quoted(path)}: {error.strerror}.") from None

        stack.callback(os.close, descriptor)
        yield f"/dev/fd/{descriptor}"
        if not direct:
            check(path, kind, inputs)
            with contextlib.suppress(FileNotFoundError):
                os.fchmod(descriptor, os.stat(target).st_mode)
            os.replace(part, target)
