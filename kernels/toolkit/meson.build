# Finds the CUDA toolkit, and defines have_cuda, cudart_dep, and compile_cuda with its arguments
# for_each_gpu and for_any_gpu. nvcc is driven directly because each Meson release knows only the toolkits that came before it.

# The last place is where tools/toolkit.sh installs one.
nvcc_names = ['nvcc', '/usr/local/cuda/bin/nvcc', '/opt/gst-cudavision/cuda-13.0/bin/nvcc']
if get_option('nvcc') != ''
  nvcc_names = get_option('nvcc')
endif
nvcc = find_program(nvcc_names, required: get_option('cuda'))
have_cuda = nvcc.found()
lack = 'nvcc was not found'
if have_cuda
  cuda_version = run_command(nvcc, '--version', check: true).stdout().split('release ')[1].split(',')[0]
  have_cuda = cuda_version.version_compare('>= 12.0')
  lack = '@0@ is from CUDA @1@, which is too old (12.0 or later is needed)'.format(nvcc.full_path(), cuda_version)
endif
if not have_cuda
  if get_option('cuda').enabled()
    error(lack)
  elif get_option('cuda').auto()
    warning(lack + ': the elements will run on the CPU only')
  endif
  subdir_done()
endif

# debian/cuda-relations reads this.
configure_file(output: 'version', command: ['echo', cuda_version], capture: true)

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

# Code for X.0 also runs on every X.y. 11.0 is only in Jetsons.
known_codes = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
generations = ['75']
foreach arch : range(80, 300, 10)
  if 'sm_@0@'.format(arch) in known_codes and arch != 110
    generations += arch.to_string()
  endif
endforeach

gpu_archs = get_option('gpu_archs')
if gpu_archs == ['all']
  gpu_archs = generations
elif gpu_archs == ['auto']
  gpu_archs = []
  capabilities = []
  smi = find_program('nvidia-smi', required: false)
  if smi.found()
    present = run_command(smi, '--query-gpu=compute_cap', '--format=csv,noheader', check: false)
    capabilities = present.returncode() == 0 ? present.stdout().split() : []
  endif
  foreach capability : capabilities
    if capability.version_compare('< 7.5')
      warning('A GPU of compute capability', capability, 'cannot be used: it is older than Turing (7.5)')
      continue
    endif
    arch = capability.replace('.', '')
    if 'sm_' + arch not in known_codes
      wanted = arch.to_int()
      foreach generation : generations
        arch = generation.to_int() <= wanted ? generation : arch
      endforeach
      if arch.to_int() / 10 != wanted / 10
        warning('CUDA', cuda_version, 'has no native code for a GPU of compute capability', capability + '.',
          'The driver will compile the kernels when they first run, which can take half a minute.',
          'A later toolkit avoids that')
      endif
    endif
    gpu_archs += arch in gpu_archs ? [] : arch
  endforeach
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
sources = []
foreach arch : gpu_archs
  source = arch.split(':')[0].to_int()
  # The source does not change after 9.0, so later GPUs need no run of nvcc's slow front end.
  sources += source > 90 and '90' in gpu_archs ? 90 : source
endforeach
oldest_source = sources[0]
newest_source = sources[0]
foreach source : sources
  oldest_source = source < oldest_source ? source : oldest_source
  newest_source = source > newest_source ? source : newest_source
endforeach
for_each_gpu = []
for_any_gpu = []
foreach i : range(gpu_archs.length())
  code = gpu_archs[i].split(':')[-1]
  for_each_gpu += '-gencode=arch=compute_@0@,code=sm_@1@'.format(sources[i], code)
  for_any_gpu += '-gencode=arch=compute_@0@,code=sm_@1@'.format(oldest_source, code)
endforeach
# Later GPUs compile the PTX when they first run it.
for_each_gpu += '-gencode=arch=compute_@0@,code=compute_@0@'.format(newest_source)
for_any_gpu += '-gencode=arch=compute_@0@,code=compute_@0@'.format(oldest_source)

compile_cuda = generator(nvcc,
  arguments: nvcc_args + ['-I' + meson.project_source_root() / 'kernels',
    '@EXTRA_ARGS@', '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  output: '@PLAINNAME@.o',
  depfile: '@PLAINNAME@.d')
