#pragma once

#include "convert/convert.h"

// Launches the conversion and returns true if it is 8-bit 4:2:0 to RGB with repeated chroma.
bool launch_yuv420_to_rgb (
    CuvRunner *runner, const CuvConvert *params, const CuvImage *src, const CuvImage *dst);

// Launches the conversion of the leftmost columns, and returns how many: all but the last few, or
// none if a plane is not aligned.
int launch_aligned (
    CuvRunner *runner, const CuvConvert *params, const CuvImage *src, const CuvImage *dst);
