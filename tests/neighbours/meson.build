executable('change', 'change.c', dependencies: gst_deps)
