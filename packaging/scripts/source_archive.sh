#!/usr/bin/env bash
# usage: source_archive.sh FOLDER
# Writes runorder-VERSION.tar.gz there, and prints its path.
set -euo pipefail
mkdir -p "$1"
folder=$(realpath "$1")
cd "$(dirname "$0")/../.."

name=runorder-$(sed -nE 's/^project\(runorder VERSION ([0-9.]+).*/\1/p' CMakeLists.txt)
packaging/scripts/list_sources.sh |
  tar --create --gzip --file "$folder/$name.tar.gz" --owner=0 --group=0 --numeric-owner \
    --transform "s|^|$name/|S" --verbatim-files-from --files-from -
echo "$folder/$name.tar.gz"
