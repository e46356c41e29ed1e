# shellcheck shell=bash
# What the scripts that filter one picture share.
# shellcheck source=pipelines/.lib/plugin.sh
. "$(dirname "${BASH_SOURCE[0]}")/plugin.sh"

# Takes the script's arguments, and sets $picture. Without an argument it draws a sample.
choose_picture() {
  local name=${0##*/}
  [[ $# -le 1 && ${1-} != -* ]] || fail "Usage: pipelines/$name [PICTURE]"
  use_plugin python3-numpy python3-pil
  mkdir -p demo-output
  picture=${1-$("$python" "$root/pipelines/.lib/samples.py" "$name" demo-output)}
  (($#)) || echo "Input:  $picture"
}
