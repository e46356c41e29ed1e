# shellcheck shell=bash
# What the scripts that filter one picture share.
# shellcheck source=pipelines/.lib/plugin.sh
. "$(dirname "${BASH_SOURCE[0]}")/plugin.sh"

# Takes the script's arguments, and opens the picture as standard input. That keeps its name out of
# gst-launch's syntax. Without an argument it draws a sample.
open_picture() {
  local name=${0##*/} sample
  [[ $# -le 1 && ${1-} != -* ]] || fail "Usage: pipelines/$name [PICTURE]"
  [[ $# -eq 0 || -f $1 ]] || fail "There is no file \"$1\"."
  [[ $# -eq 0 || -s $1 ]] || fail "The file \"$1\" is empty."
  use_plugin python3-numpy python3-pil
  mkdir -p demo-output
  if (($# == 0)); then
    sample=$("$python" "$root/pipelines/.lib/samples.py" "$name" demo-output)
    echo "Input:  $sample"
    set -- "$sample"
  fi
  exec <"$1"
}

# Runs a pipeline from that picture to the file demo-output/$1, which is replaced only on success.
filter_picture() {
  local output=demo-output/$1
  shift
  # Formats that have no parser, such as BMP and TIFF, must reach their decoder in one block.
  if ! gst-launch-1.0 -q filesrc location=/dev/stdin blocksize="$(stat -Lc %s /dev/stdin)" ! queue \
    ! "$@" ! filesink location="$output.part"; then
    rm -f "$output.part"
    fail "The image could not be filtered."
  fi
  mv "$output.part" "$output"
  echo "Output: $output"
}
