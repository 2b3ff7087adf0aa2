#!/usr/bin/env bash
# Runs the regression suite of the pinned CPython on the wasm engine. See README.md.
set -euo pipefail
shopt -s inherit_errexit

GUEST=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd -P)
WORK=$(realpath -m "${IJFW_BUILD_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/ijfw-wasm-build}")
# shellcheck source=/dev/null
source "$GUEST/recipe/common.sh"
# shellcheck source=/dev/null
source "$GUEST/recipe/sources.sh"

prepare_sources
mkdir -p "$WORK/regression"
cp -a "$SRC/python3.13/Lib/test" "$WORK/regression"
cd "$GUEST/.."
exec go run ./tests/regrtest -dir "$WORK/regression" "$@"
