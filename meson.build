project('gst-cudavision', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=release', 'debug=true'])

cc = meson.get_compiler('c')
gst_version = '>= 1.22'

# Virtual functions ignore some of their parameters. Fusing a multiply with an add would change
# results that must equal OpenCV's to the bit.
add_project_arguments('-Wno-unused-parameter', '-Wshadow', '-Wmissing-prototypes', '-Wvla',
  '-ffp-contract=off', '-fno-math-errno', '-fvisibility=hidden', language: 'c')

subdir('kernels')
subdir('gst')
subdir('pipelines')
if get_option('tests')
  subdir('tests')
endif

summary('Backends', have_cuda ? 'cuda and cpu' : 'cpu only: built without CUDA')
summary('Plugin folder', get_option('prefix') / plugin_dir)
if have_cuda
  summary('CUDA toolkit', [cuda_version, nvcc.full_path()], list_sep: ', ')
  summary('GPU architectures', gpu_archs, list_sep: ', ')
endif
