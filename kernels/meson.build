subdir('toolkit')

kernel_files = [
  'blobs/blobs.c',
  'blobs/blobs.cu',
  'blobs/otsu.c',
  'blobs/otsu.cu',
  'compare/combine.c',
  'compare/combine.cu',
  'compare/errors.c',
  'compare/errors.cu',
  'convert/aligned.cu',
  'convert/convert.c',
  'convert/convert.cu',
  'convert/fields.c',
  'convert/plan.c',
  'convert/yuv420.cu',
  'convolve/choice.c',
  'convolve/convolve.c',
  'convolve/convolve.cu',
  'convolve/dense.cu',
  'convolve/fourier.c',
  'convolve/fourier.cu',
  'convolve/named.c',
  'convolve/separable.cu',
  'convolve/small.cu',
  'convolve/small_separable.cu',
  'convolve/weights.c',
  'copy/copy.c',
  'copy/copy.cu',
  'core/cache.c',
  'core/history.c',
  'core/runner.c',
  'core/runner.cu',
  'corners/corners.c',
  'corners/corners.cu',
  'draw/draw.c',
  'draw/draw.cu',
  'fft/correlate.c',
  'fft/correlate.cu',
  'fft/fft.c',
  'fft/fft.cu',
  'ftp/carrier.c',
  'ftp/carrier.cu',
  'ftp/demodulate.c',
  'ftp/demodulate.cu',
  'ftp/ftp.c',
  'ftp/surface.c',
  'ftp/surface.cu',
  'ftp/view.c',
  'ftp/view.cu',
  'gray/gray.c',
  'gray/gray.cu',
  'health/health.c',
  'health/health.cu',
  'histeq/histeq.c',
  'histeq/histeq.cu',
  'histeq/luts.cu',
  'histeq/plan.c',
  'integral/integral.c',
  'integral/integral.cu',
  'integral/local.c',
  'integral/local.cu',
  'luma/luma.c',
  'luma/luma.cu',
  'match/match.c',
  'match/match_steps.c',
  'match/match_steps.cu',
  'median/bitwise.cu',
  'median/extreme.cu',
  'median/few.cu',
  'median/median.c',
  'median/median.cu',
  'median/sliding.cu',
  'median/squares.cu',
  'paint/paint.c',
  'paint/paint.cu',
  'redact/plan.c',
  'redact/redact.c',
  'redact/redact.cu',
  'relight/relight.c',
  'relight/relight.cu',
  'resize/frame.c',
  'resize/general.cu',
  'resize/halve.cu',
  'resize/linear.cu',
  'resize/pillow.cu',
  'resize/resize.c',
  'resize/resize.cu',
  'scene/scene.c',
  'ssim/scales.c',
  'ssim/ssim.c',
  'ssim/ssim.cu',
  'stats/boxes.c',
  'stats/boxes.cu',
  'stats/deep_stats.cu',
  'stats/stats.c',
  'stats/stats.cu',
  'tensor/tensor.c',
  'thumbnail/thumbnail.c',
  'thumbnail/thumbnail.cu',
  'unwrap/unwrap.c',
  'unwrap/unwrap.cu',
  'widen/widen.c',
  'widen/widen.cu',
]
# These gain from instructions that only some GPUs have: asynchronous copies (Tile::stage), warp
# reductions (core/totals.cuh), packed minima, or from more resident blocks. For the others, nvcc's slow front end runs only once.
gpu_specific = [
  'compare/errors.cu',
  'convolve/dense.cu',
  'convolve/separable.cu',
  'convolve/small.cu',
  'convolve/small_separable.cu',
  'health/health.cu',
  'histeq/histeq.cu',
  'histeq/luts.cu',
  'match/match_steps.cu',
  'median/extreme.cu',
  'median/few.cu',
  'median/squares.cu',
  'paint/paint.cu',
  'resize/linear.cu',
  'ssim/ssim.cu',
  'stats/deep_stats.cu',
  'stats/stats.cu',
]
# These share floating-point expressions with their C versions, and must round them alike.
without_fma = ['corners/corners.cu', 'match/match_steps.cu', 'redact/redact.cu',
  'resize/linear.cu', 'resize/resize.cu']

kernel_sources = []
foreach file : kernel_files
  if file.endswith('.c')
    kernel_sources += files(file)
  elif have_cuda
    flags = file in gpu_specific ? for_each_gpu : for_any_gpu
    flags += file in without_fma ? ['-fmad=false'] : []
    kernel_sources += compile_cuda.process(file, extra_args: flags,
      preserve_path_from: meson.current_source_dir())
  endif
endforeach

kernel_deps = [cc.find_library('m'), dependency('kissfft-float', include_type: 'system')]
if have_cuda
  kernel_deps += [cudart_dep, cc.find_library('cufft', dirs: cuda_library_dirs)]
endif

kernel_args = ['-DCUV_HAVE_CUDA=@0@'.format(have_cuda.to_int())]
kernels_dep = declare_dependency(
  link_with: static_library('kernels', kernel_sources, c_args: kernel_args, dependencies: kernel_deps),
  compile_args: kernel_args,
  include_directories: '.',
  dependencies: kernel_deps)
