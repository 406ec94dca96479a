#!/usr/bin/env bash
# Prints the project's files, one a line: those that git tracks, or all in an unpacked archive.
set -euo pipefail
cd "$(dirname "$0")/../.."

if [[ -e .git ]]; then
  git -c safe.directory="$PWD" ls-files
else
  find . \( -path './build*' -o -path ./debian \) -prune -o -type f -printf '%P\n' | LC_ALL=C sort
fi | while read -r file; do
  if [[ -e $file ]]; then echo "$file"; fi
done
