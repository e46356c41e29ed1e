/* What profilometry keeps in the runner. */
#pragma once

#include "core/runner.h"

enum {
  CUV_FTP_SLOT_SIGNALS = CUV_SLOT_FIRST_FREE, /* Two: the frame's and the reference's. */
  CUV_FTP_SLOT_PHASES = CUV_FTP_SLOT_SIGNALS + 2,
  CUV_FTP_SLOT_PARTIALS, /* Of the GPU's reductions. */
  CUV_FTP_SLOT_FIRST_FREE
};
