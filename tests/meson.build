test_programs = []
subdir('benchmark')
subdir('check')
subdir('elements')
subdir('neighbours')
subdir('parsers')
subdir('regions')
subdir('released')
subdir('values')
if have_cuda
  subdir('trace')
endif
alias_target('test-programs', test_programs)
