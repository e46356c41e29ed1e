executable('embed', 'embed.c',
  dependencies: [api_dep, dependency('gstreamer-1.0'), dependency('gmodule-no-export-2.0')])
