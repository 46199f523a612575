# Sourced by the other scripts. Installs the system packages that they need, on Debian and Ubuntu.
# shellcheck shell=bash

# A linker, Mesa, EGL, and the X libraries that winit loads.
# shellcheck disable=SC2034
RUN_PACKAGES=(gcc libc6-dev libegl1 libegl-mesa0 libgl1 libglx-mesa0 libgl1-mesa-dri
  libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0)

install_missing() {
  command -v apt-get >/dev/null || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$package" 2>/dev/null) == *ii* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing missing system packages with ${as_root[*]:+sudo }apt-get: ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}
