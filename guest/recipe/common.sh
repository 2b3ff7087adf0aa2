# What every part of the recipe shares. build.sh sets GUEST (this repository's
# guest folder), ASSETS (the output folder) and WORK (the work folder) first.
# shellcheck shell=bash disable=SC2034

SRC=$WORK/src         # unpacked and patched sources, one folder a Debian package
BUILD=$WORK/build     # objects, one folder a step
SYSROOT=$WORK/sysroot # wasi-libc
TOOLS=$WORK/tools     # the build Python and binaryen
JOBS=${JOBS:-$(nproc)}

CC=clang-22
AR=llvm-ar-22
RANLIB=llvm-ranlib-22
BUILD_PYTHON=$TOOLS/bin/python3.13

# Nothing about the machine, the folder or the day may reach an output.
export SOURCE_DATE_EPOCH=1749600000 TZ=UTC LC_ALL=C.UTF-8 PYTHONHASHSEED=0 PYTHONDONTWRITEBYTECODE=1
unset CFLAGS CPPFLAGS LDFLAGS LIBS CPATH C_INCLUDE_PATH LIBRARY_PATH PYTHONHOME PYTHONPATH
umask 022

# For compiling and linking: WebAssembly 2.0 without SIMD.
TARGET_FLAGS=(
	--target=wasm32-wasip1 "--sysroot=$SYSROOT"
	-mcpu=mvp -mbulk-memory -mmutable-globals -mnontrapping-fptoint -msign-ext
	"-ffile-prefix-map=$WORK=/build" "-ffile-prefix-map=$GUEST=/guest"
)

# Our additions to libc, and the flags that link them into a reactor. Each
# interpreter adds its own -z stack-size.
COMMON_SOURCES=("$GUEST/c/output.c" "$GUEST/c/modes.c" "$GUEST/c/paths.c")
COMMON_LDFLAGS=(-mexec-model=reactor --no-wasm-opt "-Wl,--stack-first,--strip-debug")
for symbol in write writev close __wasilibc_fd_renumber \
	__wasi_fd_filestat_get __wasi_path_filestat_get fstat __wasilibc_nocwd_fstatat chmod fchmod fchmodat \
	chdir __wasilibc_find_relpath_alloc; do
	COMMON_LDFLAGS+=("-Wl,--wrap=$symbol")
done

say() { printf '==> %s\n' "$*" >&2; }

die() {
	printf 'build.sh: %s\n' "$*" >&2
	exit 1
}

# quietly LOG COMMAND...: keeps the output in $WORK/LOG.log, and shows its end on failure.
quietly() {
	local log=$WORK/$1.log
	shift
	"$@" >"$log" 2>&1 && return
	tail -n 40 "$log" >&2
	die "$1 failed; see $log"
}

# optimize_wasm INPUT OUTPUT [FLAG...]: runs wasm-opt -O2 and the given passes.
# Function names stay only with build.sh --names.
optimize_wasm() {
	local input=$1 output=$2 names=--strip-debug
	shift 2
	[[ -z ${KEEP_NAMES:-} ]] || names=--debuginfo
	"$TOOLS/bin/wasm-opt" "$input" -o "$output" -O2 "$@" \
		"$names" --strip-producers --strip-target-features
	chmod 644 "$output"
}
