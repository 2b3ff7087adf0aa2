#!/usr/bin/env bash
# Builds science/assets: CPython with an ARM processor inside. See guest/README.md.
set -euo pipefail
shopt -s inherit_errexit

usage() {
	cat <<END
usage: science/build.sh --debs DIR [--work DIR]

  --debs DIR  the pack's Debian packages, as "packages install science --from" takes them
  --work DIR  as for guest/build.sh, whose sources and libraries this build shares
END
}

SCIENCE=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd -P)
GUEST=$(realpath "$SCIENCE/../guest")
WORK=${IJFW_BUILD_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/ijfw-wasm-build}
DEBS=

while (($#)); do
	case $1 in
	--work) WORK=${2:?--work needs a folder} && shift ;;
	--debs) DEBS=$(realpath "${2:?--debs needs a folder}") && shift ;;
	-h | --help) usage && exit ;;
	*) usage >&2 && exit 2 ;;
	esac
	shift
done
[[ -n $DEBS ]] || { usage >&2 && exit 2; }
WORK=$(realpath -m "$WORK")
ASSETS=$SCIENCE/assets

for part in "$GUEST"/recipe/*.sh "$SCIENCE/recipe/module.sh"; do
	# shellcheck source=/dev/null
	source "$part"
done

mkdir -p "$WORK" "$ASSETS"
prepare_tools
prepare_sources
for step in science_python science_freetype science_generated science_module science_manifest; do
	say "$step"
	("build_$step")
done
