# shellcheck shell=bash
# What tests/run, pipelines/demo and the tools share: packages, the build and the environment.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
CUDAVISION_BUILD=$(realpath -m "${CUDAVISION_BUILD:-$root/build}")
export CUDAVISION_BUILD
# shellcheck source=tools/toolkit.sh
. "$root/tools/toolkit.sh"

build_packages=(build-essential meson ninja-build pkg-config libgl-dev libkissfft-dev libpango1.0-dev
  libexif-dev libjpeg-dev libpng-dev libtiff-dev libyaml-dev
  libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev libgstreamer-plugins-bad1.0-dev
  gstreamer1.0-tools gstreamer1.0-plugins-base gstreamer1.0-plugins-good gstreamer1.0-plugins-bad)
more_targets=()

fail() {
  echo "$*" >&2
  exit 1
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

require_debian() {
  command -v dpkg-query >/dev/null ||
    fail "This script installs Debian or Ubuntu packages. Elsewhere, see docs/building.md."
}

# Prints the version of a package that apt would install, if there is one.
version_on_offer() {
  LC_ALL=C apt-cache policy "$1" | sed -n 's/^ *Candidate: \([0-9].*\)/\1/p'
}

require_recent_system() {
  local version
  require_debian
  [[ $(version_on_offer libgstreamer1.0-dev) ]] || as_root apt-get update -qq
  version=$(version_on_offer libgstreamer1.0-dev)
  [[ $version ]] || fail "apt cannot find GStreamer (libgstreamer1.0-dev). Check its sources."
  dpkg --compare-versions "$version" ge 1.22 ||
    fail "This system is too old: it has GStreamer ${version%%-*}, and the plugin needs 1.22 or later," \
      "as in Debian 12 and Ubuntu 24.04. Nothing was installed."
}

install_packages() {
  local package missing=()
  require_debian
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

# What a build finds is fixed when it is set up. One that cannot use the GPU has a file with the
# path of its nvcc, if any, and starts again when the toolkit or the driver has changed.
set_up_build() {
  local nvcc no_gpu=false marker=$CUDAVISION_BUILD/without-nvcc
  [[ ! -f $CUDAVISION_BUILD/build.ninja || -f $marker ]] || return 0
  provide_toolkit
  nvcc=$(find_nvcc) || no_gpu=true
  if [[ ! -f $CUDAVISION_BUILD/build.ninja ]]; then
    meson setup ${nvcc:+"-Dnvcc=$nvcc"} "$CUDAVISION_BUILD" "$root"
  elif [[ $nvcc ]] && { ! $no_gpu || [[ $nvcc != "$(<"$marker")" ]]; }; then
    meson setup --wipe "-Dnvcc=$nvcc" "$CUDAVISION_BUILD" "$root"
  fi
  if $no_gpu; then echo "$nvcc" >"$marker"; fi
}

use_build() {
  export GST_PLUGIN_PATH=$CUDAVISION_BUILD/gst
  export GST_REGISTRY=$CUDAVISION_BUILD/registry.bin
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
    export GI_TYPELIB_PATH=$root/runtime/typelibs
    export PYTHONPATH=$root/runtime/python${PYTHONPATH:+:$PYTHONPATH}
    export FONTCONFIG_FILE=$root/runtime/fonts/fonts.conf
  else
    python=/usr/bin/python3
    [[ -f $CUDAVISION_BUILD/build.ninja ]] || require_recent_system
    install_packages "${build_packages[@]}" "$@"
    set_up_build
    ninja -C "$CUDAVISION_BUILD" all "${more_targets[@]}"
  fi
  use_build
}

# The same, with the test programs.
prepare_tests() {
  more_targets=(test-programs)
  prepare "$@"
}
