#!/usr/bin/env bash
# Checks that the library and the command build without cgo for every platform, and vets the tests of each OS.
set -euo pipefail
cd "$(dirname "$0")/.."

export CGO_ENABLED=0
# Nothing built here is run, so leave out optimisation and debug data, which take most of the time.
quickly=('-gcflags=all=-N -l -dwarf=false' '-ldflags=-s -w')

for platform in {linux,darwin,windows}/{amd64,arm64}; do
	export GOOS=${platform%/*} GOARCH=${platform#*/}
	echo "$platform"
	go build "${quickly[@]}" -o /dev/null ./cmd/ijfw-wasm
	case $platform in
	darwin/arm64 | windows/amd64) go vet "${quickly[@]}" -tags wine ./... ;; # .ci/run vets Linux
	esac
done
