#!/usr/bin/env bash
# Another project fetches this one from a git URL, and builds a C host against it.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"
needs git ninja

unpack_source
quietly git init --initial-branch=main source
quietly git -C source add --all
quietly git -C source -c user.name=test -c user.email=test@example.org commit --no-gpg-sign -m test

quietly cmake -S "$here/host" -B host -DRUNORDER_URL="file://$scratch/source"
quietly cmake --build host --target host runorder_command
prints 'job 2 starts' host/host
orders_a_snapshot host/_deps/runorder-build/bin/runorder source/conf
