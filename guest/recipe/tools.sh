# Checks the pinned tools. Another version of any of them gives other bytes.
# shellcheck shell=bash

LLVM_VERSION=22.1.8
BINARYEN_VERSION=121
# The standard library is deflated by this Python's zlib.
CONDA_PACKAGES=(python=3.13.5 libzlib=1.3.2 "binaryen=$BINARYEN_VERSION")
DEBIAN_TOOLS="clang-22 lld-22 llvm-22 libclang-rt-22-dev-wasm32 dpkg-dev gcc make tcl"

prepare_tools() {
	local tool
	for tool in "$CC" wasm-ld-22 "$AR" "$RANLIB" "$PROFDATA" xz apt-get dpkg-source gcc make tclsh; do
		command -v "$tool" >/dev/null || die "$tool is missing: apt-get install $DEBIAN_TOOLS"
	done
	[[ -f $("$CC" --target=wasm32-wasip1 -print-libgcc-file-name) ]] ||
		die "clang's wasm32 runtime is missing: apt-get install $DEBIAN_TOOLS"
	[[ $("$CC" -dumpversion) == "$LLVM_VERSION" ]] ||
		die "$CC is $("$CC" -dumpversion), but recipe/tools.sh pins $LLVM_VERSION"

	[[ $(cat "$TOOLS/pinned" 2>/dev/null) != "${CONDA_PACKAGES[*]}" ]] || return 0
	command -v micromamba >/dev/null ||
		die "micromamba is missing: it installs ${CONDA_PACKAGES[*]} from conda-forge"
	say "installing ${CONDA_PACKAGES[*]}"
	rm -rf "$TOOLS"
	quietly tools micromamba create --yes --prefix "$TOOLS" --override-channels -c conda-forge \
		"${CONDA_PACKAGES[@]}"
	echo "${CONDA_PACKAGES[*]}" >"$TOOLS/pinned"
}
