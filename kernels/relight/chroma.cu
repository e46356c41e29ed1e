#include "relight/chroma.cuh"

template <typename Sample>
static __global__ void
__launch_bounds__ (SITES_THREADS) chroma_kernel (const __grid_constant__ YuvFrame frame)
{
  using Run = Samples<Sample>;
  const CuvPlane &src = frame.src.plane[0], &dst = frame.dst.plane[0];
  SiteRun<Sample> sites (frame);
  Bytes<16> before[2], after[2];

  if (!sites.inside ())
    return;
  sites.fetch_luma (src, before);
  sites.fetch_luma (dst, after);
  sites.fetch_chroma ();
  sites.follow ({ Run::decode (src, before[0]), Run::decode (src, before[1]) },
      { Run::decode (dst, after[0]), Run::decode (dst, after[1]) });
}

bool
cuv_chroma_cuda (CuvRunner *runner, const CuvSites *sites, const CuvImage *src, const CuvImage *dst)
{
  const YuvFrame frame = { *src, *dst, *sites };
  const auto kernel = src->plane[0].bytes == 1 ? chroma_kernel<uint8_t> : chroma_kernel<uint16_t>;

  kernel<<<frame.grid (), SITES_THREADS, 0, runner->stream>>> (frame);
  return CUV_LAUNCHED (runner);
}
