#!/usr/bin/env bash
# Builds everything in assets/ from pinned Debian sources. See README.md.
set -euo pipefail
shopt -s inherit_errexit

ALL_STEPS=(python stdlib zoneinfo quickjs npm locales licenses)
OTHER_STEPS=(manifest python-profile quickjs-profile)

usage() {
	cat <<END
usage: guest/build.sh [--work DIR] [--out DIR] [--names] [STEP...]

Steps: ${ALL_STEPS[*]} (default: all). Each also rewrites the manifest.
On request: ${OTHER_STEPS[*]}. A profile step trains an interpreter, and rewrites
its file in recipe/profiles.

  --work DIR  sources, tools and objects (default: \$IJFW_BUILD_DIR, else ~/.cache/ijfw-wasm-build)
  --out DIR   where the results go (default: assets/)
  --names     keep function names in the modules, for profiling
END
}

GUEST=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd -P)
ASSETS=$GUEST/../assets
WORK=${IJFW_BUILD_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/ijfw-wasm-build}
KEEP_NAMES=
steps=()

while (($#)); do
	case $1 in
	--work) WORK=${2:?--work needs a folder} && shift ;;
	--out) ASSETS=${2:?--out needs a folder} && shift ;;
	--names) KEEP_NAMES=1 ;;
	-h | --help) usage && exit ;;
	*)
		if [[ " ${ALL_STEPS[*]} ${OTHER_STEPS[*]} " != *" $1 "* ]]; then
			echo "build.sh: unknown step or option \"$1\"" >&2
			usage >&2
			exit 2
		fi
		steps+=("$1")
		;;
	esac
	shift
done
((${#steps[@]})) || steps=("${ALL_STEPS[@]}")

WORK=$(realpath -m "$WORK")
ASSETS=$(realpath -m "$ASSETS")

for part in "$GUEST"/recipe/*.sh; do
	# shellcheck source=/dev/null
	source "$part"
done

[[ $WORK$GUEST != *[[:space:]]* ]] || die "make cannot build in a path with spaces: $WORK, $GUEST"
mkdir -p "$WORK" "$ASSETS"
prepare_tools
prepare_sources
mkdir -p "$BUILD"
for step in "${steps[@]}"; do
	[[ $step != manifest ]] || continue
	say "$step"
	("build_${step//-/_}")
done
build_manifest
