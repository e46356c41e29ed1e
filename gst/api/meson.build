api_library = shared_library('gstcudavision-1.0', have_cuda ? ['context.c', 'frame.c'] : 'nocuda.c',
  include_directories: '..',
  dependencies: [gst_deps, kernels_dep.partial_dependency(includes: true, compile_args: true)],
  soversion: 0,
  install: true)
install_headers('cudavision.h', subdir: 'gstreamer-1.0/gst/cudavision')
import('pkgconfig').generate(api_library,
  name: 'gstreamer-cudavision-1.0',
  description: 'Device pointers of the frames that the cudavision elements put out',
  requires: 'gstreamer-1.0',
  subdirs: ['gstreamer-1.0', 'gstreamer-1.0/gst/cudavision'])

api_dep = declare_dependency(link_with: api_library, include_directories: '.')
