test_programs += executable('parsers',
  'parsers.c',
  '../../gst/common/text/file.c',
  '../../gst/common/text/kernel.c',
  '../../gst/common/text/lists.c',
  build_by_default: false,
  include_directories: '../../gst',
  dependencies: [gst_deps, kernels_dep.partial_dependency(includes: true, compile_args: true)])

test_programs += executable('areas',
  'areas.c',
  '../../gst/common/text/areas.c',
  '../../gst/common/text/file.c',
  '../../gst/common/text/kernel.c',
  '../../gst/common/video/coverage.c',
  build_by_default: false,
  include_directories: '../../gst',
  dependencies: [gst_deps, cc.find_library('m'),
    kernels_dep.partial_dependency(includes: true, compile_args: true)])

test_programs += executable('transforms',
  'transforms.c',
  '../../gst/common/text/calibration.c',
  '../../gst/common/text/file.c',
  '../../gst/common/text/kernel.c',
  '../../gst/common/text/transforms.c',
  build_by_default: false,
  include_directories: '../../gst',
  dependencies: [gst_deps, kernels_dep, yaml_dep])
