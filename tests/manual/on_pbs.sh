#!/usr/bin/env bash
# The pages whose commands need PBS. tests/pbs/manual_test.cpp runs this beside its stand-in.
: "${RUNORDER_STAND_IN:?}"
# shellcheck source=tests/manual/follow.sh
source "$(dirname "$0")/follow.sh"
PATH=$BUILT/bin:$PATH
captures=$project/tests/pbs/captures
sched_priv=$RUNORDER_STAND_IN/home/sched_priv

provide /var/spool/pbs "$RUNORDER_STAND_IN/home"
provide /etc/runorder.conf "$project/conf/share-tree.conf"
echo 'fair_share: true ALL' | tee sched_config.before >"$sched_priv/sched_config"
cp "$captures/resource_group" "$sched_priv"
touch "$sched_priv/usage"

pbsfs() { cat "$captures/pbsfs.txt"; }
pbsnodes() { [[ $* == '-av -F json' ]] && cat "$captures/pbsnodes-a.json"; }
qstat() {
  case $* in
    '-f -t -F json') cat "$captures/qstat-f.json" ;;
    '-Qf -F json') cat "$captures/qstat-Qf.json" ;;
    *) return 1 ;;
  esac
}

prints physics follow 'pbs-rules.md'

prints '1234.server: needs' follow 'openpbs.md#Try it read-only'
prints 88.pbs.example runorder order --config site.conf now.json
prints '1234.server: needs' follow 'openpbs.md#Install' < <(yes)
also 'usage 900' # bob's, from pbsfs
prints runorder_rank cat "$sched_priv/sched_config"
quietly follow 'openpbs.md#Uninstall' < <(yes)
quietly diff sched_config.before "$sched_priv/sched_config"

mkdir -p "$root"/var/{lib/{runorder,prometheus/node-exporter},log}
text_of operations.md libconfig | cat - "$project/conf/share-tree.conf" >site.conf
quietly follow 'operations.md'
prints 36000 cat usage.json # carol's, from pbsfs
[[ -s $root/var/lib/runorder/usage.db ]] || fail 'there is no ledger'
