api_sources = files('array.c', 'dlpack.c', 'files.c', 'picture.c', 'python.c', 'release.c', 'tap.c', 'view.c',
  '../common/video/analytics.c', '../common/video/regions.c')
api_sources += have_cuda ? files('context.c', 'driver.c', 'fence.c', 'frame.c') : files('nocuda.c')

api_library = shared_library('gstcudavision-1.0', api_sources,
  include_directories: '..',
  dependencies: [gst_deps, pictures_dep, cc.find_library('m'), kernels_dep.partial_dependency(includes: true, compile_args: true)],
  soversion: 0,
  install: true)
install_headers('cudavision.h', subdir: 'gstreamer-1.0/gst/cudavision')
import('pkgconfig').generate(api_library,
  name: 'gstreamer-cudavision-1.0',
  description: 'Device pointers of the frames and arrays that the cudavision elements put out',
  requires: 'gstreamer-1.0',
  subdirs: ['gstreamer-1.0', 'gstreamer-1.0/gst/cudavision'])

api_dep = declare_dependency(link_with: api_library, include_directories: '.')
