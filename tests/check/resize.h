/* What the checks of resizes and of tensors share. */
#pragma once

#include "check.h"
#include "resize/frame.h"

extern const char *const resize_methods[CUV_RESIZE_LANCZOS + 1];

/* Inside the case's frame. */
CuvRect check_pick_box (Check *check);
