# shellcheck shell=bash
# What tests/run, pipelines/demo and the tools share: packages, the build and the environment.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
CUDAVISION_BUILD=$(realpath -m "${CUDAVISION_BUILD:-$root/build}")
export CUDAVISION_BUILD

build_packages=(build-essential meson ninja-build pkg-config libgl-dev libkissfft-dev
  libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev libgstreamer-plugins-bad1.0-dev
  gstreamer1.0-tools gstreamer1.0-plugins-base gstreamer1.0-plugins-good gstreamer1.0-plugins-bad)

fail() {
  echo "$*" >&2
  exit 1
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

install_packages() {
  local package missing=()
  command -v dpkg-query >/dev/null ||
    fail "This script installs Debian or Ubuntu packages. Elsewhere, see docs/building.md."
  for package; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  echo "Installing the missing packages: ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

build() {
  # What a build finds is fixed when it is set up, so a toolkit installed since needs a new start.
  if [[ -f $CUDAVISION_BUILD/without-nvcc ]] && has_nvcc; then
    meson setup --wipe "$CUDAVISION_BUILD" "$root"
  elif [[ ! -f $CUDAVISION_BUILD/build.ninja ]]; then
    meson setup "$CUDAVISION_BUILD" "$root"
    has_nvcc || touch "$CUDAVISION_BUILD/without-nvcc"
  fi
  ninja -C "$CUDAVISION_BUILD"
}

has_nvcc() {
  command -v nvcc >/dev/null || [[ -x /usr/local/cuda/bin/nvcc ]]
}

# Gets the plugin ready to run, with these packages besides those of the build, and sets $python.
# A bundle has its own GStreamer and uses the host's Python.
# shellcheck disable=SC2034
prepare() {
  if [[ -d $root/runtime ]]; then
    python=python3
    export PATH=$root/runtime/bin:$PATH
    export LD_LIBRARY_PATH=$root/runtime/lib:$root/build/gst/api${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    export GST_PLUGIN_SYSTEM_PATH=$root/runtime/plugins
    export GST_PLUGIN_SCANNER=$root/runtime/bin/gst-plugin-scanner
  else
    python=/usr/bin/python3
    install_packages "${build_packages[@]}" "$@"
    build
  fi
  export GST_PLUGIN_PATH=$CUDAVISION_BUILD/gst
  export GST_REGISTRY=$CUDAVISION_BUILD/registry.bin
}
