test_programs += executable('check',
  'align.c',
  'bench.c',
  'blobs.c',
  'box_stats.c',
  'check.c',
  'compare.c',
  'convert.c',
  'convolve.c',
  'copy.c',
  'corners.c',
  'debayer.c',
  'denoise.c',
  'device.c',
  'draw.c',
  'fft.c',
  'ftp.c',
  'gray.c',
  'health.c',
  'histeq.c',
  'integral.c',
  'levels.c',
  'luma.c',
  'main.c',
  'match.c',
  'median.c',
  'mixed.c',
  'motion.c',
  'operation.c',
  'paint.c',
  'pair.c',
  'picture.c',
  'record.c',
  'redact.c',
  'resize.c',
  'series.c',
  'ssim.c',
  'stats.c',
  'tensor.c',
  'thumbnail.c',
  'unwrap.c',
  'warp.c',
  'widen.c',
  have_cuda ? 'ftp_bench.c' : [],
  build_by_default: false,
  dependencies: [kernels_dep, dependency('gmodule-no-export-2.0')])

if not have_cuda
  subdir_done()
endif

# NPP is behind a module, so that the checks also run where it is not installed.
npp_root = get_option('npp_root') == '' ? cuda_root : get_option('npp_root')
npp_args = npp_root == '/usr' ? [] : ['-isystem' + npp_root / 'include']
have_npp = cc.has_header('nppi.h', args: npp_args, dependencies: cuda_headers_dep)
if have_npp
  npp_deps = [kernels_dep]
  foreach name : ['nppc', 'nppicc', 'nppidei', 'nppif', 'nppig', 'nppim', 'nppist']
    npp_deps += cc.find_library(name, dirs: [npp_root / 'lib64', npp_root / 'lib'])
  endforeach
  test_programs += shared_module('npp-peers',
    'npp/blobs.c',
    'npp/compare.c',
    'npp/convert.c',
    'npp/corners.c',
    'npp/debayer.c',
    'npp/filters.c',
    'npp/integral.c',
    'npp/match.c',
    'npp/peer.c',
    'npp/resize.c',
    'npp/stats.c',
    'npp/warp.c',
    name_prefix: '', build_by_default: false, c_args: npp_args, dependencies: npp_deps)
endif
summary('NPP in the benchmark', have_npp, bool_yn: true)
