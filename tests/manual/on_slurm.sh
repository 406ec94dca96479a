#!/usr/bin/env bash
# The pages whose commands need Slurm, from the trial to leaving. tests/slurm/live/manual_test.cpp
# runs this in a private cluster of 4 CPUs, whose controller it has stopped.
in_private_slurm=${2:?the folder of the cluster}
# shellcheck source=tests/manual/follow.sh
source "$(dirname "$0")/follow.sh"
cluster=$in_private_slurm
export SLURM_CONF=$cluster/slurm.conf
unset SLURM_TIME_FORMAT
PATH=$BUILT/bin:$PATH

ln -s "$project/conf" .
rm "$cluster/runorder.conf"
provide /etc/slurm "$cluster"
provide /var/log/slurm "$cluster"
provide /var/lib/slurm/slurmctld "$cluster/state"

# soon TEXT COMMAND...: it prints that before long.
soon() {
  local deadline=$((SECONDS + ${patience:-90}))
  until "${@:2}" >"$scratch/poll" 2>&1; grep -qF -- "$1" "$scratch/poll"; do
    ((SECONDS < deadline)) || fail "${*:2}: no \"$1\" in: $(tail -n 40 "$scratch/poll")"
    sleep 0.2
  done
}

chown() { :; }
systemctl() {
  [[ $* == 'restart slurmctld' ]] || return
  if [[ -e controller ]]; then
    kill "$(cat "$cluster/slurmctld.pid")"
    soon ended cat controller
  fi
  : >controller
  { slurmctld -D -i || true; echo ended >controller; } &>"$cluster/slurmctld.out" &
  soon 'is UP' scontrol ping
}

submit() { sbatch --quiet --output=/dev/null --time=60 "$@"; }
systemctl restart slurmctld
submit --wrap true                         # 1232
submit -Aa -c3 --wrap 'sleep 600'          # 1233
soon RUNNING squeue -h -j1233 -o%T
submit -Ab -c4 --wrap 'sleep 600'          # 1234
submit -Ab -c4 --array=1-3 --wrap true     # 1235

soon COMPLETED sacct -j1232
prints 'jobs.txt: 1 job' follow 'simulating.md'

runorder why 1234 2>refusal && fail 'runorder why needs no rules'
prints --config cat refusal
prints '1234: needs 4 CPUs, 1 is free' follow 'slurm.md#1. Try it, with nothing installed'

echo 'strict_ordering = true;' >>runorder.conf
cp "$SLURM_CONF" slurm.conf.before
while IFS='=' read -r key value; do
  [[ $key != SchedulerParameters ]] || value+=,$(sed -n "s/^$key=//p" "$SLURM_CONF")
  sed -i "s|^$key=.*|$key=$value|" "$SLURM_CONF"
done < <(text_of 'slurm.md#3. Switch' ini)
prints 'rules loaded' follow 'slurm.md#3. Switch'
if grep error: log; then fail "the manual's settings are not enough"; fi

soon 'strict_order (runorder holds it back), which squeue shows as BeginTime' runorder why '1235_[1-3]'
soon runorder.db ls "$cluster/state"
prints '1234: needs 4 CPUs' follow 'slurm.md#4. Live with it'
also 'Policy slurm'
prints 4000000000 squeue -h -j1234 -o%Q

prints 'leaves out past usage' runorder why --state absent.db 1235
quietly follow 'slurm.md#Showing users their past usage'
# The reload saves, long before the minute is up.
patience=30 soon SQLite head -c6 "$root/shared/runorder/usage.db"
prints 644 stat --format=%a "$root/shared/runorder/usage.db"
rm "$cluster/state/runorder.db"
quietly runorder why 1235
if grep 'past usage' log; then fail 'runorder why misses the shared ledger'; fi

cp slurm.conf.before "$SLURM_CONF"
quietly follow 'slurm.md#5. Leave'
scancel 1233 1234
soon COMPLETED sacct -j1235_3
if compgen -G "$cluster/state/runorder*"; then fail 'files are left'; fi
