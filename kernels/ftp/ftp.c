#include "ftp/ftp.h"

#include "ftp/confidence.h"
#include "ftp/glints.h"

/* Of a picture's detail, in the band. A room without fringes has up to a third in a wide one. */
#define MIN_SHARE 0.4
/* Of the reference's amplitude. By default, confidence.h asks at least this of any valid pixel. */
#define LEAST_SWING 0.15f

/* A quarter of a code value. */
static float
faintest (const CuvPlane *luma)
{
  return 0.25f / (float) cuv_full_scale (luma);
}

static bool
demodulate (
    CuvRunner *runner, CuvFtpState *ftp, const CuvTuning *tuning, const CuvPlane *luma, int white)
{
  CuvFringePicture *picture = &ftp->job.picture;
  CuvSignal *signal = &ftp->job.frame;

  if (!cuv_place_picture (runner, &ftp->picture, luma, tuning->carrier, picture) ||
      !cuv_place_signal (runner, &ftp->frame_signal, luma->width, luma->height, tuning->carrier,
          tuning->bandwidth, signal))
    return false;
  picture->exponent = tuning->exponent;
  picture->least_swing = tuning->least_swing;
  return CUV_RUN (cuv_fill_glints, runner, luma, white, picture) &&
      (picture->exponent == 0 || CUV_RUN (cuv_linearize, runner, picture)) &&
      CUV_RUN (cuv_demodulate, runner, picture, signal) &&
      CUV_RUN (cuv_appraise, runner, picture, signal);
}

/* A picture that may become the reference. */
typedef struct {
  const CuvFringes *fringes;
  const CuvPlane *luma;
  int white;
  CuvTuning tuning;
  CuvFtpVerdict verdict;
} Offer;

static bool
has_carrier (const CuvTuning *tuning)
{
  return tuning->carrier.x != 0 || tuning->carrier.y != 0;
}

/* Leaves the picture's signal as the frame's. */
static bool
try_carrier (CuvRunner *runner, CuvFtpState *ftp, Offer *offer)
{
  CuvTuning *tuning = &offer->tuning;
  CuvLevels levels;

  offer->verdict = CUV_FTP_NO_FRINGES;
  if (!has_carrier (tuning))
    return true;
  if (!demodulate (runner, ftp, tuning, offer->luma, offer->white) ||
      !cuv_download (runner, &levels, ftp->job.frame.levels, sizeof levels,
          "to look for fringes in a new reference"))
    return false;
  if (levels.share < MIN_SHARE || levels.amplitude < faintest (offer->luma))
    return true;
  offer->verdict = CUV_FTP_FINE;
  tuning->least_swing = LEAST_SWING * levels.amplitude;
  return !offer->fringes->linearize ||
      (cuv_find_exponent (runner, &ftp->job.picture, &tuning->exponent) &&
          demodulate (runner, ftp, tuning, offer->luma, offer->white));
}

static bool
try_given_carrier (CuvRunner *runner, CuvFtpState *ftp, Offer *offer)
{
  const double angle = offer->fringes->angle * CUV_TAU / 360, period = offer->fringes->period;
  const CuvCarrier carrier = { cos (angle) / period, sin (angle) / period };

  if (hypot (carrier.x * offer->luma->width, carrier.y * offer->luma->height) <=
      CUV_MIN_PERIODS - 1e-9)
    return true;
  offer->tuning.carrier = carrier;
  offer->verdict = CUV_FTP_FINE;
  return offer->fringes->ideal || try_carrier (runner, ftp, offer);
}

static bool
search_carrier (CuvRunner *runner, CuvFtpState *ftp, Offer *offer)
{
  const CuvPlane *luma = offer->luma;
  int brightest;

  if (luma->width <= 2 * CUV_MIN_PERIODS && luma->height <= 2 * CUV_MIN_PERIODS)
    return true;
  if (!cuv_find_carrier (runner, luma, false, &offer->tuning.carrier, &brightest) ||
      !try_carrier (runner, ftp, offer))
    return false;
  if (offer->verdict == CUV_FTP_FINE || brightest < offer->white)
    return true;

  /* Glints can outshine faint fringes. */
  Offer second = *offer;
  if (!cuv_find_carrier (runner, luma, true, &second.tuning.carrier, &brightest) ||
      !try_carrier (runner, ftp, &second))
    return false;
  if (second.verdict == CUV_FTP_FINE)
    *offer = second;
  return true;
}

void
cuv_ftp_restart (CuvFtpState *ftp)
{
  *ftp = (CuvFtpState){ .references = ftp->references,
    .picture = ftp->picture,
    .frame_signal = ftp->frame_signal,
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
  Offer offer = { fringes, luma, white, { .bandwidth = fringes->bandwidth }, CUV_FTP_TOO_SMALL };

  check_buffers (runner, ftp);
  if (!(fringes->period != 0 ? try_given_carrier : search_carrier) (runner, ftp, &offer))
    return false;
  *verdict = offer.verdict;

  /* Even a carrier that the picture lacks gives a spectrum to look at. */
  if (*verdict == CUV_FTP_FINE || !ftp->has_reference) {
    ftp->has_carrier = has_carrier (&offer.tuning);
    ftp->tuning = offer.tuning;
  }
  if (*verdict == CUV_FTP_FINE) {
    ftp->has_reference = true;
    ftp->references++;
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
    const CuvPlane *luma, int white, CuvMaps maps, CuvSurvey *survey)
{
  const size_t size = sizeof (float) * luma->width * luma->height;
  CuvSurfaceJob *job = &ftp->job;

  check_buffers (runner, ftp);
  job->params = *params;
  /* Slopes take fringes out of a narrow band, and less of a room is in it. */
  job->least =
      (CuvLevels){ faintest (luma), (float) (MIN_SHARE * fmin (ftp->tuning.bandwidth / 0.9, 1)) };
  job->maps = maps;
  survey->all = (CuvHeights){ 0 };
  if (ftp->has_carrier && !demodulate (runner, ftp, &ftp->tuning, luma, white))
    return false;
  /* With all bits set, a float is NaN. */
  if (!ftp->has_reference)
    return cuv_fill (runner, maps.heights, 0xff, size) &&
        cuv_fill (runner, maps.confidence, 0, size);
  return cuv_place_surface (runner, &ftp->phases, &ftp->previous, job) &&
      CUV_RUN (cuv_surface, runner, job, survey);
}
