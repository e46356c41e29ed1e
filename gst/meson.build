gst_deps = [
  dependency('gstreamer-base-1.0', version: gst_version),
  dependency('gstreamer-video-1.0', version: gst_version),
]
if gst_deps[0].version().version_compare('>= 1.24')
  gst_deps += dependency('gstreamer-analytics-1.0')
endif

picture_sources = files('common/pictures/bmp.c', 'common/pictures/jpeg.c', 'common/pictures/png.c',
  'common/pictures/pnm.c', 'common/pictures/read.c', 'common/pictures/tiff.c', 'common/pictures/write.c')
picture_deps = [dependency('libexif'), dependency('libjpeg'), dependency('libpng'),
  dependency('libtiff-4', version: '>= 4.5')]
pictures_dep = declare_dependency(link_with: static_library('pictures', picture_sources,
  dependencies: [gst_deps, picture_deps, kernels_dep.partial_dependency(includes: true, compile_args: true)]))

yaml_dep = dependency('yaml-0.1')

plugin_sources = files('analysis/blobs.c',
  'analysis/corners.c',
  'analysis/font.c',
  'analysis/integral.c',
  'analysis/match.c',
  'analysis/motion.c',
  'analysis/overlay.c',
  'analysis/panel.c',
  'analysis/stats.c',
  'analysis/stats_basic.c',
  'analysis/stats_regions.c',
  'common/base/arrays.c',
  'common/base/backend.c',
  'common/base/depth.c',
  'common/base/filter.c',
  'common/base/filter_caps.c',
  'common/base/filter_frames.c',
  'common/base/gaps.c',
  'common/base/meta.c',
  'common/base/negotiation.c',
  'common/base/producer.c',
  'common/base/qos.c',
  'common/base/results.c',
  'common/base/route.c',
  'common/base/shared.c',
  'common/device/device.c',
  'common/device/pool.c',
  'common/device/transfers.c',
  'common/support/element.c',
  'common/support/json.c',
  'common/support/lines.c',
  'common/support/series.c',
  'common/support/settings.c',
  'common/text/areas.c',
  'common/text/calibration.c',
  'common/text/file.c',
  'common/text/kernel.c',
  'common/text/lists.c',
  'common/text/numbers.c',
  'common/text/transforms.c',
  'common/video/analytics.c',
  'common/video/bayer.c',
  'common/video/caps.c',
  'common/video/capture.c',
  'common/video/coverage.c',
  'common/video/format.c',
  'common/video/planar.c',
  'common/video/regions.c',
  'common/video/still.c',
  'comparison/adapting.c',
  'comparison/aggregator.c',
  'comparison/aggregator_caps.c',
  'comparison/aggregator_content.c',
  'comparison/aggregator_events.c',
  'comparison/aggregator_frames.c',
  'comparison/bin_input.c',
  'comparison/compare.c',
  'comparison/dropping.c',
  'comparison/flow.c',
  'comparison/matching.c',
  'comparison/pairing.c',
  'comparison/reference_pad.c',
  'comparison/summary.c',
  'filters/convert.c',
  'filters/convolve.c',
  'filters/debayer.c',
  'filters/debayer_caps.c',
  'filters/denoise.c',
  'filters/draw.c',
  'filters/draw_atlas.c',
  'filters/draw_overlays.c',
  'filters/draw_text.c',
  'filters/held.c',
  'filters/histeq.c',
  'filters/levels.c',
  'filters/levels_caps.c',
  'filters/levels_files.c',
  'filters/median.c',
  'filters/redact.c',
  'geometry/align.c',
  'geometry/align_reference.c',
  'geometry/methods.c',
  'geometry/orientation.c',
  'geometry/resize.c',
  'geometry/sizes.c',
  'geometry/tensor.c',
  'geometry/warp.c',
  'geometry/warp_settings.c',
  'geometry/warping.c',
  'plugin.c',
  'profilometry/files.c',
  'profilometry/fringesrc.c',
  'profilometry/ftp.c',
  'profilometry/ftp_properties.c',
  'profilometry/raised_planes.c',
  'profilometry/reference_image.c',
)

if have_cuda
  gst_deps += declare_dependency(
    compile_args: '-DGST_USE_UNSTABLE_API',
    dependencies: [cuda_headers_dep, dependency('gstreamer-cuda-1.0', version: gst_version)])
  plugin_sources += files('common/device/cuda.c', 'common/device/memory.c')
else
  plugin_sources += files('common/device/nocuda.c')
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

have_nvtx = have_cuda and cc.has_header('nvtx3/nvToolsExt.h', dependencies: cuda_headers_dep)

plugin = shared_module('gstcudavision', plugin_sources,
  c_args: ['-DPACKAGE="@0@"'.format(meson.project_name()), '-DVERSION="@0@"'.format(meson.project_version()),
    '-DCUV_HAVE_NVTX=@0@'.format(have_nvtx.to_int())],
  link_args: ['-Wl,--exclude-libs,ALL'],
  dependencies: [gst_deps, kernels_dep, pictures_dep, yaml_dep,
    dependency('pangocairo', include_type: 'system')],
  install: true,
  install_dir: plugin_dir,
  install_rpath: cufft_rpath)

subdir('api')
