cupti_args = cuda_root == '/usr' ? [] : ['-isystem' + cuda_root / 'extras/CUPTI/include']
cupti = cc.find_library('cupti', dirs: cuda_library_dirs, required: false)
if cupti.found()
  shared_module('trace', 'trace.c', name_prefix: '', c_args: cupti_args,
    dependencies: [cuda_headers_dep, cupti])
endif
if have_nvtx
  shared_module('ranges', 'ranges.c', name_prefix: '', dependencies: cuda_headers_dep)
endif
