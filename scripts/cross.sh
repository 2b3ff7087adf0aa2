#!/usr/bin/env bash
# Checks that the library and the command build without cgo for every platform.
# With --vet it also vets the tests of macOS and Windows.
set -euo pipefail
cd "$(dirname "$0")/.."

export CGO_ENABLED=0
# Nothing built here is run, so leave out optimisation and debug data, which take most of the time.
quickly=('-gcflags=all=-N -l -dwarf=false' '-ldflags=-s -w')
host=$(go env GOHOSTOS)/$(go env GOHOSTARCH)

for platform in {linux,darwin,windows}/{amd64,arm64}; do
	export GOOS=${platform%/*} GOARCH=${platform#*/}
	[[ $platform != "$host" ]] || continue
	echo "$platform"
	go build "${quickly[@]}" -o /dev/null ./cmd/ijfw-wasm
	go build "${quickly[@]}" -tags wazy ./engine/wasm/internal/machine # all else is the same with the tag
	case $platform,${1:-} in
	darwin/arm64,--vet | windows/amd64,--vet) go vet "${quickly[@]}" -tags wine ./... ;;
	esac
done

# Last, and with the usual flags, since the tests have by now compiled most of it.
echo "$host"
GOOS=${host%/*} GOARCH=${host#*/} go build -o /dev/null ./cmd/ijfw-wasm
