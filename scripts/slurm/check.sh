#!/usr/bin/env bash
# Checks that a job array on a real Slurm writes the same bytes as a local run.
#
#   check.sh TANDEM DUMP_FOLDER
#
# It needs root, iproute2, and Debian's slurmctld, slurmd, slurm-client and munge.
# The cluster has namespaces of its own, so it reaches no network and ends with this script.
set -euo pipefail

[[ $# -eq 2 ]] || { echo "usage: $0 TANDEM DUMP_FOLDER" >&2 && exit 2; }
if [[ $$ -ne 1 ]]; then
	exec unshare --net --uts --pid --mount-proc --kill-child "$BASH" "$0" "$@"
fi

export TANDEM
TANDEM=$(realpath "$1")
dumps=$(realpath "$2")
submit=$(realpath "$(dirname "$0")/submit.sh")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

hostname localhost
ip link set lo up
# Slurm resolves no name on a host whose only address is 127.0.0.1.
ip address add 127.0.0.2/8 dev lo

# Without this, Slurm's commands look for their controller in DNS.
export SLURM_CONF=$work/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=check
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/pgid
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=localhost Default=YES
CONF

await() {
	for _ in {1..60}; do
		"$@" && return
		sleep 0.5
	done
	tail ./*.log >&2
	return 1
}
idle() { [[ $(sinfo --noheader --format=%T) == idle ]]; }

mkdir state spool
mungekey --keyfile=munge.key
munged --foreground --force --key-file=munge.key --socket="$work/munge.socket" \
	--pid-file=munge.pid --seed-file=munge.seed >munged.log 2>&1 &
await test -S munge.socket
slurmctld -D >slurmctld.log 2>&1 &
slurmd -D >slurmd.log 2>&1 &
await idle

# compare runs both ways, and wants one exit code and the same data files.
compare() {
	local want=$1 here=0 array=0
	shift
	rm -rf here array
	"$TANDEM" run --out here "$@" 2>here.log || here=$?
	"$submit" 4 -- --out array "$@" || array=$?
	if [[ $here -ne $want || $array -ne $want ]]; then
		echo "exit codes: $here here and $array on Slurm, want $want" >&2
		tail here.log tandem-*.log >&2
		return 1
	fi
	diff -r --exclude=manifest here array
	diff <(ls here/manifest) <(ls array/manifest)
	echo "ok: exit code $want and $(find array -type f -not -path '*/manifest/*' | wc -l) identical data files"
}

echo "not a git log" >"bad dump.log"
compare 0 --format parquet,tsv,arrow "$dumps"
compare 1 "$dumps" "bad dump.log"

# Tasks that are cancelled before they start must not pass for done, though the last run's manifests are there.
pending() { [[ -n $(squeue --noheader) ]]; }
"$submit" 4 --hold -- --out array "$dumps" 2>cancelled.log &
await pending
scancel --name=tandem
if wait $! || ! grep -q "did not finish" cancelled.log; then
	echo "cancelled tasks went unnoticed" >&2
	exit 1
fi
echo "ok: cancelled tasks fail the run"
