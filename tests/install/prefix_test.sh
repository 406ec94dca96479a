#!/usr/bin/env bash
# Plain CMake on the source archive, with none of the tests' dependencies; then the prefix moves.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"
needs ninja pkg-config man scdoc

unpack_source
quietly cmake -S source -B source/build -DCMAKE_DISABLE_FIND_PACKAGE_{GTest,benchmark,rapidcheck}=ON
quietly cmake --build source/build
quietly cmake --install source/build --prefix "$scratch/first"
rm -rf source
works_at "$scratch/first" "$scratch/first/lib"
mv first 'moved here'
prefix="$scratch/moved here"
works_at "$prefix" "$prefix/lib"

# Through a link, as from ~/bin.
ln -s "$prefix/bin/runorder" runorder
orders_a_snapshot ./runorder "$prefix/share/runorder/examples"
[[ -s $prefix/share/runorder/snapshot.schema.json ]] || fail 'there is no schema'

completions() {
  # shellcheck source=packaging/share/runorder.bash
  source "$prefix/share/bash-completion/completions/runorder"
  COMP_WORDS=(./runorder "$@") COMP_CWORD=$#
  _runorder ./runorder "${!#}"
  echo "<${COMPREPLY[*]}>"
}
prints '<explain>' completions ex
prints '<aws>' completions import a
prints '<--rank>' completions order --json --r
prints '<>' completions order --config ''
