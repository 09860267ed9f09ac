#!/usr/bin/env bash
# Starts a one-node Slurm, spreads a job over it, cancels one task midway, resubmits, and checks the
# digest against a local run. It needs root, Debian's slurm-wlm, munge and iproute2, and `gamecensus`
# on the PATH. The cluster lives in a network namespace whose only interface is loopback.
set -euo pipefail
[ "${1:-}" = --inside ] || exec unshare --net "$0" --inside

scratch=$(mktemp -d)
daemons=()
stop() {
    scancel --me 2>/dev/null || true
    kill "${daemons[@]}" 2>/dev/null || true
    wait
    rm -rf "$scratch"
}
trap stop EXIT
fail() { echo "slurm-test: $*" >&2; tail -n 20 ./*.log ./*/slurm/*.log >&2; exit 1; }

# Waits up to five minutes for a command to succeed.
await() {
    local deadline=$((SECONDS + 300))
    until "$@"; do
        [ "$SECONDS" -lt "$deadline" ] || fail "gave up waiting for: $*"
        sleep 0.05
    done
}
node_is_idle() { sinfo --noheader --format %t 2>/dev/null | grep -qx idle; }
has_some_shards() { [ "$(find "$database" -name 'unit-*.shard' | wc -l)" -ge 16 ]; }
queue_is_empty() { [ -z "$(squeue --noheader)" ]; }
digest() { gamecensus info "$1" | grep digest; }

cd "$scratch"
chmod 755 .
ip link set lo up
# Without a second address, Slurm cannot resolve 127.0.0.1.
ip addr add 127.0.0.2/8 dev lo
host=$(hostname -s)
mkdir state spool
export SLURM_CONF=$scratch/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$scratch/munge.sock
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/ctld.pid
SlurmdPidFile=$scratch/d.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=$host NodeAddr=127.0.0.1 CPUs=2 RealMemory=8192
PartitionName=main Nodes=$host Default=YES State=UP
CONF
mungekey --create --keyfile munge.key
munged --foreground --key-file "$scratch/munge.key" --socket "$scratch/munge.sock" \
    --pid-file "$scratch/munge.pid" --seed-file "$scratch/munge.seed" >munge.log 2>&1 &
daemons+=($!)
await test -S munge.sock
slurmctld -D -c >ctld.log 2>&1 &
daemons+=($!)
slurmd -D -N "$host" >d.log 2>&1 &
daemons+=($!)
await node_is_idle

# Each part of this job takes some seconds, which leaves time to cancel one.
database="the cluster's \"database\""
submit=(gamecensus slurm day4-2x2 --packed --parts 4 --out "$database" --submit
    --partition main --time 10 --cpus 1 --memory 2G)
array=$("${submit[@]}" | sed -n 's/^Submitted the array //p')
await has_some_shards
scancel "${array}_1"
await queue_is_empty
grep -q 'Stopped by SIGTERM' "$database/slurm/part-$array-1.log" || fail "the task was not stopped midway"
gamecensus query "$database" --count 2>query.log && fail "the incomplete database answered"

"${submit[@]}"
grep -q -- '--array=1 ' "$database/slurm/submit.sh" || fail "more than the cancelled part was resubmitted"
await queue_is_empty
grep -q '^verified  *true' "$database"/slurm/finish-*.log || fail "the finishing job did not verify the database"

gamecensus run day4-2x2 --packed --out local 2>local.log
[ "$(digest "$database")" = "$(digest local)" ] || fail "the digests differ"
echo "The cluster's database has the digest of a local run."
