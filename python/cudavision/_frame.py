"""A frame in the loop. Nothing is converted until it is asked for."""

import functools
import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, SupportsFloat

from ._array import Array
from ._library import Tapped, View, c_string, create, library

NO_TIME = 2**64 - 1
WHOLE_PICTURE = -1


class Region(NamedTuple):
    """A box in whole pixels, inside the frame."""

    x: int
    y: int
    width: int
    height: int
    label: str
    score: float | None


def _span(start: float, length: float, limit: int) -> tuple[int, int]:
    """Rounds outwards and cuts. A thousandth of a pixel is taken for the noise of float32."""
    first = math.floor(min(max(start + 1e-3, 0), limit))
    last = math.ceil(min(max(start + length - 1e-3, 0), limit))
    return first, last - first if length > 0 else 0


class Frame:
    """A picture with its results and regions. It stays valid after the loop has moved on."""

    def __init__(self, address: int, device: int) -> None:
        c = library()
        self._address = address
        self._owner = c.owner(address, c.tapped_unref)
        self._tapped = Tapped.from_address(address)
        self._device = device
        self._new_regions: list[tuple[int, int, int, int, bytes, float]] = []
        self._has_continued = False
        self.source: int = self._tapped.source
        """The index of its description in `batches`."""
        self._pipeline: Callable[[], Any] = lambda: None

    @property
    def pipeline(self) -> Any:
        """Its Gst.Pipeline, to change properties or to seek. None once the loop has freed it."""
        return self._pipeline()

    @property
    def timestamp(self) -> int | None:
        """The buffer's presentation time in nanoseconds."""
        time: int = self._tapped.timestamp
        return None if time == NO_TIME else time

    @property
    def width(self) -> int:
        return int(self._tapped.width)

    @property
    def height(self) -> int:
        return int(self._tapped.height)

    @property
    def format(self) -> str:
        """GStreamer's name, such as NV12."""
        return (self._tapped.format or b"UNKNOWN").decode()

    def __repr__(self) -> str:
        picture = f"{self.width}x{self.height} {self.format}"
        return f"<cudavision.Frame {picture} of source {self.source} at {self.timestamp}>"

    @functools.cached_property
    def results(self) -> dict[str, dict[str, Any]]:
        """Each element's fields, by its name. `array` gives the arrays that are on the GPU."""
        results: dict[str, dict[str, Any]] = library().results(self._address)
        return results

    def array(self, element: str, field: str | None = None) -> Array:
        """An array in the result of the element with this name, by default its first."""
        name = None if field is None else c_string(field)
        acquire = library().array_acquire
        view = create(LookupError, acquire, self._tapped.buffer, c_string(element), name)
        # An empty tensor has no memory to say where the element's other tensors are.
        on_gpu = View.from_address(view).data or self.results[element]["backend"] == "cuda"
        return Array(view, self._device if on_gpu else None)

    def from_tensor(
        self, element: str, box: Iterable[SupportsFloat], index: int = 0
    ) -> tuple[float, float, float, float]:
        """Takes x, y, width and height from entry `index` of a cudatensor's tensor to the frame."""
        result = self.results.get(element, {})
        if "scale-x" not in result:
            raise LookupError(f'The frame has no result of a cudatensor named "{element}"')
        x, y, width, height = map(float, box)
        scale_x, scale_y = result["scale-x"][index], result["scale-y"][index]
        return (
            result["x"][index] + (x - result["pad-x"][index]) / scale_x,
            result["y"][index] + (y - result["pad-y"][index]) / scale_y,
            width / scale_x,
            height / scale_y,
        )

    @property
    def regions(self) -> list[Region]:
        """What elements have found, and what `add_region` has added."""
        self._write_regions()
        return [
            Region(x, y, width, height, label, None if math.isnan(score) else score)
            for x, y, width, height, label, score in library().regions(self._address)
        ]

    def add_region(
        self,
        x: SupportsFloat,
        y: SupportsFloat,
        width: SupportsFloat,
        height: SupportsFloat,
        label: object = "object",
        score: SupportsFloat | None = None,
    ) -> None:
        """Marks a box for the elements in `then`. It is rounded outwards and cut to the frame."""
        if self._has_continued:
            raise RuntimeError("The frame has continued already: add its regions in the loop")
        box = float(x), float(y), float(width), float(height)
        if not all(map(math.isfinite, box)):
            raise ValueError(f"The box {box} is not finite")
        text = str(label.item() if hasattr(label, "item") else label)
        name, confidence = c_string(text), math.nan if score is None else float(score)
        left, across = _span(box[0], box[2], self.width)
        top, down = _span(box[1], box[3], self.height)
        if across > 0 and down > 0:
            self._new_regions.append((left, top, across, down, name, confidence))

    def _write_regions(self) -> None:
        """All at once, because GstAnalyticsRelationMeta is slow to grow."""
        regions, self._new_regions = self._new_regions, []
        for region in regions:
            library().add_region(self._address, *region, len(regions))

    def _continue(self, taps: int) -> None:
        self._write_regions()
        self._has_continued = True
        library().taps_pass(taps, self._address)

    def _picture(self, plane: int) -> Array:
        return Array(create(BufferError, library().picture, self._address, plane), self._device)

    def plane(self, index: int) -> Array:
        """One plane of the picture. NV12 has the luma, and the pairs of chroma."""
        if not 0 <= index < 4:
            raise BufferError(f"No format has a plane {index}")
        return self._picture(index)

    @functools.cached_property
    def _whole(self) -> Array:
        return self._picture(WHOLE_PICTURE)

    __array__ = Array.__array__

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._whole.__dlpack_device__()

    def __dlpack__(self, **options: Any) -> object:
        return self._whole.__dlpack__(**options)
