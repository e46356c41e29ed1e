# Finds the CUDA toolkit, and defines have_cuda, cudart_dep, and compile_cuda with its arguments
# for_each_gpu and for_any_gpu. nvcc is driven directly because each Meson release knows only the toolkits that came before it.

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
have_cuda = nvcc.found()
if not have_cuda
  if get_option('cuda').auto()
    warning('nvcc was not found: the elements will run on the CPU only')
  endif
  subdir_done()
endif

# The nvcc on the PATH may be a wrapper. A distribution's toolkit has no root of its own.
cuda_root = '/usr'
foreach line : run_command(nvcc, '--dryrun', '-c', '-x', 'cu', '/dev/null', check: true).stderr().split('\n')
  if line.startswith('#$ TOP=')
    cuda_root = line.substring(7)
  endif
endforeach
cuda_library_dirs = [cuda_root / 'lib64', cuda_root / 'lib', cuda_root / 'extras/CUPTI/lib64']

cuda_headers_dep = declare_dependency(
  compile_args: cuda_root == '/usr' ? [] : ['-isystem' + cuda_root / 'include'])
# The runtime is static and the driver is not linked, so the plugin loads on a machine with neither.
cudart_dep = declare_dependency(dependencies: [
  cuda_headers_dep,
  cc.find_library('cudart_static', dirs: cuda_library_dirs),
  cc.find_library('stdc++'),
  cc.find_library('rt'),
  dependency('dl'),
  dependency('threads'),
])

gpu_archs = get_option('gpu_archs')
if gpu_archs == ['auto']
  gpu_archs = []
  smi = find_program('nvidia-smi', required: false)
  if smi.found()
    known = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
    present = run_command(smi, '--query-gpu=compute_cap', '--format=csv,noheader', check: false)
    foreach arch : present.stdout().replace('.', '').split()
      if 'sm_' + arch in known and arch not in gpu_archs
        gpu_archs += arch
      endif
    endforeach
  endif
  if gpu_archs == []
    gpu_archs = ['75', '80', '90']
  endif
endif

# With a thread for each architecture, the largest file does not hold up the end of the build.
nvcc_args = ['-std=c++17', '-O3', '--threads=0', '-Xfatbin=-compress-all', '-DCUV_HAVE_CUDA=1',
  '-Xcompiler=-fPIC,-fvisibility=hidden,-Wall,-Wextra']
if get_option('gpu_lineinfo')
  nvcc_args += '-lineinfo'
endif
if get_option('werror')
  nvcc_args += ['-Werror=all-warnings', '-Xcompiler=-Werror']
endif

# "75:90" is the source for 7.5 as code for 9.0, which tests an older GPU's paths on a newer one.
oldest_source = gpu_archs[0].split(':')[0]
foreach arch : gpu_archs
  if arch.split(':')[0].to_int() < oldest_source.to_int()
    oldest_source = arch.split(':')[0]
  endif
endforeach
for_each_gpu = []
for_any_gpu = []
foreach arch : gpu_archs
  source = arch.split(':')[0]
  for_each_gpu += '-gencode=arch=compute_@0@,code=sm_@1@'.format(source, arch.split(':')[-1])
  for_any_gpu += '-gencode=arch=compute_@0@,code=sm_@1@'.format(oldest_source, arch.split(':')[-1])
endforeach
# Later GPUs compile the PTX when they first run it.
for_each_gpu += '-gencode=arch=compute_@0@,code=compute_@0@'.format(gpu_archs[-1].split(':')[0])
for_any_gpu += '-gencode=arch=compute_@0@,code=compute_@0@'.format(oldest_source)

compile_cuda = generator(nvcc,
  arguments: nvcc_args + ['-I' + meson.project_source_root() / 'kernels',
    '@EXTRA_ARGS@', '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  output: '@PLAINNAME@.o',
  depfile: '@PLAINNAME@.d')
