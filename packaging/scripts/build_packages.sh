#!/usr/bin/env bash
# usage: build_packages.sh FOLDER
# Builds the source archive, and from it the Debian packages, into FOLDER; then runs lintian.
# The maintainer is DEBFULLNAME and DEBEMAIL, else git's user, else the author of the last commit.
set -euo pipefail
project=$(realpath "$(dirname "$0")/../..")
archive=$("$project/packaging/scripts/source_archive.sh" "$1")
folder=$(dirname "$archive")
name=$(basename "$archive" .tar.gz)
version=${name#runorder-}

# from_git SETTING LOG_FORMAT
from_git() { git -C "$project" config "$1" || git -C "$project" log -1 --format="$2" 2>/dev/null || true; }
full_name=${DEBFULLNAME:-$(from_git user.name %an)}
email=${DEBEMAIL:-$(from_git user.email %ae)}
maintainer="${full_name:?set DEBFULLNAME and DEBEMAIL} <${email:?set DEBEMAIL}>"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tar --extract --file "$archive" --directory "$work"
cd "$work/$name"
cp -r packaging/debian debian
MAINTAINER=$maintainer perl -pi -e 's/\@MAINTAINER\@/$ENV{MAINTAINER}/' debian/control
cat >debian/changelog <<EOF
runorder ($version) unstable; urgency=medium

  * Release $version.

 -- $maintainer  $(date -R)
EOF

dpkg-buildpackage --build=binary --no-sign --jobs="${JOBS:-auto}"
cp "$work"/*.deb "$folder"
lintian --allow-root --fail-on error "$work"/*.changes
ls "$folder"
