watches_threads = 'thread' in get_option('b_sanitize')

elements = executable('elements',
  'arrays.c',
  'bins.c',
  'buffers.c',
  'compare.c',
  'comparison.c',
  'endurance.c',
  'failures.c',
  'ftp.c',
  'lifecycle.c',
  'live.c',
  'main.c',
  'measures.c',
  'pairing.c',
  'player.c',
  'properties.c',
  'results.c',
  'rig.c',
  'seeks.c',
  'streams.c',
  'subjects.c',
  'subjects/chain.c',
  'subjects/compare.c',
  'subjects/convert.c',
  'subjects/convolve.c',
  'subjects/corners.c',
  'subjects/fringesrc.c',
  'subjects/ftp.c',
  'subjects/histeq.c',
  'subjects/integral.c',
  'subjects/match.c',
  'subjects/median.c',
  'subjects/redact.c',
  'subjects/resize.c',
  'subjects/stats.c',
  'subjects/tensor.c',
  'waits.c',
  watches_threads ? 'locks.c' : [],
  have_cuda ? 'gpu.c' : [],
  build_by_default: false,
  include_directories: '../../gst',
  dependencies: [gst_deps, api_dep, kernels_dep,
    dependency('gstreamer-check-1.0'),
    dependency('gstreamer-controller-1.0')])
test_programs += elements

# Only an instrumented program can load such a plugin, so it is kept from GStreamer's scanner, and
# pytest does not run this. The order of locks is not checked: only GStreamer's own would be seen.
if watches_threads
  test('races', elements,
    args: ['-p', '/cpu/properties_change_during_10000_frames', '--gst-plugin-load', plugin.full_path()],
    depends: plugin,
    timeout: 1200,
    env: {
      'GST_PLUGIN_PATH': '',
      'GST_REGISTRY': meson.project_build_root() / 'registry.bin',
      'G_DEBUG': 'fatal-warnings',
      'G_SLICE': 'always-malloc',
      'TSAN_OPTIONS': 'halt_on_error=1 detect_deadlocks=0 suppressions="@0@"'.format(
        meson.current_source_dir() / 'races.supp'),
    })
endif
