test_programs += shared_module('gstaddregions', 'addregions.c',
  build_by_default: false, dependencies: gst_deps)
