#!/usr/bin/env bash
# Runs Node's own tests of fs, stream, events, path, util, buffer and url on the wasm engine. See main.go.
set -euo pipefail
shopt -s inherit_errexit

ARCHIVE=nodejs_20.19.2+dfsg.orig.tar.xz
SHA256=5e5559381ad031d245a8efa403458abbb73755f74c3e6380f185a4dd342b7949

GUEST=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../guest" && pwd -P)
WORK=$(realpath -m "${IJFW_BUILD_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/ijfw-wasm-build}")
# shellcheck source=/dev/null
source "$GUEST/recipe/common.sh"
# shellcheck source=/dev/null
source "$GUEST/recipe/sources.sh"

suite=$WORK/${ARCHIVE%%+*}
if [[ ! -d $suite ]]; then
	mirror=${DEBIAN_MIRROR:-$(system_mirror)}
	[[ -n $mirror ]] || die "apt knows no Debian mirror: run apt-get update, or set DEBIAN_MIRROR"
	rm -rf "$suite.partial"
	mkdir -p "$suite.partial"
	# apt-helper fails unless the file has this hash.
	quietly apt /usr/lib/apt/apt-helper -o "APT::Sandbox::User=$(id -un)" download-file \
		"${mirror%/}/pool/main/n/nodejs/$ARCHIVE" "$suite.partial/$ARCHIVE" "SHA256:$SHA256"
	tar -xf "$suite.partial/$ARCHIVE" -C "$suite.partial" --strip-components=1 --wildcards --no-wildcards-match-slash \
		'*/test/common' '*/test/fixtures' '*/test/parallel' '*/doc/api'
	rm "$suite.partial/$ARCHIVE"
	mv "$suite.partial" "$suite"
fi
cd "$GUEST/.."
exec go run ./tests/nodesuite -dir "$suite" "$@"
