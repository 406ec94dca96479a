# shellcheck shell=bash
# Shared by the tests here.
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
# shellcheck source=tests/manual/follow.sh
source "$here/../manual/follow.sh"
export CMAKE_GENERATOR=Ninja CMAKE_BUILD_PARALLEL_LEVEL=${JOBS:-2}
export CMAKE_CXX_COMPILER_LAUNCHER=$here/reuse_object.sh
unset LD_LIBRARY_PATH

unpack_source() {
  mkdir source
  tar -xf "$("$project/packaging/scripts/source_archive.sh" .)" -C source --strip-components=1
  # So that ./dev installs and fetches nothing.
  printf '#!/bin/sh\n' |
    tee source/packaging/scripts/install_missing.sh >source/hooks/slurm/fetch-slurm-headers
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
