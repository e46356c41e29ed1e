#include "ftp/ftp.h"

/* Of a picture's detail, in the band. A room without fringes has up to a third in a wide one. */
#define MIN_SHARE 0.4

/* A quarter of a code value. */
static float
faintest (const CuvPlane *luma)
{
  return 0.25f / (float) cuv_full_scale (luma);
}

static bool
demodulate (CuvRunner *runner, CuvFtpState *ftp, CuvCarrier carrier, double bandwidth,
    const CuvPlane *luma, int white)
{
  return cuv_place_signal (runner, &ftp->frame_signal, luma->width, luma->height, carrier,
             bandwidth, &ftp->job.frame) &&
      CUV_RUN (cuv_demodulate, runner, luma, white, &ftp->job.frame);
}

static bool
choose_carrier (CuvRunner *runner, const CuvFringes *fringes, const CuvPlane *luma,
    CuvCarrier *carrier, CuvFtpVerdict *verdict)
{
  const double angle = fringes->angle * CUV_TAU / 360;

  *verdict = CUV_FTP_TOO_SMALL;
  if (fringes->period != 0) {
    *carrier = (CuvCarrier){ cos (angle) / fringes->period, sin (angle) / fringes->period };
    if (hypot (carrier->x * luma->width, carrier->y * luma->height) > CUV_MIN_PERIODS - 1e-9)
      *verdict = CUV_FTP_FINE;
  } else if (luma->width > 2 * CUV_MIN_PERIODS || luma->height > 2 * CUV_MIN_PERIODS) {
    if (!cuv_find_carrier (runner, luma, carrier))
      return false;
    *verdict = carrier->x != 0 || carrier->y != 0 ? CUV_FTP_FINE : CUV_FTP_NO_FRINGES;
  }
  return true;
}

void
cuv_ftp_restart (CuvFtpState *ftp)
{
  *ftp = (CuvFtpState){ .frame_signal = ftp->frame_signal,
    .reference_signal = ftp->reference_signal,
    .phases = ftp->phases,
    .previous = ftp->previous };
}

/* The job has addresses in this buffer. */
static void
check_buffers (const CuvRunner *runner, CuvFtpState *ftp)
{
  if (ftp->job.reference.samples && !cuv_buffer_size (runner, &ftp->reference_signal))
    cuv_ftp_restart (ftp);
}

bool
cuv_ftp_offer_reference (CuvRunner *runner, CuvFtpState *ftp, const CuvFringes *fringes,
    const CuvPlane *luma, int white, CuvFtpVerdict *verdict)
{
  CuvCarrier carrier = { 0 };
  CuvLevels levels;

  check_buffers (runner, ftp);
  if (!choose_carrier (runner, fringes, luma, &carrier, verdict))
    return false;

  const bool has_carrier = *verdict == CUV_FTP_FINE;
  if (has_carrier && !(fringes->ideal && fringes->period != 0)) {
    if (!demodulate (runner, ftp, carrier, fringes->bandwidth, luma, white) ||
        !cuv_download (runner, &levels, ftp->job.frame.levels, sizeof levels,
            "to look for fringes in a new reference"))
      return false;
    if (levels.share < MIN_SHARE || levels.amplitude < faintest (luma))
      *verdict = CUV_FTP_NO_FRINGES;
  }

  /* Even a carrier that the picture lacks gives a spectrum to look at. */
  if (*verdict == CUV_FTP_FINE || !ftp->has_reference) {
    ftp->has_carrier = has_carrier;
    ftp->carrier = carrier;
    ftp->bandwidth = fringes->bandwidth;
  }
  if (*verdict == CUV_FTP_FINE) {
    ftp->has_reference = true;
    ftp->job.reference = fringes->ideal ? (CuvSignal){ 0 } : ftp->job.frame;
    cuv_history_drop (&ftp->previous);
  }
  if (*verdict == CUV_FTP_FINE && !fringes->ideal) {
    const CuvBuffer spare = ftp->reference_signal;

    ftp->reference_signal = ftp->frame_signal;
    ftp->frame_signal = spare;
  }
  return true;
}

bool
cuv_ftp_measure (CuvRunner *runner, CuvFtpState *ftp, const CuvSurface *params,
    const CuvPlane *luma, int white, float *heights, CuvHeights *summary)
{
  CuvSurfaceJob *job = &ftp->job;

  check_buffers (runner, ftp);
  job->params = *params;
  /* Slopes take fringes out of a narrow band, and less of a room is in it. */
  job->least = (CuvLevels){ faintest (luma), (float) (MIN_SHARE * fmin (ftp->bandwidth / 0.9, 1)) };
  job->heights = heights;
  *summary = (CuvHeights){ 0 };
  if (ftp->has_carrier && !demodulate (runner, ftp, ftp->carrier, ftp->bandwidth, luma, white))
    return false;
  /* With all bits set, a float is NaN. */
  if (!ftp->has_reference)
    return cuv_fill (runner, heights, 0xff, sizeof *heights * luma->width * luma->height);
  return cuv_place_surface (runner, &ftp->phases, &ftp->previous, job) &&
      CUV_RUN (cuv_surface, runner, job, summary);
}
