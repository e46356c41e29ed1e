subdir('elements')
if have_cuda
  subdir('check')
  subdir('trace')
endif
