#!/usr/bin/env bash
# Fails if the exported Go API has changed in a way that breaks a program written against the last release.
# With --update it records this checkout's API as the released one. See "Compatibility" in CONTRIBUTING.md.
set -euo pipefail
cd "$(dirname "$0")/.."

module=github.com/ijfw/ijfw-wasm
released=tests/compat/testdata/released.api
accepted=tests/compat/testdata/accepted.txt

# With a version, go run leaves go.mod alone. The files' paths must not get into the record.
apidiff() { GOFLAGS="$(go env GOFLAGS) $1" go run golang.org/x/exp/cmd/apidiff@v0.0.0-20261211212107-2c960c75c82f -m "${@:2}"; }

case $* in
"") ;;
--update)
	apidiff -trimpath -w "$released" "$module"
	sed -i.old '2,$d' "$accepted" && rm "$accepted.old"
	exit
	;;
*) echo "usage: scripts/apidiff.sh [--update]" >&2; exit 2 ;;
esac

# apidiff exits with 0 whatever it finds, and names every internal package on stderr.
if ! report=$(apidiff "" -incompatible "$released" "$module" 2>&1); then
	echo "$report" >&2
	exit 1
fi
# Nobody imports the tools under tests/ and scripts/.
breaks=$(grep '^- ' <<<"$report" | grep -vE "^- (\.|package $module)/(tests|scripts)/" | grep -vxFf "$accepted" || true)
if [[ -n $breaks ]]; then
	printf 'These changes break programs written against the last release:\n%s\n' "$breaks" >&2
	exit 1
fi
echo "The Go API is compatible with the last release."
