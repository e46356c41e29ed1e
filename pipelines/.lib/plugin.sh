# shellcheck shell=bash
# Lets a script use the plugin and the command cudavision, from a checkout or a bundle.

chosen_build=${CUDAVISION_BUILD-}
# shellcheck source=tools/setup.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../tools/setup.sh"

is_built() {
  [[ ! -d $root/runtime && -f $CUDAVISION_BUILD/gst/libgstcudavision.so &&
    -f $CUDAVISION_BUILD/gst/api/libgstcudavision-1.0.so.0 ]]
}

is_installed() {
  [[ ! -d $root/runtime && -z $chosen_build ]] && gst-inspect-1.0 --exists cudamedian 2>/dev/null
}

# Takes the checkout's build as it is, or else an installed plugin, and builds only without both.
# Beside a build, it installs those of the named Debian packages that are missing. Sets $python.
use_plugin() {
  set -- python3-gi gir1.2-gstreamer-1.0 "$@"
  python=/usr/bin/python3
  local library=$CUDAVISION_BUILD/gst/api
  if is_built; then
    if command -v dpkg-query >/dev/null; then install_packages "$@" >&2; fi
    use_build
  elif is_installed; then
    library=
  else
    prepare "$@" >&2
  fi
  [[ -z $library ]] || export LD_LIBRARY_PATH=$library${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  export PYTHONPATH=$root/python${PYTHONPATH:+:$PYTHONPATH}
  export CUDAVISION_PYTHON=$python PATH=$root/pipelines/.lib:$PATH
}
