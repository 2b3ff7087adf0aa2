# Builds assets/python.wasm: CPython with every module static, and our entry points.
# shellcheck shell=bash

PYTHON_BUILD=$BUILD/python
PYTHON_STACK=$((8 << 20))
# CPython needs signed integers to wrap, but not pointers; saying so lets clang
# fold offsets into loads, which then share their bounds checks.
PYTHON_CFLAGS=(-O2 -g0 -fno-wrapv-pointer)
PYTHON_ARCHIVES=(
	libpython3.13.a Modules/_decimal/libmpdec/libmpdec.a Modules/expat/libexpat.a
	Modules/_hacl/libHacl_Hash_SHA2.a
)
PYTHON_SOURCES=(
	"$GUEST"/python/{files,main,memcmp,module,pythread,scheduler,spaces,sqlite_files,stack,threads,timezone}.c
	"$GUEST"/python/{errno,mmap,posix,time}_module.c
)
# The functions that those sources put one of their own in front of.
PYTHON_WRAPPED=(
	clock_nanosleep _Py_HandlePending _PyAST_Compile _PyEval_EvalFrameDefault
	_PyThreadState_{Bind,DeleteCurrent} PyThreadState_Clear Py_MakePendingCalls
	read open openat mkdir mkdirat statvfs fstatvfs __wasilibc_nocwd_faccessat
)

# The source folder is named relatively because its name is compiled in.
configure_python() {
	build_libraries
	mkdir -p "$PYTHON_BUILD"
	cd "$PYTHON_BUILD" || exit
	[[ ! -f Makefile ]] || return 0
	{
		cat "$SRC/python3.13/Tools/wasm/config.site-wasm32-wasi"
		printf 'ac_cv_func_%s=yes\n' chmod fchmod fchmodat # from c/modes.c
	} >config.site
	CONFIG_SITE=$PWD/config.site quietly python-configure ../../src/python3.13/configure \
		--host=wasm32-unknown-wasip1 --build="$("$SRC/python3.13/config.guess")" --prefix=/ \
		--with-build-python="$BUILD_PYTHON" --with-pymalloc --with-pkg-config=no \
		--without-{mimalloc,computed-gotos,system-libmpdec,ensurepip,readline} --disable-test-modules \
		CC="$CC ${TARGET_FLAGS[*]}" AR="$AR" ARFLAGS=rcsD OPT=-DNDEBUG CFLAGS="${PYTHON_CFLAGS[*]}" \
		CPPFLAGS="-I$LIBRARIES/include" LDFLAGS="-L$LIBRARIES/lib --no-wasm-opt"
}

# configure leaves ctypes out for want of libffi, which python/ffi stands in for.
build_libctypes() {
	static_library ctypes "${PYTHON_CFLAGS[@]}" -fwrapv -DPy_BUILD_CORE_BUILTIN -D_WASI_EMULATED_SIGNAL \
		-I"$GUEST/python/ffi" -I"$PYTHON_BUILD" -I"$SRC/python3.13/Include" -I"$SRC/python3.13/Include/internal" \
		"$GUEST/python/ffi/ffi.c" "$SRC"/python3.13/Modules/_ctypes/{_ctypes,callbacks,callproc,cfield,stgdict}.c
}

build_python() {
	configure_python
	(build_libctypes)
	# Our patches include the headers in python/ and python/fast.
	quietly python-make make -j"$JOBS" "${PYTHON_ARCHIVES[@]}" EXTRA_CFLAGS="-idirafter $GUEST/python" \
		--eval="Python/ceval.o: $(echo "$GUEST"/python/fast/*.h)" \
		--eval="Objects/object.o Objects/longobject.o: $(echo "$GUEST"/python/fast/{access,boxes}.h)"
	"$CC" "${TARGET_FLAGS[@]}" "${PYTHON_CFLAGS[@]}" -DNDEBUG -Wall -Werror \
		-I. -I"$SRC/python3.13/Include" -I"$SRC/python3.13/Include/internal" -I"$SRC/python3.13" \
		-I"$GUEST/c" -I"$LIBRARIES/include" \
		-D_WASI_EMULATED_{SIGNAL,GETPID,PROCESS_CLOCKS} "${PYTHON_WRAPPED[@]/#/-Wl,--wrap=}" \
		"${PYTHON_SOURCES[@]}" "${COMMON_SOURCES[@]}" "${PYTHON_ARCHIVES[@]}" \
		-L"$LIBRARIES/lib" -l{z,bz2,lzma,sqlite3,ctypes,dl} -lwasi-emulated-{signal,getpid,process-clocks} \
		"${COMMON_LDFLAGS[@]}" -Wl,-z,stack-size=$PYTHON_STACK -o linked.wasm
	# The lowest KiB is the far end of the stack, so nothing points there.
	optimize_wasm linked.wasm "$ASSETS/python.wasm" --low-memory-unused
}
