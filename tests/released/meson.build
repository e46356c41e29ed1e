executable('interface', 'interface.c',
  dependencies: [dependency('gstreamer-video-1.0'), dependency('gmodule-no-export-2.0'),
    api_dep.partial_dependency(includes: true)])
