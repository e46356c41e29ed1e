subdir('toolkit')

kernel_sources = files(
  'compare/combine.c',
  'compare/errors.c',
  'convert/convert.c',
  'convert/plan.c',
  'convolve/choice.c',
  'convolve/convolve.c',
  'convolve/fourier.c',
  'convolve/named.c',
  'convolve/weights.c',
  'copy/copy.c',
  'core/runner.c',
  'corners/corners.c',
  'draw/draw.c',
  'fft/fft.c',
  'ftp/carrier.c',
  'ftp/demodulate.c',
  'ftp/ftp.c',
  'ftp/surface.c',
  'ftp/view.c',
  'gray/gray.c',
  'health/health.c',
  'histeq/histeq.c',
  'histeq/plan.c',
  'integral/integral.c',
  'integral/local.c',
  'luma/luma.c',
  'match/match.c',
  'match/match_steps.c',
  'median/median.c',
  'relight/relight.c',
  'scene/scene.c',
  'ssim/scales.c',
  'ssim/ssim.c',
  'stats/stats.c',
  'unwrap/unwrap.c',
)
kernel_deps = [cc.find_library('m'), dependency('kissfft-float', include_type: 'system')]

if have_cuda
  kernel_sources += compile_cuda.process(
    'compare/combine.cu',
    'compare/errors.cu',
    'convert/aligned.cu',
    'convert/convert.cu',
    'convert/yuv420.cu',
    'convolve/convolve.cu',
    'convolve/dense.cu',
    'convolve/fourier.cu',
    'convolve/separable.cu',
    'convolve/small.cu',
    'copy/copy.cu',
    'core/runner.cu',
    'draw/draw.cu',
    'fft/fft.cu',
    'ftp/carrier.cu',
    'ftp/demodulate.cu',
    'ftp/surface.cu',
    'ftp/view.cu',
    'gray/gray.cu',
    'health/health.cu',
    'histeq/histeq.cu',
    'histeq/maps.cu',
    'integral/integral.cu',
    'integral/local.cu',
    'luma/luma.cu',
    'median/bitwise.cu',
    'median/extreme.cu',
    'median/median.cu',
    'median/sliding.cu',
    'median/squares.cu',
    'relight/relight.cu',
    'ssim/ssim.cu',
    'stats/deep_stats.cu',
    'stats/stats.cu',
    'unwrap/unwrap.cu',
  )
  # These share floating-point expressions with their C versions, and must round them alike.
  kernel_sources += compile_cuda.process(
    'corners/corners.cu',
    'match/match_steps.cu',
    extra_args: '-fmad=false')
  kernel_deps += [cudart_dep, cc.find_library('cufft', dirs: cuda_library_dirs)]
endif

kernel_args = ['-DCUV_HAVE_CUDA=@0@'.format(have_cuda.to_int())]
kernels_dep = declare_dependency(
  link_with: static_library('kernels', kernel_sources, c_args: kernel_args, dependencies: kernel_deps),
  compile_args: kernel_args,
  include_directories: '.',
  dependencies: kernel_deps)
