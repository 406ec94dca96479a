#!/usr/bin/env bash
# The header is compatible with the recorded ABI, and the check tells growth from breakage.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"
needs abidiff
[[ $(getconf LONG_BIT) == 64 ]] || skip 'the ABI is recorded for 64-bit machines'
check=$project/packaging/abi/check_abi.sh

quietly "$check"

# edit SED_SCRIPT
edit() {
  sed -E "$1" "$project/plugin/include/runorder.h" >edited.h
  if cmp -s edited.h "$project/plugin/include/runorder.h"; then fail "$1 changes nothing"; fi
  quietly cc -fsyntax-only edited.h
}

grow='s/^\} runorder_(api|job);/  void* added;\n&/'
edit "$grow; s/^#define RUNORDER_NEVER/#define RUNORDER_NEW 7\n&/"
quietly "$check" edited.h

for breakage in \
  's/int32_t ngpus;/int64_t ngpus;/' \
  's/double charge;/int64_t charge;/' \
  's/^  uint64_t id;/  void* more;\n&/' \
  's/^  uint32_t is_group;//' \
  's/\(\*save\)\(runorder_instance\* instance/&, int how/' \
  's/^\} runorder_top_job;/  void* more;\n&/' \
  's/RUNORDER_JOB_REJECT = 8/RUNORDER_JOB_REJECT = 16/'; do
  edit "$grow; $breakage"
  if "$check" edited.h >report; then fail "the check misses $breakage"; fi
done
