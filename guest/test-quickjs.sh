#!/usr/bin/env bash
# Runs test262 on the wasm engine and on the pinned QuickJS without our patches. See README.md.
set -euo pipefail
shopt -s inherit_errexit

GUEST=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd -P)
WORK=$(realpath -m "${IJFW_BUILD_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/ijfw-wasm-build}")
# shellcheck source=/dev/null
source "$GUEST/recipe/common.sh"
# shellcheck source=/dev/null
source "$GUEST/recipe/sources.sh"

[[ -d ${1:-}/harness ]] || die "usage: guest/test-quickjs.sh TEST262_FOLDER [-losses] [-skip PATTERN] [TEST...]"
suite=$(realpath "$1")
shift

version=${SOURCE_VERSIONS[quickjs]}
unpatched=$WORK/unpatched-quickjs-$version
if [[ ! -x $unpatched/run-test262 ]]; then
	prepare_sources
	rm -rf "$unpatched"
	quietly unpack dpkg-source --no-check --no-copy -x "$DOWNLOADS/quickjs_$version.dsc" "$unpatched"
	quietly unpatched make -C "$unpatched" -j "$JOBS" run-test262
fi
cd "$GUEST/.."
exec go run ./tests/test262 -dir "$suite" -unpatched "$unpatched/run-test262" "$@"
