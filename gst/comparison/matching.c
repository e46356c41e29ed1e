#include "comparison/matching.h"

#include <math.h>

#include "thumbnail/thumbnail.h"

#define SIDE GST_CUDA_VISION_THUMBNAIL_SIDE
#define HELD GST_CUDA_VISION_HELD_REFERENCES
#define BEHIND 4 /* Of those, how many may come before the expected one. */
#define SAMPLES 16

/* Distances are mean squares, in 8-bit levels. NOISE is added to each, so that tiny ones say
 * little. Evidence is the logarithm of a ratio of distances. */
#define NOISE 0.05
#define CLEAR_RATIO 4.0
#define ALLOWANCE 0.4 /* The evidence in each frame that an encoder's lag may explain. */
#define ORDER_EVIDENCE 2.0
/* An encoder keeps old pixels while little changes, so the past must be closer still to count. */
#define STALENESS 1.0

typedef GstCudaVisionThumbnail Thumbnail;

/* Thumbnails from all over a stream of any length: one from each stretch of `stride` frames. */
typedef struct {
  struct Sample {
    Thumbnail thumbnail;
    gdouble distance; /* To its partner. */
  } at[SAMPLES];
  guint count;
  guint64 stride, seen;
} Samples;

struct GstCudaVisionMatcher {
  GstCudaVisionCandidate ring[HELD];
  gint first, count;
  guint64 *unpaired, repeated;

  gboolean in_order, has_origins, has_paired;
  gint64 origins; /* The first reference's time less the first frame's. */
  gint64 offset; /* What a frame's time needs besides, to be its partner's. */
  gdouble last_distance;
  gdouble evidence[2 * HELD]; /* For each step away from the expected reference. */
  gdouble for_order; /* That the frames are all there, and only their times are wrong. */

  Samples frames, past;
  struct {
    gdouble ratio;
    guint64 frame, reference;
    gint64 offset;
  } doubt;
};

static GstCudaVisionCandidate *
held (GstCudaVisionMatcher *self, gint index)
{
  return &self->ring[(self->first + index) % HELD];
}

/* May stop early, with a value above the limit. An exact copy gets less than the noise. */
static gdouble
distance (const Thumbnail *a, const Thumbnail *b, gdouble limit)
{
  const gdouble scale = SIDE * SIDE << 2 * (CUV_THUMBNAIL_BITS - 8);
  gint64 total = 0;

  for (gint y = 0; y < SIDE && (gdouble) total <= limit * scale; y++) {
    gint32 sum = 0;

    for (gint x = 0; x < SIDE; x++) {
      const gint16 difference = (gint16) (a->cells[y][x] - b->cells[y][x]);

      sum += difference * difference;
    }
    total += sum;
  }
  return total ? (gdouble) total / scale + NOISE : NOISE / (2 * CLEAR_RATIO);
}

/* Doubts. */

/* A stretch keeps its first thumbnail with the greatest distance. */
static void
add_sample (Samples *self, const Thumbnail *thumbnail, gdouble to_partner)
{
  if (self->seen == SAMPLES * self->stride) {
    for (gsize i = 0; i < SAMPLES / 2; i++)
      self->at[i] = self->at[2 * i + (self->at[2 * i + 1].distance > self->at[2 * i].distance)];
    self->count = SAMPLES / 2;
    self->stride *= 2;
  }
  if (self->seen++ % self->stride == 0)
    self->at[self->count++].distance = -1;
  if (to_partner > self->at[self->count - 1].distance)
    self->at[self->count - 1] = (struct Sample){ *thumbnail, to_partner };
}

static void
question (GstCudaVisionMatcher *self, const Thumbnail *frame, gdouble to_partner,
    const Thumbnail *reference, gdouble margin)
{
  const gdouble limit = to_partner / MAX (self->doubt.ratio, CLEAR_RATIO) - margin;
  const gdouble found = limit > 0 ? distance (frame, reference, limit) : INFINITY;

  if (found < limit) {
    self->doubt.ratio = to_partner / (found + margin);
    self->doubt.frame = frame->number;
    self->doubt.reference = reference->number;
    self->doubt.offset = reference->time - frame->time - self->origins;
  }
}

gboolean
gst_cuda_vision_matcher_summarize (const GstCudaVisionMatcher *self, GstStructure *summary)
{
  gst_structure_set (summary, "repeated-frames", G_TYPE_UINT64, self->repeated, NULL);
  if (self->doubt.ratio > 0)
    gst_structure_set (summary, "doubtful-frame", G_TYPE_UINT64, self->doubt.frame,
        "likelier-reference", G_TYPE_UINT64, self->doubt.reference, "likelier-offset", G_TYPE_INT64,
        self->doubt.offset, NULL);
  return self->doubt.ratio > 0;
}

/* The references in reach. */

GstCudaVisionMatcher *
gst_cuda_vision_matcher_new (gint64 offset, gboolean in_order, guint64 *unpaired)
{
  GstCudaVisionMatcher *self = g_new0 (GstCudaVisionMatcher, 1);

  self->offset = offset;
  self->in_order = in_order;
  self->unpaired = unpaired;
  self->frames.stride = self->past.stride = 1;
  return self;
}

static void
let_go (GstCudaVisionMatcher *self, gint count)
{
  for (gint i = 0; i < count; i++) {
    GstCudaVisionCandidate *oldest = held (self, i);

    *self->unpaired += !oldest->used;
    add_sample (&self->past, &oldest->thumbnail, 0);
    gst_clear_buffer (&oldest->buffer);
  }
  self->first = (self->first + count) % HELD;
  self->count -= count;
}

void
gst_cuda_vision_matcher_empty (GstCudaVisionMatcher *self)
{
  let_go (self, self->count);
}

void
gst_cuda_vision_matcher_free (GstCudaVisionMatcher *self)
{
  gst_cuda_vision_matcher_empty (self);
  g_free (self);
}

gboolean
gst_cuda_vision_matcher_is_full (const GstCudaVisionMatcher *self)
{
  return self->count == HELD;
}

void
gst_cuda_vision_matcher_add (GstCudaVisionMatcher *self, const GstCudaVisionCandidate *reference)
{
  *held (self, self->count++) = *reference;
  for (guint i = 0; i < self->frames.count; i++)
    question (
        self, &self->frames.at[i].thumbnail, self->frames.at[i].distance, &reference->thumbnail, 0);
}

/* The choice. */

/* How much later than a frame its partner may begin. */
static gint64
reach_of (GstCudaVisionMatcher *self, const Thumbnail *frame)
{
  return MIN (frame->duration, held (self, 0)->thumbnail.duration) * 9 / 20;
}

static gint64
moment_of (GstCudaVisionMatcher *self, const Thumbnail *frame)
{
  return frame->time + self->origins + self->offset + reach_of (self, frame);
}

/* The reference that is on show at the frame's time, or -1. */
static gint
on_show (GstCudaVisionMatcher *self, const Thumbnail *frame)
{
  gint index = self->count - 1;

  while (index >= 0 && held (self, index)->thumbnail.time > moment_of (self, frame))
    index--;
  return index;
}

/* Moves the offset no further than it must, so that it settles between two frame rates. */
static void
put_on_show (GstCudaVisionMatcher *self, const Thumbnail *frame, gint index)
{
  const Thumbnail *partner = &held (self, index)->thumbnail;
  const gint64 moment = moment_of (self, frame), margin = reach_of (self, frame) / 4;
  const gint64 end = index + 1 < self->count ? held (self, index + 1)->thumbnail.time
                                             : partner->time + partner->duration;

  self->offset += MAX (MIN (moment, end - margin), partner->time + margin) - moment;
}

/* Evidence adds up over frames, so a small but steady advantage wins too. */
static gint
weigh (GstCudaVisionMatcher *self, const gdouble *distances, gint expected)
{
  gdouble *evidence = &self->evidence[HELD - expected];
  gint best = expected;

  for (gint i = 0; i < self->count; i++) {
    evidence[i] = MAX (evidence[i] + log (distances[expected] / distances[i]) - ALLOWANCE, 0);
    /* The first frame has no habit to break. */
    if (evidence[i] > (self->has_paired ? log (CLEAR_RATIO) - ALLOWANCE : 0) &&
        distances[i] < distances[best])
      best = i;
  }
  if (best != expected)
    memset (self->evidence, 0, sizeof self->evidence);
  return best;
}

/* Whether a frame shows its forerunner's partner again, and not something that the reference lacks.
 */
static gboolean
repeats (GstCudaVisionMatcher *self, const Thumbnail *frame, gdouble to_partner)
{
  const Thumbnail *partner = &held (self, 0)->thumbnail;

  return to_partner <= CLEAR_RATIO * MAX (self->last_distance, NOISE) &&
      (self->count > 1 || moment_of (self, frame) < partner->time + partner->duration);
}

static const GstCudaVisionCandidate *
take (GstCudaVisionMatcher *self, const Thumbnail *frame, gint index, gdouble to_partner)
{
  for (guint i = 0; i < self->past.count; i++)
    question (self, frame, to_partner, &self->past.at[i].thumbnail, STALENESS);
  add_sample (&self->frames, frame, to_partner);
  if (held (self, index)->used && !repeats (self, frame, to_partner))
    return NULL;

  if (index != on_show (self, frame))
    put_on_show (self, frame, index);
  let_go (self, index);
  self->repeated += held (self, 0)->used;
  self->has_paired = held (self, 0)->used = TRUE;
  self->last_distance = to_partner;
  return held (self, 0);
}

gboolean
gst_cuda_vision_matcher_choose (GstCudaVisionMatcher *self, const Thumbnail *frame, gboolean more,
    const GstCudaVisionCandidate **partner)
{
  gdouble distances[HELD] = { 0 };

  *partner = NULL;
  if (self->count && !self->has_origins) {
    self->origins = held (self, 0)->thumbnail.time - frame->time;
    self->has_origins = TRUE;
  }
  const gint timed = on_show (self, frame);
  if (timed < 0)
    return TRUE;

  for (gint i = 0; i < self->count; i++)
    distances[i] = distance (frame, &held (self, i)->thumbnail, INFINITY);

  /* The next in order, if the last partner is still here. */
  const gint next = self->count > 1 && held (self, 0)->used ? 1 : timed;
  const gdouble for_next = log (distances[timed] / distances[next]);
  const gboolean in_order =
      self->in_order || self->for_order > ORDER_EVIDENCE || for_next > log (CLEAR_RATIO);
  const gint expected = in_order && for_next > -log (CLEAR_RATIO) ? next : timed;

  self->for_order = CLAMP (self->for_order + CLAMP (for_next, -1, 1), 0, 2 * ORDER_EVIDENCE);
  if (expected > BEHIND && more) {
    let_go (self, expected - BEHIND);
    return FALSE;
  }

  const gint chosen = weigh (self, distances, expected);
  *partner = take (self, frame, chosen, distances[chosen]);
  return TRUE;
}
