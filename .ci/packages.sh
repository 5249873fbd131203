# shellcheck shell=bash
# Installs Debian packages, for quickstart and .ci/setup.

missing=()
lists_updated=false

die() {
  echo "${0#./}: $*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

# need PACKAGE PROBE...: notes PACKAGE as missing unless the probe succeeds. A probe asks for the
# thing itself, so that a copy from anywhere else will do.
need() {
  "${@:2}" >/dev/null 2>&1 || missing+=("$1")
}

install_missing() {
  ((${#missing[@]})) || return 0
  has apt-get || die "this system has no apt-get. Install its equivalents of these Debian" \
    "packages, and run this again: ${missing[*]}"
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  if ((EUID != 0)); then
    has sudo || die "there is no sudo. As root, run: apt-get install ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  echo "Installing ${missing[*]}"
  # One unreachable source fails the update, though the others may have all that is needed.
  $lists_updated || "${apt[@]}" update || echo "Could not update every package list." >&2
  lists_updated=true
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null ||
    die "could not install ${missing[*]}"
  missing=()
}

# The linters that Debian lacks live here.
linters=${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/kerf-linters
use_linters() { PATH=$PATH:$linters/lua/bin:$linters/python/bin; }
