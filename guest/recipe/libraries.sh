# The C libraries that CPython links, installed under $BUILD/libraries.
# shellcheck shell=bash

LIBRARIES=$BUILD/libraries

# static_library NAME ARG...: compiles the sources and flags given into libNAME.a.
static_library() {
	local name=$1
	shift
	mkdir -p "$LIBRARIES/$name"
	cd "$LIBRARIES/$name" || exit
	quietly "$name" "$CC" "${TARGET_FLAGS[@]}" -O2 -DNDEBUG -c "$@"
	"$AR" rcsD "$LIBRARIES/lib/lib$name.a" ./*.o
}

build_libz() {
	cp "$SRC"/zlib/{zlib,zconf}.h "$LIBRARIES/include"
	static_library z -DHAVE_UNISTD_H "$SRC"/zlib/*.c
}

build_libbz2() {
	cp "$SRC/bzip2/bzlib.h" "$LIBRARIES/include"
	static_library bz2 -DBZ_NO_STDIO "$GUEST/python/bz2_error.c" \
		"$SRC"/bzip2/{blocksort,bzlib,compress,crctable,decompress,huffman,randtable}.c
}

build_liblzma() {
	mkdir -p "$LIBRARIES/lzma"
	cd "$LIBRARIES/lzma" || exit
	quietly lzma "$SRC/xz-utils/configure" --host=wasm32-wasi --prefix="$LIBRARIES" \
		--disable-{shared,threads,nls,doc,scripts,xz,xzdec,lzmadec,lzmainfo,sandbox,dependency-tracking} \
		CC="$CC ${TARGET_FLAGS[*]}" AR="$AR" RANLIB="$RANLIB" CFLAGS=-O2
	quietly lzma make -C src/liblzma -j"$JOBS" install
}

# Debian ships SQLite's plain sources; a native build turns them into one file.
build_libsqlite3() {
	local features=(
		-DSQLITE_ENABLE_{FTS3,FTS3_PARENTHESIS,FTS4,FTS5,RTREE,MATH_FUNCTIONS,DBSTAT_VTAB,COLUMN_METADATA}
		-DSQLITE_SOUNDEX -DSQLITE_USE_URI -DSQLITE_MAX_VARIABLE_NUMBER=250000
	)
	mkdir -p "$LIBRARIES/amalgamation"
	cd "$LIBRARIES/amalgamation" || exit
	quietly sqlite3 make -f "$SRC/sqlite3/main.mk" TOP="$SRC/sqlite3" BCC=gcc OPTS="${features[*]}" sqlite3.c
	cp sqlite3.h "$LIBRARIES/include"
	static_library sqlite3 "$PWD/sqlite3.c" "${features[@]}" -D_WASI_EMULATED_MMAN -include sys/mman.h \
		-DSQLITE_THREADSAFE=0 -DSQLITE_OMIT_LOAD_EXTENSION -DSQLITE_DEFAULT_MEMSTATUS=0 \
		-DHAVE_{USLEEP,LOCALTIME_R,ISNAN,STRCHRNUL}=1 -DUSE_PREAD -D_GNU_SOURCE
}

build_libraries() {
	local name
	mkdir -p "$LIBRARIES"/{include,lib}
	for name in z bz2 lzma sqlite3; do
		[[ -f $LIBRARIES/lib/lib$name.a ]] || ("build_lib$name")
	done
}
