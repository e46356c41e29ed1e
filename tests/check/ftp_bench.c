/* Profilometry on the GPU and on one core, from a picture to unwrapped heights, at several sizes.
 * The host waits for each frame's summary, so its clock times both. */
#include "ftp.h"
#include "scene/scene.h"

#define PERIOD 12.3
#define GPU_RUNS 31
#define GLINTS 50
#define GLINT_RADIUS 5
#define CPU_MICROSECONDS 500000 /* After which the CPU gets no further run. */

static const CuvFringes fringes = { .period = PERIOD, .bandwidth = 0.9 };
static const CuvSurface params = { .min_modulation = 0.25, .unwrap = true };

typedef struct {
  Picture picture;
  void *pinned_picture, *pinned_heights;
} Frame;

static int
compare_times (const void *a, const void *b)
{
  return (*(const gint64 *) a > *(const gint64 *) b) - (*(const gint64 *) a < *(const gint64 *) b);
}

static double
microseconds (Side *side, const CuvSurface *surface, const Frame *frame, bool transfers)
{
  const Picture *picture = &frame->picture;
  const size_t size = sizeof (float) * picture->host.plane->width * picture->host.plane->height;
  const gint64 begun = g_get_monotonic_time ();
  gint64 times[GPU_RUNS], now = begun;
  int runs = 0;

  do {
    if (transfers)
      MUST (cudaMemcpyAsync (picture->block[0].device, frame->pinned_picture,
          picture->block[0].size, cudaMemcpyHostToDevice, side->runner->stream));
    side_measure (side, surface, picture);
    if (transfers &&
        !cuv_download (side->runner, frame->pinned_heights, side->ftp.job.maps.heights, size, NULL))
      g_error ("%s", side->runner->error);
    times[runs] = g_get_monotonic_time () - now;
    now += times[runs++];
  } while (runs < GPU_RUNS && (side->runner->cuda || now - begun < CPU_MICROSECONDS));
  qsort (times, runs, sizeof *times, compare_times);

  const gint64 median = times[runs / 2];
  return (double) median;
}

static void
print_difference (Side *c, Side *cuda, int pixels)
{
  g_autofree float *want = side_maps (c), *got = side_maps (cuda);
  double largest = 0;
  int others = 0;

  for (int i = 0; i < pixels; i++) {
    const double difference = fabsf (want[i] - got[i]);

    if (difference < G_PI)
      largest = MAX (largest, difference);
    else
      others += !(isnan (want[i]) && isnan (got[i]));
  }
  g_print ("\"largest_difference\": %.1e, \"other_pixels\": %d, ", largest, others);
}

static size_t
free_memory (void)
{
  size_t available, total;

  MUST (cudaMemGetInfo (&available, &total));
  return available;
}

static void
draw (Frame *frame, uint64_t nanoseconds)
{
  static const CuvScene scene = { CUV_SCENE_PEAKS, PERIOD, 0, 8, 1, 1, 0 };

  cuv_draw_scene (&scene, nanoseconds, frame->picture.host.plane);
  send_picture (&frame->picture);
  memcpy (frame->pinned_picture, frame->picture.block[0].host, frame->picture.block[0].size);
}

static double
time_glints (Side *side, const Frame *frame)
{
  const CuvPlane *luma = frame->picture.host.plane;
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (int i = 0; i < GLINTS; i++) {
    const int x = g_rand_int_range (rand, 0, luma->width);

    add_glint (&frame->picture, x, g_rand_int_range (rand, 0, luma->height), GLINT_RADIUS);
  }
  send_picture (&frame->picture);
  return microseconds (side, &params, frame, false);
}

static double
time_planes (Side *side, Frame *frame)
{
  CuvFringes linear = fringes;
  CuvSurface calibrated = params;

  linear.linearize = true;
  draw (frame, 0);
  side_offer (side, &linear, &frame->picture);
  side_calibrate (
      side, &calibrated, frame->picture.host.plane->width * frame->picture.host.plane->height);
  draw (frame, 1000000000);
  return microseconds (side, &calibrated, frame, false);
}

static void
bench_size (Check *check, int width, int height)
{
  CuvRunner host = { 0 }, device = { .cuda = true, .stream = check->device->stream };
  Side c = { .runner = &host }, cuda = { .runner = &device, .on_device = true };
  CuvCarrier carrier;
  int brightest;
  Frame frame;

  picture_init (&frame.picture, &gray8, width, height, NULL, false);
  MUST (cudaMallocHost (&frame.pinned_picture, frame.picture.block[0].size));
  MUST (cudaMallocHost (&frame.pinned_heights, sizeof (float) * width * height));
  draw (&frame, 0);

  /* Finding the carrier leaves a plan behind, which counts as memory in use. */
  const size_t before = free_memory ();
  if (!cuv_find_carrier (&device, frame.picture.device.plane, false, &carrier, &brightest))
    g_error ("%s", device.error);
  side_offer (&c, &fringes, &frame.picture);
  side_offer (&cuda, &fringes, &frame.picture);
  draw (&frame, 1000000000);

  /* The first frame allocates. */
  side_measure (&c, &params, &frame.picture);
  side_measure (&cuda, &params, &frame.picture);
  const double cpu = microseconds (&c, &params, &frame, false),
               gpu = microseconds (&cuda, &params, &frame, false);
  g_print ("{\"name\": \"cudaftp\", \"width\": %d, \"height\": %d, \"time\": %.0f, "
           "\"with_transfers\": %.0f, \"cpu\": %.0f, ",
      width, height, gpu, microseconds (&cuda, &params, &frame, true), cpu);
  print_difference (&c, &cuda, width * height);
  g_print ("\"memory_mb\": %.0f, \"fft_size\": [%d, %d], ",
      ((double) before - (double) free_memory ()) / 1e6, cuda.ftp.job.frame.spectrum.width,
      cuda.ftp.job.frame.spectrum.height);
  g_print ("\"with_glints\": %.0f, ", time_glints (&cuda, &frame));
  g_print ("\"with_planes\": %.0f}\n", time_planes (&cuda, &frame));

  if (!cuv_release (&host) || !cuv_release (&device))
    g_error ("%s", device.error);
  MUST (cudaFreeHost (frame.pinned_picture));
  MUST (cudaFreeHost (frame.pinned_heights));
  picture_clear (&frame.picture);
}

/* Sizes over twice --height are left out. */
void
bench_ftp (Check *check)
{
  static const int sizes[][2] = { { 256, 256 }, { 512, 512 }, { 1024, 1024 }, { 1920, 1080 },
    { 2048, 2048 }, { 4096, 4096 } };

  if (!bench_wants (check, "cudaftp"))
    return;
  for (size_t i = 0; i < G_N_ELEMENTS (sizes) && sizes[i][1] <= 2 * check->height; i++)
    bench_size (check, sizes[i][0], sizes[i][1]);
}
