subdir('toolkit')

kernel_sources = files(
  'convert/convert.c',
  'convert/plan.c',
  'convolve/convolve.c',
  'convolve/weights.c',
  'copy/copy.c',
  'core/runner.c',
  'corners/corners.c',
  'draw/draw.c',
  'fft/fft.c',
  'health/health.c',
  'histeq/histeq.c',
  'integral/integral.c',
  'integral/local.c',
  'luma/luma.c',
  'match/match.c',
  'match/match_steps.c',
  'median/median.c',
  'stats/stats.c',
)
kernel_deps = [cc.find_library('m'), dependency('kissfft-float', include_type: 'system')]

if have_cuda
  kernel_sources += compile_cuda.process(
    'convert/convert.cu',
    'convert/yuv420.cu',
    'convolve/convolve.cu',
    'convolve/dense.cu',
    'convolve/separable.cu',
    'copy/copy.cu',
    'core/runner.cu',
    'draw/draw.cu',
    'fft/fft.cu',
    'health/health.cu',
    'histeq/histeq.cu',
    'integral/integral.cu',
    'integral/local.cu',
    'luma/luma.cu',
    'median/median.cu',
    'stats/deep_stats.cu',
    'stats/stats.cu',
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
