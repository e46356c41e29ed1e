# shellcheck shell=bash
# For setup.sh: finds the CUDA toolkit, or installs one that suits the NVIDIA driver.

# An installed plugin loads cuFFT from here, for every user. kernels/toolkit/meson.build has the same places.
own_toolkit=/opt/gst-cudavision/cuda-13.0
nvcc_places=(nvcc /usr/local/cuda/bin/nvcc)

# The first driver for each major version of CUDA.
first_driver=([12]=525 [13]=580)

cuda_major() {
  "$1" --version | sed -n 's/.*release \([0-9]*\)\..*/\1/p'
}

# Prints the first nvcc that is recent enough.
find_nvcc() {
  local nvcc
  for nvcc in "${nvcc_places[@]}" "$own_toolkit/bin/nvcc"; do
    if nvcc=$(command -v "$nvcc") && [[ $(cuda_major "$nvcc") -ge 12 ]]; then
      echo "$nvcc"
      return
    fi
  done
  return 1
}

ask_driver() {
  nvidia-smi --query-gpu="$1" --format=csv,noheader
}

# The scripts go on after this, since everything also works without a GPU.
no_gpu_because() {
  # shellcheck disable=SC2034
  no_gpu=true
  echo "The elements will run on the CPU only: $*" >&2
}

provide_toolkit() {
  local driver capability nvcc cuda
  command -v nvidia-smi >/dev/null || return 0
  if ! driver=$(ask_driver driver_version 2>&1); then
    no_gpu_because "the NVIDIA driver does not work. nvidia-smi says: $driver"
    return
  fi
  driver=${driver%%$'\n'*}
  if ((${driver%%.*} < first_driver[12])); then
    no_gpu_because "NVIDIA driver $driver is too old. Update it to ${first_driver[13]} or later."
    return
  fi

  capability=$(ask_driver compute_cap | sort -V | tail -n 1)
  if ((${capability/./} < 75)); then
    no_gpu_because "this GPU (compute capability $capability) is older than Turing (7.5)."
  elif nvcc=$(find_nvcc); then
    cuda=$(cuda_major "$nvcc")
    ((${driver%%.*} >= ${first_driver[cuda]-0})) ||
      no_gpu_because "$nvcc is from CUDA $cuda, which needs NVIDIA driver ${first_driver[cuda]} or later," \
        "but this is $driver. Update the driver, or put the nvcc of an earlier toolkit on the PATH."
  elif ((${driver%%.*} >= first_driver[13])); then
    install_from_pypi
  else
    install_from_distribution "$driver"
  fi
}

# The toolkit appears in one step, so an interrupted run leaves nothing that looks complete.
install_from_pypi() (
  echo "There is an NVIDIA GPU, but no CUDA toolkit. Installing NVIDIA's CUDA 13.0 packages from PyPI" \
    "into $own_toolkit: 370 MB to download, 680 MB on disk."
  install_packages python3-pip
  download=$(mktemp -d)
  trap 'rm -rf "$download"' EXIT
  pip install --quiet --no-cache-dir --root-user-action=ignore --only-binary=:all: --target "$download" \
    'cuda-toolkit[nvcc,cudart,cufft,cccl,crt,nvvm,nvjitlink,cupti,nvtx]==13.0.2' ||
    fail "The toolkit could not be downloaded. To do without it, see docs/installing.md."

  # The linker looks for names without a version, which wheels do not have.
  for library in "$download"/nvidia/cu13/lib/lib{cufft,cupti}.so.*; do
    ln -s "${library##*/}" "${library%.*}"
  done
  as_root rm -rf "$own_toolkit" "$own_toolkit.part"
  as_root install -d "${own_toolkit%/*}"
  as_root cp -R "$download/nvidia/cu13" "$own_toolkit.part"
  as_root chmod -R u=rwX,go=rX "$own_toolkit.part"
  as_root mv "$own_toolkit.part" "$own_toolkit"
)

apt_on_toolkit() {
  LC_ALL=C apt-get install -y --no-install-recommends "$@" nvidia-cuda-toolkit
}

# Succeeds if the distribution has a toolkit that goes with the driver of version $1, or says why not.
distribution_suits() {
  local version plan changed
  local instead="update the NVIDIA driver from $1 to ${first_driver[13]} or later, or install CUDA 12 from NVIDIA."
  version=$(version_on_offer nvidia-cuda-toolkit)
  if [[ -z $version ]]; then
    no_gpu_because "apt does not offer nvidia-cuda-toolkit. Enable \"multiverse\" on Ubuntu, or" \
      "\"contrib\" and \"non-free\" on Debian, and run \"sudo apt update\". Or $instead"
  elif dpkg --compare-versions "$version" lt 12; then
    no_gpu_because "this distribution's CUDA toolkit (${version%%[~-]*}) is older than 12.0. You can $instead"
  elif ! plan=$(apt_on_toolkit --simulate 2>&1); then
    no_gpu_because "apt cannot install nvidia-cuda-toolkit. You can $instead apt says:"$'\n'"$plan"
  else
    # The parts of a driver have its version, such as 550.163.01. nvidia-installer-cleanup removes a
    # driver that came from NVIDIA's installer.
    changed=$(awk -v driver="($1-" '
      { sub(/ \[[^]]*\]/, "") }
      $1 == "Remv" || $1 == "Inst" && ($2 == "nvidia-installer-cleanup" ||
        $2 ~ /nvidia|cuda|nvcuvid/ && $3 ~ /^\([0-9][0-9][0-9]\./ && index($3, driver) != 1) { printf " %s", $2 }
    ' <<<"$plan")
    [[ $changed ]] || return 0
    no_gpu_because "installing nvidia-cuda-toolkit would change the driver or remove packages (${changed# })." \
      "You can $instead"
  fi
  return 1
}

install_from_distribution() {
  # The first look needs no root, so a machine that cannot have the toolkit is not asked for it on every run.
  distribution_suits "$1" || return 0
  as_root apt-get update -qq
  distribution_suits "$1" || return 0

  echo "There is an NVIDIA GPU, but no CUDA toolkit. Installing the distribution's nvidia-cuda-toolkit" \
    "$(version_on_offer nvidia-cuda-toolkit), which suits driver $1."
  apt_on_toolkit --print-uris | grep -E '^(Need to get|After this operation)'
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends --no-remove nvidia-cuda-toolkit
}
