#!/bin/bash
# Runs a command beside a new, private instance of an installed OpenPBS.
#
#   with-private-pbs.sh [--mock-jobs] COMMAND [ARGUMENT...]
#
# PBS is found through RUNORDER_TEST_PBS_EXEC, or PBS_EXEC in /etc/pbs.conf. Its daemons listen on
# every address and its scripts kill by name, so all of it runs in namespaces of its own, and ends
# with the command. The users alice, bob, carol and user0 to user199 exist only in there.
# With --mock-jobs the MoM starts no processes. Exits with 77 where PBS cannot be run.
set -euo pipefail

readonly host=pbs.example address=192.0.2.1 top=/var/spool
readonly namespaces=(unshare --net --uts --mount --ipc --pid --fork --kill-child --mount-proc)

skip() {
  echo "Skipped: $1"
  exit 77
}

enter_namespaces() {
  local exec=${RUNORDER_TEST_PBS_EXEC:-}
  if [[ -z $exec && -r /etc/pbs.conf ]]; then exec=$(sed -n 's/^PBS_EXEC=//p' /etc/pbs.conf); fi
  [[ -n $exec ]] || skip "no OpenPBS is installed; RUNORDER_TEST_PBS_EXEC can name its prefix"
  [[ -e $exec/sbin/pbs_server || -n ${RUNORDER_TEST_PBS_EXEC:-} ]] || skip "$exec has no server"
  if ((EUID != 0)) || ! "${namespaces[@]}" true; then skip "a private PBS needs root and namespaces"; fi
  folder=$(mktemp -d)
  trap 'rm -rf "$folder"' EXIT
  chmod 755 "$folder"
  PBS_EXEC=$exec "${namespaces[@]}" "$0" --inside "$folder" "$@"
}

make_host() {
  # The server refuses a home below a world-writable folder.
  mount --bind "$1" $top
  mount -t tmpfs -o mode=1777 none /var/tmp
  mount -t tmpfs -o mode=755 none /run
  mkdir -m 1777 /run/postgresql
  # PBS's transport passes over 127/8.
  ip link set lo up
  ip address add $address/32 dev lo
  hostname $host
  printf '127.0.0.1 localhost\n%s %s pbs\n' $address $host >$top/hosts
  mkdir -m 1777 $top/home
  cp /etc/passwd /etc/group $top
  echo "research:x:61000:" >>$top/group
  local uid=61000 user
  for user in alice bob carol user{0..199}; do
    sed -i "/^$user:/d" $top/passwd
    echo "$user:x:$((uid++)):61000::$top/home:/bin/sh" >>$top/passwd
  done
  for file in hosts passwd group; do mount --bind $top/$file /etc/$file; done
}

start_pbs() {
  printf '%s\n' "PBS_EXEC=$PBS_EXEC" PBS_HOME=$top/pbs PBS_SERVER=$host \
    PBS_START_{SERVER,SCHED,COMM,MOM}=1 PBS_LOG_HIGHRES_TIMESTAMP=1 >"$PBS_CONF_FILE"
  "$PBS_EXEC/libexec/pbs_postinstall" server "" "$PBS_EXEC" $top/pbs "" sameconf
  echo "PBS_CONF_FILE=$PBS_CONF_FILE" >>$top/pbs/pbs_environment
  echo "\$usecp *:/ /" >>$top/pbs/mom_priv/config
  pbs_comm
  "$PBS_EXEC/libexec/pbs_habitat"
  pbs_server
  pbs_sched
  pbs_mom "$@"
  for _ in {1..120}; do
    if [[ $(pbsnodes -a) == *"state = free"* ]]; then return; fi
    sleep 0.5
  done
  echo "the node did not come up"
  return 1
}

if [[ ${1:-} != --inside ]]; then
  enter_namespaces "$@"
  exit
fi

make_host "$2"
shift 2
mom_options=()
if [[ $1 == --mock-jobs ]]; then
  mom_options=(-m)
  shift
fi
export PBS_CONF_FILE=$top/pbs.conf PATH=$PBS_EXEC/bin:$PBS_EXEC/sbin:/usr/bin:/bin:/usr/sbin:/sbin
trap 'cat $top/start.log' EXIT
(cd / && start_pbs "${mom_options[@]}") >$top/start.log 2>&1
trap - EXIT
# Not exec: as the namespace's first process, this shell reaps the daemons' orphans.
RUNORDER_TEST_PRIVATE_PBS=1 "$@"
