#!/usr/bin/env bash
# The Debian packages pass lintian, work when installed, and leave a site's own files alone.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"
needs dh lintian ninja pkg-config man
[[ -f $BUILT/slurm-source/META ]] || skip "the Slurm package needs Slurm's headers"

export RUNORDER_SLURM_SOURCE=$BUILT/slurm-source DEB_BUILD_OPTIONS=noautodbgsym
export DEBFULLNAME=test DEBEMAIL=test@example.org

# apt judges the dependencies by this machine, and dpkg installs into the private root.
apt-get() {
  if [[ $1 == install ]]; then command apt-get --simulate "$@" || return; fi
  PATH=$PATH:/usr/sbin:/sbin command dpkg --root="$root" --log=/dev/null --force-depends,not-root "--$1" "${@:2}"
}
mkdir -p "$root/var/lib/dpkg"

unpack_source
cd source
quietly follow 'installing.md#Debian packages'
cd ..
mv source/build/packages .
orders_a_snapshot "$root/usr/bin/runorder" source/conf
quietly apt-get install ./packages/*.deb

libdir=$root/usr/lib/$(dpkg-architecture -q DEB_HOST_MULTIARCH)
works_at "$root/usr" "$libdir"
prints --config "$root/usr/bin/runorder-pbs-cycle" --help
prints priority_p_set nm --dynamic --defined-only "$libdir/slurm-wlm/priority_runorder.so"
prints "slurmctld (= $(dpkg-query --show --showformat='${Version}' slurmctld))" \
  dpkg-deb --field packages/runorder-slurm_*.deb Depends

# No release can touch a site's configuration or usage, if no package owns or runs a thing outside /usr.
for package in packages/*.deb; do
  outside=$(dpkg-deb --fsys-tarfile "$package" | tar --list | grep -vE '^\./(usr/|$)' || true)
  [[ -z $outside ]] || fail "$package owns $outside"
  scripts=$(dpkg-deb --ctrl-tarfile "$package" | tar --list | grep -E '(pre|post)(inst|rm)' || true)
  [[ -z $scripts ]] || fail "$package runs $scripts"
done

mkdir -p "$root"/{etc/slurm,var/lib/slurm}
site=("$root/etc/slurm/runorder.conf" "$root/var/lib/slurm/runorder.db")
cp "$root/usr/share/runorder/examples/share-tree.conf" "${site[0]}"
usage() { "$root/usr/bin/runorder" usage "$@" --config "${site[0]}" --state "${site[1]}"; }
quietly usage set alice 7200
sha256sum "${site[@]}" >before

for package in packages/*.deb; do
  name=$(basename "$package")
  dpkg-deb --raw-extract "$package" "$name"
  sed -Ei 's/^Version: .*/Version: 99/; s/(runorder1? \(= )[^)]*/\199/g' "$name/DEBIAN/control"
  quietly dpkg-deb -Znone --root-owner-group --build "$name" "newer_$name"
done
prints 'Unpacking runorder-slurm (99) over' apt-get install ./newer_*.deb
prints 7200 usage export
quietly apt-get purge librunorder-dev runorder-pbs
quietly follow 'installing.md#Removing'
[[ ! -e $root/usr ]] || fail "a purge leaves $(find "$root/usr")"
quietly sha256sum --check before

prints "$(dpkg-deb --field packages/runorder_*.deb Version)" \
  grep '^Version:' "$project/packaging/rpm/runorder.spec"
