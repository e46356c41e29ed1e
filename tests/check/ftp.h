/* What the check and the benchmark of profilometry share. */
#pragma once

#include "check.h"

#include "ftp/view.h"

/* One backend's side of a comparison. */
typedef struct {
  CuvRunner *runner;
  bool on_device;
  CuvFtpState ftp;
  CuvBuffer maps, responses, average;
  size_t map_size;
  CuvFtpVerdict verdict;
  CuvSurvey survey;
} Side;

/* These use the picture's copy on that side, and abort if they fail. */
void side_offer (Side *side, const CuvFringes *fringes, const Picture *picture);
void side_measure (Side *side, const CuvSurface *params, const Picture *picture);
/* The last heights and then their confidence, to free. */
float *side_maps (Side *side);
/* Gives params the responses of a rig of 5 mm for a turn. A few pixels have none. */
void side_calibrate (Side *side, CuvSurface *params, int pixels);

#if CUV_HAVE_CUDA
void bench_ftp (Check *check);
#else
#define bench_ftp NULL
#endif

/* Copies the first plane from the host to the device. */
void send_picture (const Picture *picture);
/* Adds a glint with a halo to the host's copy. It saturates about that radius. */
void add_glint (const Picture *picture, int x, int y, int radius);
