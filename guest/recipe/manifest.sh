# Writes assets/manifest.json: what was built, from what and with what.
# shellcheck shell=bash

# json_object NAME: turns lines of "KEY VALUE" into a member of the manifest.
json_object() {
	printf '  "%s": {\n' "$1"
	sed -E 's/^([^ ]+) (.*)/    "\1": "\2"/; $!s/$/,/'
	printf '  }'
}

# defined MACRO FILE: the string that a C header gives to a macro.
defined() { sed -nE "s/^#define $1 +\"([^\"]*)\".*/\1/p" "$2"; }

component_versions() {
	echo "bzip2 ${SOURCE_VERSIONS[bzip2]%-*}"
	echo "python $(defined PY_VERSION "$SRC/python3.13/Include/patchlevel.h")"
	echo "quickjs $(<"$SRC/quickjs/VERSION")"
	echo "sqlite $(<"$SRC/sqlite3/VERSION")"
	echo "tzdata ${TZDATA_VERSION%-*}"
	echo "wasi-libc ${WASI_LIBC_VERSION%-*}"
	echo "xz ${SOURCE_VERSIONS[xz-utils]%-*}"
	echo "zlib $(defined ZLIB_VERSION "$SRC/zlib/zlib.h")"
}

name_then_sum() { awk '{ print $2, $1 }'; }

build_manifest() (
	cd "$ASSETS" || exit
	{
		echo '{'
		component_versions | json_object versions
		echo ,
		printf '%s\n' "clang=$LLVM_VERSION" "${CONDA_PACKAGES[@]}" | tr = ' ' | sort | json_object tools
		echo ,
		name_then_sum <"$GUEST/recipe/sources.sha256" | json_object sources
		echo ,
		find . -name '*.wasm' -o -name '*.zip' -o -name '*.js' | cut -c3- | sort | xargs -r sha256sum |
			name_then_sum | json_object files
		printf '\n}\n'
	} >manifest.json
)
