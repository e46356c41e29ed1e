# shellcheck shell=bash
# For tests/run: fetches the servers that tests start, into folders of the checkout.

# Installing the package would start a service, so it is only unpacked, with what it lacks.
unpack_sshd() {
  local folder=$1 lacking package
  [[ ! -d $folder ]] || return 0
  echo "Unpacking openssh-server into $folder"
  as_root apt-get update -qq
  mapfile -t lacking < <(apt-get install --simulate --no-install-recommends openssh-server |
    awk '$1 == "Inst" && $2 ~ /^lib/ { print $2 }')
  mkdir -p "$folder.part"
  (cd "$folder.part" && apt-get download -qq openssh-server "${lacking[@]}")
  for package in "$folder.part"/*.deb; do
    dpkg-deb --extract "$package" "$folder.part"
  done
  mv "$folder.part" "$folder"
}

install_ray() {
  local folder=$1 version=2.49.2
  [[ ! -f $folder/has-$version ]] || return 0
  echo "Installing Ray $version into $folder"
  /usr/bin/python3 -m venv --clear --system-site-packages "$folder"
  "$folder/bin/pip" install -q "ray==$version"
  touch "$folder/has-$version"
}
