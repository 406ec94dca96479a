#!/usr/bin/env bash
# usage: install_missing.sh PACKAGE...
# Installs those Debian packages that are missing, and starts none of their daemons.
set -euo pipefail

if ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian. Please see that the equivalents of these are installed: $*" >&2
  exit 0
fi

missing=()
for package in "$@"; do
  status=$(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null || true)
  grep -qx installed <<<"$status" || missing+=("$package")
done
((${#missing[@]})) || exit 0

if ((EUID != 0)); then
  echo "Installing, with sudo: ${missing[*]}"
  command -v sudo >/dev/null && exec sudo "$0" "${missing[@]}"
  echo "There is no sudo. As root, run: apt-get install ${missing[*]}" >&2
  exit 1
fi

# Debian's way to forbid a package to start its service. A site's own policy is left to decide.
policy=/usr/sbin/policy-rc.d
if [[ ! -e $policy ]]; then
  trap 'rm -f "$policy"' EXIT
  printf '#!/bin/sh\nexit 101\n' >"$policy"
  chmod 755 "$policy"
fi

export DEBIAN_FRONTEND=noninteractive
# One dead third-party repository fails the update, but need not fail the install.
apt-get -qq update || true
apt-get -q -o DPkg::Lock::Timeout=300 install -y --no-install-recommends "${missing[@]}"
