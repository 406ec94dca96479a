#!/usr/bin/env bash
# The Debian packages pass lintian, and work when unpacked.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"
needs dh lintian ninja pkg-config man
[[ -f $BUILT/slurm-source/META ]] || skip "the Slurm package needs Slurm's headers"

export RUNORDER_SLURM_SOURCE=$BUILT/slurm-source DEB_BUILD_OPTIONS=noautodbgsym
export DEBFULLNAME=test DEBEMAIL=test@example.org
quietly "$project/packaging/scripts/build_packages.sh" packages
for package in packages/*.deb; do dpkg-deb --extract "$package" root; done

libdir=$scratch/root/usr/lib/$(dpkg-architecture -q DEB_HOST_MULTIARCH)
works_at "$scratch/root/usr" "$libdir"
prints --config root/usr/bin/runorder-pbs-cycle --help
prints priority_p_set nm --dynamic --defined-only "$libdir/slurm-wlm/priority_runorder.so"
prints "slurmctld (= $(dpkg-query --show --showformat='${Version}' slurmctld))" \
  dpkg-deb --field packages/runorder-slurm_*.deb Depends

# No upgrade or removal can touch a site's configuration or usage, if no package owns or runs a thing
# outside /usr.
[[ $(ls root) == usr ]] || fail "the packages own files outside /usr: $(ls root)"
for package in packages/*.deb; do
  scripts=$(dpkg-deb --ctrl-tarfile "$package" | tar --list | grep -E '(pre|post)(inst|rm)' || true)
  [[ -z $scripts ]] || fail "$package runs $scripts"
done

prints "$(dpkg-deb --field packages/runorder_*.deb Version)" \
  grep '^Version:' "$project/packaging/rpm/runorder.spec"
