# shellcheck shell=bash
# Shared by the tests here. Each is given the build folder, and works in a scratch folder.
set -euo pipefail
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
project=$(realpath "$here/../..")
BUILT=$(realpath "$1")
export BUILT CMAKE_GENERATOR=Ninja CMAKE_BUILD_PARALLEL_LEVEL=${JOBS:-2}
export CMAKE_CXX_COMPILER_LAUNCHER=$here/reuse_object.sh
unset LD_LIBRARY_PATH

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

skip() {
  echo "Skipped: $*"
  exit 77
}

needs() {
  for program in "$@"; do command -v "$program" >/dev/null || skip "there is no $program"; done
}

# quietly COMMAND...: shows its output only if it fails.
quietly() { "$@" >"$scratch/log" 2>&1 || fail "$* $(tail -n 60 "$scratch/log")"; }

# prints TEXT COMMAND...
prints() {
  quietly "${@:2}"
  grep -qF -- "$1" "$scratch/log" || fail "${*:2}: no \"$1\" in: $(cat "$scratch/log")"
}

unpack_source() {
  mkdir source
  tar -xf "$("$project/packaging/scripts/source_archive.sh" .)" -C source --strip-components=1
}

# orders_a_snapshot COMMAND EXAMPLES
orders_a_snapshot() {
  local order
  order=$("$1" order --config - "$2/snapshots/three-queues.json" --json <<<'round_robin = true;')
  prints '"started":["J1","J4","J7","J2","J5","J3","J6","J9"]' tr -d ' \n' <<<"$order"
}

# works_at PREFIX LIBRARY_FOLDER
works_at() {
  local prefix=$1 libdir=$2 flags
  prints "runorder $(PKG_CONFIG_PATH=$libdir/pkgconfig pkg-config --modversion runorder)" \
    "$prefix/bin/runorder" --version
  orders_a_snapshot "$prefix/bin/runorder" "$prefix/share/runorder/examples"
  prints "$libdir/librunorder.so.1" env LD_DEBUG=files "$prefix/bin/runorder" check --config /dev/null
  prints 'soname: [librunorder.so.1]' readelf --dynamic "$libdir/librunorder.so"

  quietly cmake -S "$here/host" -B host --fresh -DCMAKE_PREFIX_PATH="$prefix"
  quietly cmake --build host
  prints 'job 2 starts' host/host
  eval "flags=($(PKG_CONFIG_PATH=$libdir/pkgconfig pkg-config --cflags --libs runorder))"
  quietly cc -std=c99 "$here/host/host.c" "${flags[@]}" -o plain_host
  prints 'job 2 starts' env LD_LIBRARY_PATH="$libdir" ./plain_host

  prints 'runorder explain --config' man -M "$prefix/share/man" 1 runorder
  prints 'share_decay_seconds' man -M "$prefix/share/man" 5 runorder.conf
}
