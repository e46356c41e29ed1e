test_programs += executable('play', 'play.c', build_by_default: false, dependencies: gst_deps)
