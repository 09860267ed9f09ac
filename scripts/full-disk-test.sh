#!/usr/bin/env bash
# Runs a job on a small tmpfs: one that is too small from the start, and one that fills up midway.
# It needs root, and `gamecensus` on the PATH. The mount is private to this script.
set -euo pipefail
[ "${1:-}" = --inside ] || exec unshare --mount "$0" --inside

scratch=$(mktemp -d)
trap 'umount "$scratch/disk"; rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir disk
mount -t tmpfs -o size=1m tmpfs disk
fail() { echo "full-disk-test: $*" >&2; cat log >&2; exit 1; }
digest() { gamecensus info "$1" | grep digest; }

gamecensus run dicotic-day4 --out disk/db 2>log && fail "a job that cannot fit was run"
grep -q 'not enough space' log || fail "the refusal does not name the cause"
[ ! -e disk/db ] || fail "the refused job left files"
gamecensus slurm dicotic-day4 --parts 32 --out disk/db 2>log && fail "a job of which only each part fits was spread"
grep -q 'not enough space' log || fail "the refusal of slurm does not name the cause"
[ ! -e disk/db ] || fail "the refused scripts left files"

# The slow method leaves time to take the space away once the run has checked it.
mount -o remount,size=64m disk
gamecensus run dicotic-day4 --out disk/db --method intern 2>log &
run=$!
while [ ! -e disk/db/unit-000002.shard ]; do
    kill -0 "$run" || fail "the run ended early"
    sleep 0.01
done
cat /dev/zero >disk/filler 2>/dev/null || true
wait "$run" && fail "the run reported success on a full disk"
grep -q 'No space left' log || fail "the error does not name the cause"
gamecensus query disk/db --count 2>log && fail "the incomplete database answered"

rm disk/filler
gamecensus run dicotic-day4 --out disk/db 2>log || fail "the run did not resume"
gamecensus run dicotic-day4 --out whole 2>log
[ "$(digest disk/db)" = "$(digest whole)" ] || fail "the digests differ"
echo "A full disk is refused in advance, reported midway, and resumed from."
