#!/bin/sh
# One task of the array that submit.sh starts: part.sbatch TANDEM PARTS REPORTS RUN_ARGUMENT...
#SBATCH --job-name=tandem
#SBATCH --output=tandem-%A_%a.log
#SBATCH --open-mode=append
#SBATCH --requeue
set -eu

tandem=$1
parts=$2
report=$3/$SLURM_ARRAY_TASK_ID
shift 3

status=0
"$tandem" run --json --part "$SLURM_ARRAY_TASK_ID/$parts" --workers "${SLURM_CPUS_PER_TASK:-1}" "$@" >"$report.partial" || status=$?
cat "$report.partial"
# A higher code comes from a signal, which leaves the part unfinished.
if [ "$status" -le 2 ]; then
	mv "$report.partial" "$report.json"
fi
exit "$status"
