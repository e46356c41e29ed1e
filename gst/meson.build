gst_deps = [
  dependency('gstreamer-base-1.0', version: gst_version),
  dependency('gstreamer-video-1.0', version: gst_version),
]
subdir('base')
shared_sources = base_sources + files(
  'device/device.c',
  'device/pool.c',
  'image/capture.c',
  'image/still.c',
  'overlay/font.c',
  'overlay/overlay.c',
  'overlay/panel.c',
  'results/arrays.c',
  'results/json.c',
  'results/results.c',
  'results/summary.c',
  'surface/files.c',
  'surface/reference.c',
  'text/kernel.c',
  'text/lists.c',
)
element_sources = files(
  'compare.c',
  'convert.c',
  'convolve.c',
  'corners.c',
  'fringesrc.c',
  'ftp.c',
  'histeq.c',
  'integral.c',
  'match.c',
  'median.c',
  'stats.c',
)

if have_cuda
  gst_deps += declare_dependency(
    compile_args: '-DGST_USE_UNSTABLE_API',
    dependencies: [cuda_headers_dep, dependency('gstreamer-cuda-1.0', version: gst_version)])
  shared_sources += files('device/cuda.c', 'device/memory.c')
else
  shared_sources += files('device/nocuda.c')
endif

# GStreamer does not look under the default prefix. A prefix that was chosen gets every file.
plugin_dir = get_option('plugin_dir')
if plugin_dir == '' and get_option('prefix') == '/usr/local'
  plugin_dir = dependency('gstreamer-1.0').get_variable('pluginsdir')
elif plugin_dir == ''
  plugin_dir = get_option('libdir') / 'gstreamer-1.0'
endif

# The loader may not know the toolkit, and GStreamer blacklists a plugin that fails to load.
cufft_rpath = ''
if have_cuda and cuda_root != '/usr'
  cufft_rpath = run_command('realpath', '-eq', cuda_library_dirs, check: false).stdout().split('\n')[0]
endif

plugin = shared_module('gstcudavision', 'plugin.c', shared_sources, element_sources,
  c_args: ['-DPACKAGE="@0@"'.format(meson.project_name()), '-DVERSION="@0@"'.format(meson.project_version())],
  link_args: ['-Wl,--exclude-libs,ALL'],
  dependencies: [gst_deps, kernels_dep],
  install: true,
  install_dir: plugin_dir,
  install_rpath: cufft_rpath)

subdir('api')
