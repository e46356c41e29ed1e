test_programs += executable('values',
  'values.c',
  '../../gst/common/support/json.c',
  '../../gst/common/support/settings.c',
  build_by_default: false,
  include_directories: '../../gst',
  dependencies: gst_deps)
