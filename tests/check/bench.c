/* Times an operation, NPP's counterpart and a copy of as many bytes, all in the same way. */
#include "check.h"
#include "copy/copy.h"

#define FRAMES 16 /* In rotation, which at 4K is several times the largest L2 cache. */
#define CALLS 64
#define RUNS 5
#define LONGEST_RUN_MS 20.0f /* Slow operations get fewer calls. */

void
bench_begin (Check *check)
{
  struct cudaDeviceProp device;

  MUST (cudaGetDeviceProperties (&device, 0));
  g_print ("%s, CUDA %d.%d, %dx%d, microseconds per frame\n", device.name, CUDART_VERSION / 1000,
      CUDART_VERSION % 1000 / 10, check->width, check->height);
  g_print ("\n| Operation | Time | Copy | NPP | Speed against NPP |\n|---|--:|--:|--:|--:|\n");
}

/* Every frame has the first one's content, which is all that the host has to make. */
static void
make_frames (Check *check, Picture *frames, const Format *format, int height, Fill fill)
{
  for (int i = 0; i < FRAMES; i++) {
    picture_init (&frames[i], format, check->width, height, NULL, false);
    if (i == 0)
      picture_fill (frames, fill, check->rand);
    for (int plane = 0; i > 0 && plane < frames->host.n_planes; plane++)
      MUST (cudaMemcpy (frames[i].block[plane].device, frames->block[plane].device,
          frames->block[plane].size, cudaMemcpyDeviceToDevice));
  }
}

static void
clear_frames (Picture *frames)
{
  for (int i = 0; i < FRAMES; i++)
    picture_clear (&frames[i]);
}

static int
compare_floats (const void *a, const void *b)
{
  return (*(const float *) a > *(const float *) b) - (*(const float *) a < *(const float *) b);
}

static float
time_calls (CuvRunner *runner, Operation operation, const void *params, const Picture *src,
    const Picture *dst, int first, int calls)
{
  cudaEvent_t start, end;
  float milliseconds;

  MUST (cudaEventCreate (&start));
  MUST (cudaEventCreate (&end));
  MUST (cudaEventRecord (start, runner->stream));
  for (int i = first; i < first + calls; i++)
    if (!operation (runner, params, &src[i % FRAMES].device, &dst[i % FRAMES].device))
      g_error ("%s", runner->error);
  MUST (cudaEventRecord (end, runner->stream));
  MUST (cudaEventSynchronize (end));
  MUST (cudaEventElapsedTime (&milliseconds, start, end));
  MUST (cudaEventDestroy (start));
  MUST (cudaEventDestroy (end));
  return milliseconds / (float) calls;
}

static double
microseconds (CuvRunner *runner, Operation operation, const void *params, const Picture *src,
    const Picture *dst)
{
  float runs[RUNS];

  /* The first call allocates and plans. */
  runner->primed = false;
  time_calls (runner, operation, params, src, dst, 0, 1);
  const float one = time_calls (runner, operation, params, src, dst, 1, 1);
  const int calls = (int) CLAMP (LONGEST_RUN_MS / one, 1, CALLS);

  for (int run = 0; run < RUNS; run++)
    runs[run] = time_calls (runner, operation, params, src, dst, 2 + run * calls, calls);
  qsort (runs, RUNS, sizeof (float), compare_floats);
  return 1000.0 * runs[RUNS / 2];
}

static bool
copy (CuvRunner *runner, const void *params, const CuvImage *src, const CuvImage *dst)
{
  return cuv_copy_cuda (runner, src, dst);
}

static size_t
count_bytes (const CuvImage *image)
{
  size_t bytes = 0;

  for (int i = 0; i < image->n_planes; i++)
    bytes += (size_t) cuv_row_bytes (&image->plane[i]) * image->plane[i].height;
  return bytes;
}

void
bench_row (Check *check, const BenchRow *row)
{
  Picture src[FRAMES], dst[FRAMES];
  const Operation peer = check_peer (check, row->peer);

  make_frames (check, src, row->in, check->height, row->fill);
  make_frames (check, dst, row->out ? row->out : &gray8, check->height, FILL_FLAT);
  const size_t traffic = count_bytes (&src->host) + (row->out ? count_bytes (&dst->host) : 0);
  const double ours = microseconds (&check->cuda, row->operation, row->params, src, dst);
  const double theirs = peer ? microseconds (&check->cuda, peer, &row->peer_size, src, dst) : 0;
  clear_frames (src);
  clear_frames (dst);

  make_frames (check, src, &gray8, (int) (traffic / 2 / check->width), FILL_NOISE);
  make_frames (check, dst, &gray8, src->host.plane[0].height, FILL_FLAT);
  g_print (
      "| %s | %.1f | %.1f |", row->name, ours, microseconds (&check->cuda, copy, NULL, src, dst));
  if (peer)
    g_print (" %.1f | %.1fx |\n", theirs, theirs / ours);
  else
    g_print (" | |\n");
  clear_frames (src);
  clear_frames (dst);
}
