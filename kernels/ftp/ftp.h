/* Fourier transform profilometry: a height map from one picture of fringes, given one of a plane.
 * This strings the steps together, on either kind of runner. */
#pragma once

#include "ftp/surface.h"

CUV_BEGIN_DECLS

typedef struct {
  double period, angle; /* In pixels and degrees. A period of 0 finds both in the reference. */
  double bandwidth; /* The pass band's radius over the carrier's frequency. */
  int ideal; /* The reference is a perfect carrier, and its picture serves only to find that. */
  int linearize; /* Pictures are corrected for the gamma that the reference shows. */
} CuvFringes;

typedef enum {
  CUV_FTP_FINE,
  CUV_FTP_TOO_SMALL, /* For CUV_MIN_PERIODS fringes. */
  CUV_FTP_NO_FRINGES,
} CuvFtpVerdict;

/* How pictures are demodulated, as a reference has decided. */
typedef struct {
  CuvCarrier carrier; /* Zero if there is none. */
  double bandwidth;
  float exponent, least_swing; /* As in CuvFringePicture. */
} CuvTuning;

typedef struct {
  bool has_carrier, has_reference;
  uint64_t references; /* How many it has taken, which tells one from the next. */
  CuvTuning tuning;
  CuvBuffer picture, frame_signal, reference_signal, phases;
  CuvHistory previous;
  CuvSurfaceJob job; /* Of the last frame. */
} CuvFtpState;

/* Drops the reference and the carrier. A release of the runner drops the reference too. */
void cuv_ftp_restart (CuvFtpState *ftp);

/* Makes a picture the reference, if the verdict on it is FINE. Otherwise the one before stays.
 * Samples from `white` up are saturated. */
bool cuv_ftp_offer_reference (CuvRunner *runner, CuvFtpState *ftp, const CuvFringes *fringes,
    const CuvPlane *luma, int white, CuvFtpVerdict *verdict);

/* luma has the reference's size. Without a reference, no height is valid. *survey is in host
 * memory, and has no spots then. */
bool cuv_ftp_measure (CuvRunner *runner, CuvFtpState *ftp, const CuvSurface *params,
    const CuvPlane *luma, int white, CuvMaps maps, CuvSurvey *survey);

CUV_END_DECLS
