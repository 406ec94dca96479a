#!/usr/bin/env bash
# A compiler launcher that takes the object from $BUILT, where the same source is compiled already.
# The preprocessor still runs, so a wrong include path fails as it would in earnest.
set -euo pipefail

command=()
while (($#)); do
  if [[ $1 == -o ]]; then
    object=$2
    shift
  else
    command+=("$1")
  fi
  shift
done

# Ninja names objects from the top of the build folder.
built=${BUILT:?}/${object#_deps/runorder-build/}
# The project's own definitions carry paths, which differ from build to build.
if [[ -f $built && ${command[*]} != *-DRUNORDER_* ]]; then
  "${command[@]}" -E -fdirectives-only -o /dev/null
  cp "$built" "$object"
else
  exec "${command[@]}" -o "$object"
fi
