if have_cuda
  subdir('check')
endif
