#include "convolve/fourier.h"

#include <stdlib.h>

#include "copy/copy.h"

#define LARGEST_SIDE 1024
/* On the GPU a batch of up to this many points stays in the L2 cache between its steps. */
#define BATCH_POINTS (3 << 20)

static bool
cuv_gather_blocks_c (CuvRunner *runner, const CuvBlocks *blocks)
{
  for (int i = 0; i < 2 * blocks->n_arrays; i++) {
    const CuvBlockPlace place = cuv_place_block (blocks, blocks->first_block + i);
    CuvComplex *point = blocks->arrays + i / 2 * blocks->width * blocks->height;

    for (int y = 0; y < blocks->height; y++)
      for (int x = 0; x < blocks->width; x++, point++)
        *(i % 2 ? &point->im : &point->re) = cuv_block_load (blocks, &place, x, y);
  }
  return true;
}

static bool
cuv_scatter_blocks_c (CuvRunner *runner, const CuvBlocks *blocks)
{
  for (int i = 0; i < 2 * blocks->n_arrays; i++) {
    const CuvBlockPlace place = cuv_place_block (blocks, blocks->first_block + i);

    for (int y = 0; y < blocks->step_y; y++) {
      const CuvComplex *row = blocks->arrays + (i / 2 * blocks->height + y) * blocks->width;

      for (int x = 0; x < blocks->step_x; x++)
        cuv_block_store (blocks, &place, x, y, i % 2 ? row[x].im : row[x].re);
    }
  }
  return true;
}

/* The side of block that covers a side of the plane with the fewest points. */
static int
block_side (int plane_side, int kernel_side)
{
  int best = LARGEST_SIDE;

  for (int side = LARGEST_SIDE / 2; side >= kernel_side && side >= 16; side /= 2)
    if (cuv_div_up (plane_side, side - kernel_side + 1) * side <=
        cuv_div_up (plane_side, best - kernel_side + 1) * best)
      best = side;
  return best;
}

static CuvImage
as_bytes (CuvComplex *array, const CuvFft *fft)
{
  const int row = fft->width * (int) sizeof *array;

  return (CuvImage){ 1, { { (uint8_t *) array, row, row, fft->height, 1, 1, 8, 0 } } };
}

/* The kernel goes through the first of a batch of arrays, which saves it a plan of its own. */
static bool
make_spectrum (CuvRunner *runner, const CuvConvolve *params, const CuvFft *fft, CuvComplex *arrays,
    CuvComplex *kernel)
{
  const int points = fft->width * fft->height;
  const CuvImage from = as_bytes (arrays, fft), to = as_bytes (kernel, fft);
  CuvComplex *host = calloc (points, sizeof *host);

  if (!host)
    return cuv_fail (runner, "no memory for the kernel's spectrum");
  for (int j = 0; j < params->height; j++)
    for (int i = 0; i < params->width; i++)
      host[j * fft->width + i].re =
          (float) (cuv_convolve_weight (params, i, j) / params->divisor / points);

  const bool ok = cuv_upload (runner, arrays, host, points * sizeof *host, "for new weights") &&
      CUV_RUN (cuv_fft, runner, fft, arrays, arrays) && CUV_RUN (cuv_copy, runner, &from, &to);
  free (host);
  return ok;
}

static CuvBlocks
plan_blocks (const CuvConvolve *params, const CuvImage *src, const CuvImage *dst)
{
  CuvBlocks blocks = {
    .src = *src,
    .dst = *dst,
    .width = block_side (src->plane[0].width, params->width),
    .height = block_side (src->plane[0].height, params->height),
    .anchor_x = params->anchor_x,
    .anchor_y = params->anchor_y,
    .border = params->border,
    .bias = (float) params->bias,
    .absolute = params->absolute,
  };

  blocks.src.n_planes = cuv_filtered_planes (params->chroma, src);
  blocks.step_x = blocks.width - params->width + 1;
  blocks.step_y = blocks.height - params->height + 1;
  return blocks;
}

bool
cuv_convolve_fourier (CuvRunner *runner, CuvCache *spectrum, const CuvConvolve *params,
    const CuvImage *src, const CuvImage *dst)
{
  CuvBlocks blocks = plan_blocks (params, src, dst);
  const int points = blocks.width * blocks.height;
  int n_blocks = 0;

  for (int i = 0; i < blocks.src.n_planes; i++)
    n_blocks += cuv_plane_blocks (&blocks, &src->plane[i]);
  const int pairs = cuv_div_up (n_blocks, 2);
  const int batches = 1 + (pairs - 1) / (runner->cuda ? BATCH_POINTS / points : 1);
  blocks.n_arrays = batches > 1 ? cuv_div_up (pairs, batches) : pairs;

  const CuvFft forward = { CUV_FFT_FORWARD, blocks.width, blocks.height, blocks.n_arrays };
  const CuvFft inverse = { CUV_FFT_INVERSE, blocks.width, blocks.height, blocks.n_arrays };
  const size_t size = sizeof (CuvComplex) * points;
  CuvComplex *kernel = cuv_convolve_open_cache (
      runner, spectrum, size, params, (CuvKey){ &forward, sizeof forward });

  cuv_note_method (runner, "convolution", "fft");
  blocks.arrays = kernel ? cuv_scratch (runner, size * blocks.n_arrays) : NULL;
  if (!blocks.arrays)
    return false;
  spectrum->valid =
      spectrum->valid || make_spectrum (runner, params, &forward, blocks.arrays, kernel);

  bool ok = spectrum->valid && CUV_RUN (cuv_pass, runner, params->chroma, src, dst);
  for (; ok && blocks.first_block < n_blocks; blocks.first_block += 2 * blocks.n_arrays) {
    ok = CUV_RUN (cuv_gather_blocks, runner, &blocks) &&
        CUV_RUN (cuv_fft, runner, &forward, blocks.arrays, blocks.arrays) &&
        CUV_RUN (cuv_correlate, runner, blocks.arrays, blocks.n_arrays, kernel, points, 1) &&
        CUV_RUN (cuv_fft, runner, &inverse, blocks.arrays, blocks.arrays) &&
        CUV_RUN (cuv_scatter_blocks, runner, &blocks);
  }
  return ok;
}
