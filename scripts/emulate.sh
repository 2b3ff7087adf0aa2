#!/usr/bin/env bash
# Runs the wasm behaviour suite as linux/arm64 under qemu-user and as windows/amd64 under Wine, and
# compares the output, errors and fuel of every script case with this machine's. See docs/contributing/emulation.md.
set -euo pipefail
cd "$(dirname "$0")/.."

usage="usage: scripts/emulate.sh [arm64] [windows] [-test.FLAG...]"
work=${IJFW_EMULATE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/ijfw-wasm-emulate}

# Tests of what Windows has and Wine 8 lacks.
wine_gaps=(
	# Making a symbolic link reports success, and makes none.
	TestLinksStayInsideTheGrants
	TestHidePatternsAsPeopleSpellThem
	TestAnEnvironmentOutsideTheProjectIsNotFollowed
	# A removed file keeps its name for as long as it is open.
	TestBombsEndAndTheNextRunWorks/{python,js}_unlinked_files
	TestAForkHasItsOwnOpenFiles
)

qemu_gaps=(
	# /proc gives the emulator's memory along with the program's.
	TestManyRunsLeaveNothingBehind
	TestBombsStayWithinHostMemory
	# The program cannot start itself again, as goja's child or as a program's helper.
	TestWorkThatDoesNotFitWaitsOutsideItsTimeout
	TestWorkThatCanNeverFitIsRefusedByName
	TestHostsGoWithTheOtherGrants
)

die() {
	echo "emulate.sh: $*" >&2
	exit 2
}

step() { printf '\n== %s (%ds)\n' "$1" "$SECONDS"; }

# need PROGRAM PACKAGES notes the Debian packages of a program that is not on PATH.
missing=()
need() { command -v "$1" >/dev/null || missing+=("$2"); }

# build OS ARCH FILE [FLAG...] compiles the suite.
build() { CGO_ENABLED=0 GOOS=$1 GOARCH=$2 go test -c -o "$work/$3" "${@:4}" ./tests/behaviour; }

# skip TEST... prints the flag that leaves those tests out.
skip() {
	local patterns
	patterns=$(printf '|^%s$' "$@")
	echo "-test.skip=${patterns#|}"
}

# suite COMMAND... runs a compiled suite beside its testdata.
suite() (cd tests/behaviour && "$@")

run_arm64() {
	build linux arm64 arm64.test || return
	IJFW_WASM_CACHE=$work/cache-arm64 IJFW_TEST_COMPARE=$work/host.json IJFW_TEST_SLOWDOWN=${IJFW_TEST_SLOWDOWN:-10} \
		suite qemu-aarch64 "$work/arm64.test" "$(skip "${qemu_gaps[@]}")" "${flags[@]}"
}

run_windows() (
	export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=' LC_ALL=C.UTF-8
	unset DISPLAY WAYLAND_DISPLAY IJFW_WASM_CACHE # the cache goes to its default place in the prefix
	trap 'wineserver --kill || true' EXIT         # which ends this prefix's processes alone
	local random=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
	if [[ ! -f $random ]]; then
		wine wineboot --init || return
		[[ -f $random ]] || x86_64-w64-mingw32-gcc -shared -o "$random" scripts/wine/prng.c -ladvapi32 || return
	fi
	build windows amd64 windows.test.exe -tags wine -ldflags=-checklinkname=0 || return
	IJFW_TEST_COMPARE=Z:$work/host.json IJFW_TEST_SLOWDOWN=${IJFW_TEST_SLOWDOWN:-3} \
		suite wine "$work/windows.test.exe" "$(skip "${wine_gaps[@]}")" "${flags[@]}"
)

platforms=() flags=(-test.timeout=2h)
for argument; do
	case $argument in
	arm64 | windows) platforms+=("$argument") ;;
	-test.*) flags+=("$argument") ;;
	*) die "unknown argument '$argument'; $usage" ;;
	esac
done
((${#platforms[@]})) || platforms=(arm64 windows)

[[ $(uname -sm) == "Linux x86_64" ]] || die "needs linux/amd64, not $(uname -sm)"
for platform in "${platforms[@]}"; do
	case $platform in
	arm64) need qemu-aarch64 qemu-user ;;
	windows)
		need wine "wine wine64"
		need x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64-win32
		;;
	esac
done
((${#missing[@]} == 0)) || die "first run: sudo apt-get install --no-install-recommends ${missing[*]}"

mkdir -p "$work"
work=$(realpath "$work")
export IJFW_TEST_WASM_ONLY=1
unset IJFW_TEST_LONG IJFW_TEST_RECORD IJFW_TEST_COMPARE

step "record the cases on this machine"
build linux amd64 host.test
IJFW_TEST_RECORD=$work/host.json suite "$work/host.test" -test.run='^TestCasesMatchAcrossPlatforms$'

failed=()
for platform in "${platforms[@]}"; do
	step "$platform"
	"run_$platform" || failed+=("$platform")
done
if ((${#failed[@]})); then
	step "failed: ${failed[*]}"
	exit 1
fi
step "passed: ${platforms[*]}"
