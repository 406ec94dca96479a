#!/usr/bin/env bash
# The manual's ways to build the source archive, with none of the tests' dependencies; then the
# prefix moves.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"
needs ninja pkg-config man scdoc

unpack_source
# The last two keep the build as ./dev would have it, and its install inside the scratch folder.
export CMAKE_TOOLCHAIN_FILE=$scratch/settings.cmake
cat >"$CMAKE_TOOLCHAIN_FILE" <<EOF
$(printf 'set(CMAKE_DISABLE_FIND_PACKAGE_%s ON)\n' GTest benchmark rapidcheck)
set(RUNORDER_WERROR ON CACHE BOOL "")
set(CMAKE_INSTALL_PREFIX $root/usr/local CACHE PATH "")
EOF

cd source
HOME=$scratch quietly follow 'installing.md#Plain CMake'
prints 'J8: needs 16 CPUs' follow 'README.md'
[[ -s build/report.html ]] || fail 'the demo wrote no report'

if [[ -f $BUILT/slurm-source/META ]]; then
  ldconfig() { :; }
  provide /usr/src/slurm-26.05.3 "$BUILT/slurm-source"
  quietly follow 'slurm.md#2. Install'
  prints priority_p_set nm --dynamic --defined-only "$root/usr/lib64/slurm/priority_runorder.so"
  orders_a_snapshot "$root/usr/local/bin/runorder" conf
fi
cd ..
rm -rf source
unset CMAKE_TOOLCHAIN_FILE

works_at "$scratch/runorder" "$scratch/runorder/lib"
mv runorder 'moved here'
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
