#!/bin/sh
# Builds static release archives, and their checksums, in DIR.
# Usage: scripts/release.sh [DIR [OS/ARCH...]]
set -eu
mkdir -p "${1:-dist}"
out=$(cd "${1:-dist}" && pwd)
if [ $# -gt 1 ]; then shift; else set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64; fi
cd "$(dirname "$0")/.."
version=$(sed -n 's/^const Version = "\(.*\)"$/\1/p' pipeline/version.go)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

for target; do
  name=tandem-$version-${target%/*}-${target#*/}
  mkdir "$stage/$name"
  export CGO_ENABLED=0 GOOS="${target%/*}" GOARCH="${target#*/}"
  go build -trimpath -ldflags='-s -w' -o "$stage/$name/" ./cmd/tandem
  cp -R README.md docs "$stage/$name"
  mkdir "$stage/$name/testdata"
  cp -R testdata/samples "$stage/$name/testdata"
  # The licences of the libraries that the binary holds.
  go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/tandem | sort -u |
    while read -r module dir; do
      printf '\n==== %s\n\n' "$module"
      find "$dir" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'notice*' \) | sort | while read -r file; do cat "$file"; done
    done >"$stage/$name/THIRD-PARTY.txt"

  if [ "$GOOS" = windows ]; then
    rm -f "$out/$name.zip"
    (cd "$stage" && python3 -m zipfile -c "$out/$name.zip" "$name")
  else
    tar -C "$stage" -czf "$out/$name.tar.gz" "$name"
  fi
done
cd "$out"
if command -v sha256sum >/dev/null; then sha256sum "tandem-$version"-*; else shasum -a 256 "tandem-$version"-*; fi >SHA256SUMS
cat SHA256SUMS
