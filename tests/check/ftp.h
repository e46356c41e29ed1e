/* What the check and the benchmark of profilometry share. */
#pragma once

#include "check.h"

#include "ftp/view.h"

/* One backend's side of a comparison. */
typedef struct {
  CuvRunner *runner;
  bool on_device;
  CuvFtpState ftp;
  CuvBuffer heights;
  size_t heights_size;
  CuvFtpVerdict verdict;
  CuvHeights summary;
} Side;

/* These use the picture's copy on that side, and abort if they fail. */
void side_offer (Side *side, const CuvFringes *fringes, const Picture *picture);
void side_measure (Side *side, const CuvSurface *params, const Picture *picture);
/* The last heights, to free. */
float *side_heights (Side *side);

#if CUV_HAVE_CUDA
void bench_ftp (Check *check);
#else
#define bench_ftp NULL
#endif

/* Copies the first plane from the host to the device. */
void send_picture (const Picture *picture);
