cupti_args = cuda_root == '/usr' ? [] : ['-isystem' + cuda_root / 'extras/CUPTI/include']
cupti = cc.find_library('cupti', dirs: cuda_library_dirs, required: false)
if cupti.found()
  test_programs += shared_module('trace', 'trace.c', name_prefix: '', c_args: cupti_args,
    build_by_default: false, dependencies: [cuda_headers_dep, cupti])
endif
if have_nvtx
  test_programs += shared_module('ranges', 'ranges.c', name_prefix: '',
    build_by_default: false, dependencies: cuda_headers_dep)
endif
