"""The producer's side of DLPack."""

import sys
from typing import NoReturn

from ._library import View, create, library

CPU, CUDA = 1, 2
LEGACY_STREAM, PER_THREAD_STREAM = 1, 2

_cupy_streams: dict[int, object] = {}


def _keep_alive(stream: int) -> None:
    """CuPy destroys a stream with its last reference, but an array's release still needs it."""
    cupy = sys.modules.get("cupy")
    if cupy and stream not in _cupy_streams:
        current = cupy.cuda.get_current_stream()
        if current.ptr == stream:
            for other in list(_cupy_streams):
                if not library().is_lent_to(other):
                    _cupy_streams.pop(other, None)
            _cupy_streams[stream] = current


class Array:
    """Finished memory on the GPU or the host, for `from_dlpack` of PyTorch, CuPy or NumPy.

    It stays valid while this object or any tensor made from it lives. Do not write to it.
    """

    __slots__ = ("_address", "_owner", "_view", "device", "__weakref__")

    def __init__(self, address: int, device: int | None) -> None:
        c = library()
        self._address = address
        self._owner = c.owner(address, c.array_release)
        self._view = View.from_address(address)
        self.device = device if self._view.context or not self._view.data else None
        """The GPU's number, or None on the host."""
        if self._view.context and self._view.device != device:
            raise BufferError(f"The memory is on another GPU: pass device={self._view.device}")

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._view.shape[: self._view.n_dims])

    @property
    def dtype(self) -> str:
        """NumPy's name for the type."""
        return str(self._view.type.decode())

    @property
    def pointer(self) -> int:
        """The address of the first entry."""
        return self._view.data or 0

    def __len__(self) -> int:
        return int(self._view.shape[0])

    def __repr__(self) -> str:
        place = "the host" if self.device is None else f"GPU {self.device}"
        return f"<cudavision.Array {self.shape} {self.dtype} on {place}>"

    def __array__(self, *arguments: object, **options: object) -> NoReturn:
        """NumPy would wrap the object itself."""
        raise TypeError(f"Pass {self!r} to from_dlpack of NumPy, PyTorch or CuPy")

    def __dlpack_device__(self) -> tuple[int, int]:
        return (CPU, 0) if self.device is None else (CUDA, self.device)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        device = self.device
        if dl_device is not None and tuple(dl_device) != self.__dlpack_device__():
            if dl_device[0] != CPU or copy is False:
                raise BufferError(f"{self!r} cannot be given to DLPack device {dl_device} as it is")
            device = None
        if copy and device is not None:
            raise BufferError("Import the array without a copy, and then copy it on the GPU")

        # Any thread may delete the tensor. The legacy stream follows every thread's default stream.
        if stream is None or stream <= PER_THREAD_STREAM:
            stream = LEGACY_STREAM
        else:
            _keep_alive(stream)
        c, versioned = library(), max_version is not None and max_version[0] >= 1
        number = -1 if device is None else device
        managed = create(
            BufferError, c.export, self._address, versioned, number, stream, bool(copy)
        )
        capsule: object = c.capsule(managed, versioned)
        return capsule
