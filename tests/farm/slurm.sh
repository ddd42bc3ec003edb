#!/bin/sh
# Runs scripts/farm/slurm-build.sh on a real Slurm cluster of one node, which lives in a temporary folder and listens on
# loopback alone. The pack must equal a local build's, and the last job must have nothing left to cook.
set -eu

root=$(cd "$(dirname "$0")/../.." && pwd)
PATH=$root/build/bin:$PATH:/usr/sbin
work=$(mktemp -d)
daemons=

finish() {
    status=$?
    [ "$status" = 0 ] || tail -n 20 "$work"/*.log >&2
    # shellcheck disable=SC2086 # one word for each process
    [ -z "$daemons" ] || kill $daemons || true
    wait
    rm -rf "$work"
    exit "$status"
}
trap finish EXIT
trap 'exit 1' INT TERM

start() {
    "$@" >"$work/$1.log" 2>&1 &
    daemons="$! $daemons"
}

wait_until() {
    for _ in $(seq 300); do
        "$@" && return
        sleep 0.2
    done
    echo "gave up waiting for: $*" >&2
    exit 1
}

node_is_idle() {
    [ "$(sinfo --noheader --format %t 2>/dev/null)" = idle ]
}

free_port() {
    "${PYTHON:-python3}" -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

chmod 755 "$work"
mkdir "$work/state" "$work/spool"
(umask 077 && head -c 1024 /dev/urandom >"$work/munge.key")
export SLURM_CONF="$work/slurm.conf"
cat >"$SLURM_CONF" <<CONFIG
ClusterName=nckit
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmctldPort=$(free_port)
SlurmdPort=$(free_port)
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=localhost Default=YES State=UP
CONFIG

# With NoInAddrAny a daemon listens on the address of the machine's name, so that must be loopback.
case $(getent ahostsv4 "$(uname -n)" | head -n 1) in
127.*) ;;
*) echo "this machine's name does not resolve to loopback, so the cluster would listen on the network" >&2 && exit 1 ;;
esac

start munged --foreground --socket "$work/munge.socket" --key-file "$work/munge.key" --pid-file "$work/munged.pid" \
    --seed-file "$work/munged.seed"
wait_until test -S "$work/munge.socket"
start slurmctld -D
start slurmd -D -N localhost
wait_until node_is_idle

for copy in farm local; do
    cp -r "$root/sample_project" "$work/$copy project"
    rm -rf "$work/$copy project/.nc" "$work/$copy project/build"
done
timeout 300 "$root/scripts/farm/slurm-build.sh" "$work/farm project" "$work/cache" 4 --profile release >"$work/farm.log"
cat "$work/farm project"/.nc/slurm/cook-*.log "$work/farm.log"
[ "$(cat "$work/farm project"/.nc/slurm/cook-*.log | grep -c '^Shard ./4: [1-9]')" = 4 ]
grep -q ': 0 built' "$work/farm.log"

ncbuild build "$work/local project" --profile release
cmp "$work/farm project"/build/*.ncpak "$work/local project"/build/*.ncpak
echo "The cluster's pack equals the local one."
