# Collects the licence of everything that is linked into the interpreters.
# shellcheck shell=bash

build_licenses() {
	local python=$SRC/python3.13
	mkdir -p "$ASSETS/licenses"
	cd "$ASSETS/licenses" || exit
	cat "$python/LICENSE" >cpython.txt
	# Expat, libmpdec, the Mersenne Twister and the rest of what CPython carries.
	sed -n '/^Licenses and Acknowledgements for Incorporated/,$p' "$python/Doc/license.rst" \
		>cpython-incorporated.txt
	sed '/\*\//q' "$python/Modules/_hacl/Hacl_Hash_SHA2.c" >hacl-star.txt
	sed '/\*\//q' "$python/Modules/_blake2/impl/blake2b-ref.c" >blake2.txt
	cat "$SRC/bzip2/LICENSE" >bzip2.txt
	cat "$SRC/quickjs/LICENSE" >quickjs.txt
	cat "$SRC/sqlite3/LICENSE.md" >sqlite.txt
	cat "$SRC/xz-utils/COPYING.0BSD" >liblzma.txt
	cat "$SRC/zlib/LICENSE" >zlib.txt
	# Debian's notices refer to the Apache licence without quoting it.
	cat "$SYSROOT/share/doc/wasi-libc/copyright" /usr/share/common-licenses/Apache-2.0 >wasi-libc.txt
	cat /usr/share/doc/libclang-rt-22-dev-wasm32/copyright /usr/share/common-licenses/Apache-2.0 \
		>compiler-rt.txt
}
