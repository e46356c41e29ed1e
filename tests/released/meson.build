test_programs += executable('interface', 'interface.c',
  build_by_default: false,
  dependencies: [dependency('gstreamer-video-1.0'), dependency('gmodule-no-export-2.0'),
    api_dep.partial_dependency(includes: true)])
