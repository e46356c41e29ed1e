"""A user's tolerance, and errors, between the user's levels and the frames' code values."""

import argparse
import math
import sys
from typing import Any

from .formats import Format, on_format


def usual_bits(format: Format) -> int:
    """Users' tolerances are on these scales, whatever depth is compared."""
    if format.is_420 and format.depth > 10:
        return 16
    return format.depth if format.is_gray or format.is_420 else 8


def level_of(format: Format, bits: int) -> float:
    """One level of a sample with `bits`, in the format's code values. YUV scales by shifts."""
    if format.is_gray or format.is_rgb:
        return ((1 << format.depth) - 1) / ((1 << bits) - 1)
    return 2.0 ** (format.depth - bits)


class Tolerance:
    """Keeps a property of an element at the tolerance, whatever format reaches that element."""

    def __init__(self, options: argparse.Namespace, element: Any, name: str) -> None:
        self.options, self.element, self.name = options, element, name
        self.depth, self.bits, self.level = 8, 8, 1.0
        on_format(element, self._follow)

    def _follow(self, format: Format, width: int, height: int) -> None:
        self.depth, self.bits = format.depth, self.options.tolerance_bits or usual_bits(format)
        self.level = level_of(format, self.bits)
        value = min(int(self.options.tolerance * self.level + 1e-6), (1 << format.depth) - 1)
        self.element.set_property(self.name, value)

    def in_levels(self, error: int) -> int:
        return math.ceil(error / self.level - 1e-6)

    def explain(self) -> None:
        if self.bits != self.depth and not self.options.tolerance_bits:
            print(
                f"The frames are compared at {self.depth} bits, and the tolerance and the errors"
                f" are in {self.bits}-bit levels. --tolerance-bits changes that.",
                file=sys.stderr,
            )
