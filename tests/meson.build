subdir('benchmark')
subdir('elements')
subdir('parsers')
if have_cuda
  subdir('check')
  subdir('trace')
endif
