#!/usr/bin/env bash
# Runs `tandem run` as a Slurm job array, waits for it, and exits as one run would.
set -euo pipefail

usage() {
	echo "usage: $0 PARTS [SBATCH_OPTION...] -- --out OUT [RUN_FLAG...] INPUT..." >&2
	echo "Set TANDEM to the binary, where every node sees it, if it is not on PATH." >&2
	exit 2
}

[[ ${1-} =~ ^[1-9][0-9]*$ ]] || usage
parts=$1
shift
options=()
while [[ $# -gt 0 && $1 != -- ]]; do
	options+=("$1")
	shift
done
shift || usage
tandem=$(command -v "${TANDEM:-tandem}") || usage

out=
previous=
for argument in "$@"; do
	[[ $previous == --out || $previous == -o ]] && out=$argument
	[[ $argument =~ ^(--out=|-o=?)(.+) ]] && out=${BASH_REMATCH[2]}
	previous=$argument
done
[[ -n $out ]] || usage

# sbatch exits with 0 if tasks were cancelled before they started, and an earlier
# run's manifests look like this one's. So each task leaves a report when it ends.
reports=$(mktemp -d "$PWD/.tandem-reports.XXXXXX")
trap 'rm -rf "$reports"' EXIT

# Tasks may start on different days, so they are told which day it is.
status=0
sbatch --wait ${options[@]+"${options[@]}"} --array="1-$parts" "$(dirname "$0")/part.sbatch" \
	"$tandem" "$parts" "$reports" "--today=$(date -u +%F)" "$@" || status=$?

fail() {
	echo "tandem: $1" >&2
	[[ $status -ne 0 ]] || status=1
}

unfinished=()
for ((part = 1; part <= parts; part++)); do
	[[ -e $reports/$part.json ]] || unfinished+=("$part")
done
if [[ ${#unfinished[@]} -gt 0 ]]; then
	fail "these parts of $parts did not finish, or their nodes do not share $PWD: ${unfinished[*]}"
fi

# repos prints the quoted name in each JSON file under a folder, from the lines that match a pattern.
repos() {
	[[ -d $1 ]] || return 0
	find "$1/" -name '*.json' -exec sed -En "/$2/"'s/^\{[^{]*"repo":("([^"\\]|\\.)*").*/\1/p' {} + | sort -u
}

# A task reports a repository only after its manifest is stored, which settles a
# bucket. A folder may still not be the one that is seen here.
if [[ $out != *://* ]]; then
	export LC_ALL=C
	while IFS= read -r repo; do
		fail "$repo: no manifest in $out; every machine must share that folder"
	done < <(comm -23 <(repos "$reports" '"state":"(un)?changed"') <(repos "$out/manifest" '"status":'))
fi
exit "$status"
