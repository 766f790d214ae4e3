#!/usr/bin/env bash
# Builds static release archives, and their checksums, in DIR.
# Usage: scripts/release.sh [DIR [OS/ARCH...]]
set -euo pipefail
mkdir -p "${1:-dist}"
out=$(cd "${1:-dist}" && pwd)
targets=(linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64)
if [[ $# -gt 1 ]]; then
  targets=("${@:2}")
fi
cd "$(dirname "$0")/.."
export CGO_ENABLED=0
version=$(sed -n 's/^const Version = "\(.*\)"$/\1/p' pipeline/version.go)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

# build FOLDER builds the binary for GOOS and GOARCH.
build() {
  go build -trimpath -ldflags='-s -w' -o "$1/" ./cmd/tandem
}

# copy_manual FOLDER copies the docs, with the samples and scripts that they tell a
# user to run, and the source files that they link to.
copy_manual() {
  {
    find README.md docs testdata/samples scripts/slurm scripts/spark scripts/bench \
      -type f ! -name '*.go' ! -path '*/.*' ! -path '*/__pycache__/*' ! -path 'scripts/*/testdata/*'
    grep -oh '](\.\./[^)#]*' docs/*.md | sed 's|^](\.\./||'
  } | sort -u | tar -cf - -T - | tar -xf - -C "$1"
}

# write_completions FOLDER runs a binary for this machine, since the scripts are the same for all.
write_completions() {
  build "$stage/host"
  mkdir "$1/completions"
  "$stage/host/tandem" completion bash >"$1/completions/tandem.bash"
  "$stage/host/tandem" completion zsh >"$1/completions/_tandem"
  "$stage/host/tandem" completion fish >"$1/completions/tandem.fish"
  "$stage/host/tandem" completion powershell >"$1/completions/tandem.ps1"
}

# licences_in FOLDER lists the licence and notice files that lie directly in it.
licences_in() {
  find "$1" -maxdepth 1 -type f ! -name '*.go' \
    \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' -o -iname 'patents*' \)
}

# print_notices prints the licences of all that the binary for GOOS and GOARCH holds.
print_notices() {
  local packages module root folder file
  echo "Tandem includes the software below, under these terms."
  printf '\n==== Go %s\n\n' "$(go env GOVERSION)"
  # Some distributions move the licence out of GOROOT. Go's own x/sys has the same one.
  cat "$(go list -m -f '{{.Dir}}' golang.org/x/sys)/LICENSE"
  find formats/html -type f -name 'LICENSE*' | sort | while read -r file; do
    printf '\n==== %s, in the page that tandem report writes\n\n' "$(basename "$(dirname "$file")")"
    cat "$file"
  done

  packages=$(go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}|{{.Dir}}|{{$.Dir}}{{end}}{{end}}' ./cmd/tandem)
  cut -d'|' -f1,2 <<<"$packages" | sort -u | while IFS='|' read -r module root; do
    if [[ -z $(licences_in "$root") ]]; then
      echo "release.sh: $module has no licence file in $root" >&2
      exit 1
    fi
    # Code that a module took from elsewhere has its own licence, in its folder or one above.
    grep -F "|$root|" <<<"$packages" | cut -d'|' -f3 | while read -r folder; do
      while [[ $folder == "$root"* ]]; do
        licences_in "$folder"
        folder=$(dirname "$folder")
      done
    done | sort -u | while read -r file; do
      printf '\n==== %s (%s)\n\n' "$module" "${file#"$root"/}"
      cat "$file"
    done
  done
}

mkdir "$stage/common"
copy_manual "$stage/common"
write_completions "$stage/common"

archives=()
for target in "${targets[@]}"; do
  export GOOS=${target%/*} GOARCH=${target#*/}
  name=tandem-$version-$GOOS-$GOARCH
  cp -R "$stage/common" "$stage/$name"
  build "$stage/$name"
  print_notices >"$stage/$name/THIRD-PARTY.txt"
  if [[ $GOOS == windows ]]; then
    archives+=("$name.zip")
    (cd "$stage" && python3 -m zipfile -c "$out/$name.zip" "$name")
  else
    archives+=("$name.tar.gz")
    tar -C "$stage" -czf "$out/$name.tar.gz" "$name"
  fi
done

cd "$out"
if command -v sha256sum >/dev/null; then
  sha256sum "${archives[@]}" >SHA256SUMS
else
  shasum -a 256 "${archives[@]}" >SHA256SUMS
fi
cat SHA256SUMS
