subdir('benchmark')
subdir('elements')
subdir('parsers')
subdir('released')
if have_cuda
  subdir('check')
  subdir('trace')
endif
