#!/usr/bin/env bash
# Runs the test suites of the science pack, which has to be installed. It fetches pytest from Debian
# first. The arguments are those of main.go, as in: run.sh -every 10 'numpy/fft/tests/*'
set -euo pipefail

HERE=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd -P)
WORK=${IJFW_BUILD_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/ijfw-wasm-build}/science-suites
# shellcheck source=/dev/null
source "$HERE/../../../guest/recipe/sources.sh"

TOOLS=(
	python3-attr=25.3.0-1 python3-hypothesis=6.130.5-2 python3-iniconfig=1.1.1-2 python3-pluggy=1.5.0-1
	python3-pytest=8.3.5-2 python3-sortedcontainers=2.4.0-2
)

if [[ ! -d $WORK/tools ]]; then (
	mkdir -p "$WORK/apt/lists/partial" "$WORK/apt/cache/archives/partial" "$WORK/logs"
	cd "$WORK"
	: >apt/status
	echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] ${DEBIAN_MIRROR:-$(system_mirror)} $SUITE main" >apt/sources.list
	private_apt -qq update
	private_apt -qq download "${TOOLS[@]}"
	for deb in ./*.deb; do dpkg-deb -x "$deb" unpacking; done
	mv unpacking/usr/lib/python3/dist-packages tools
); fi

cd "$HERE"
exec go run . -tools "$WORK/tools" -logs "$WORK/logs" "$@"
