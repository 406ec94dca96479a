#!/usr/bin/env bash
# usage: check_abi.sh [--record] [HEADER]
# Fails unless runorder.h is the recorded ABI, or that with members and constants added.
# Run it with --record for each release, so that what was added is protected too.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
record=false
if [[ ${1:-} == --record ]]; then record=true && shift; fi
header=$(realpath "${1:-$here/../../plugin/include/runorder.h}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$header" runorder.h

# The library's one symbol leads to every type of the ABI, so a stub of it has them all, and in
# plain C. The library itself is built without the debug information that abidiff reads.
cat >stub.c <<'EOF'
#include "runorder.h"
const runorder_api* runorder_get_api(uint32_t abi_major) { return NULL; }
EOF
cc -g -shared -fPIC stub.c -o stub.so

# abidiff sees neither macros nor the enumerators of fields that are plain integers.
{
  printf '#include <stdio.h>\n#include "runorder.h"\nint main(void) {\n'
  sed -nE 's/.*(RUNORDER_ENTRY_NAME) ".*/puts("\1 " \1);/p' runorder.h
  cc -E -dD -P runorder.h | grep -oE '\bRUNORDER_[A-Z0-9_]+' | sort -u |
    grep -vxE 'RUNORDER_(H|ABI_MINOR|ENTRY_NAME)' | sed 's/.*/printf("& %lld\\n", (long long)&);/'
  echo '}'
} | cc -xc - -o print_constants
./print_constants >constants.txt

if $record; then
  abidw --no-architecture --no-corpus-path --no-comp-dir-path --no-show-locs --no-elf-needed \
    --type-id-style hash stub.so >"$here/types.abi"
  cp constants.txt "$here"
  exit 0
fi

status=0
if grep -vxFf constants.txt "$here/constants.txt"; then
  echo "These constants of the ABI are gone, or have another value."
  status=1
fi

# abidiff's status has the bit 4 for any change, even growth. The lines of its report tell which.
differences=0
abidiff --no-architecture --leaf-changes-only --no-show-locs "$here/types.abi" stub.so >report ||
  differences=$?
growth="^$|summary:|^'struct [a-z_]+' changed:$|type size (changed|hasn't)|insertions?:$"
growth+="|^ +'.*', at offset [0-9]+ \(in bits\)$"
# These come in arrays whose stride the caller does not pass, so they cannot even grow.
fixed="^'struct runorder_(tag|top_job|usage_seed)'"
if ((differences & ~4)) || grep -qvE "$growth" report || grep -qE "$fixed" report; then
  cat report
  echo "This change breaks hosts that are built already. Structs may only grow, at their end."
  status=1
fi
exit $status
