executable('values',
  'values.c',
  '../../gst/common/support/json.c',
  '../../gst/common/support/settings.c',
  include_directories: '../../gst',
  dependencies: gst_deps)
