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
# How large a function a hot call may inline. LLVM's 3000 gives wazero 40% more code to compile.
PYTHON_INLINING=-hot-callsite-threshold=500
PYTHON_LTO_FLAGS=("-Wl,--thinlto-jobs=$JOBS,--thinlto-cache-dir=$BUILD/thinlto,-mllvm,$PYTHON_INLINING")
# Most of those that CPython's own build trains on, and some more of the language.
PYTHON_TRAINING_TESTS=(
	array base64 binascii binop bisect bytes cmath codecs collections complex csv dataclasses datetime decimal
	deque descr dict difflib enum float fstring functools generators hashlib heapq int itertools json list long
	math memoryview operator ordered_dict patma pickle pprint re set sort sqlite3 str struct time typing xml_etree_c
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

# copy_configuration FOLDER: readies and enters another folder of $BUILD, for objects with other flags.
copy_configuration() {
	configure_python
	mkdir -p "$1"
	tar -c --exclude='*.[oa]' --exclude='*.wasm' . | tar -x -C "$1"
	cd "$1" || exit
}

# make_python TARGETS FLAG...: compiles in the current folder, which is configured.
make_python() {
	local targets
	read -ra targets <<<"$1"
	# Our patches include the headers in python/ and python/fast.
	quietly python-make make -j"$JOBS" "${targets[@]}" EXTRA_CFLAGS="-idirafter $GUEST/python ${*:2}" \
		--eval="Python/ceval.o: $(echo "$GUEST"/python/fast/*.h)" \
		--eval="Objects/object.o Objects/longobject.o: $(echo "$GUEST"/python/fast/{access,boxes}.h)"
}

# Leaves PYTHON_ARCHIVES in PYTHON_BUILD. Most is bitcode, so link them with PYTHON_LTO_FLAGS.
compile_python() {
	configure_python
	(build_libctypes)
	use_profile python
	find "$PYTHON_BUILD" -name '*.[oa]' ! -newer "$PROFILE_FILE" -delete
	# The bytecode loop is shaped by hand (python/fast). With the profile and LTO, clang had not compiled it after minutes.
	# Inlining would make the code generator's frames larger than python/stack.c allows for.
	make_python "Python/ceval.o Python/compile.o"
	make_python "${PYTHON_ARCHIVES[*]}" -flto=thin "${PROFILE_CFLAGS[@]}" -mllvm "$PYTHON_INLINING"
}

# link_python FLAG...: makes linked.wasm from the archives in the current folder. Our own sources
# are not bitcode: they move the stack pointer, which is safe only in the frames that they were written with.
link_python() {
	"$CC" "${TARGET_FLAGS[@]}" "${PYTHON_CFLAGS[@]}" -DNDEBUG -Wall -Werror \
		-I. -I"$SRC/python3.13/Include" -I"$SRC/python3.13/Include/internal" -I"$SRC/python3.13" \
		-I"$GUEST/c" -I"$LIBRARIES/include" \
		-D_WASI_EMULATED_{SIGNAL,GETPID,PROCESS_CLOCKS} "${PYTHON_WRAPPED[@]/#/-Wl,--wrap=}" \
		"${PYTHON_SOURCES[@]}" "${COMMON_SOURCES[@]}" "${PYTHON_ARCHIVES[@]}" \
		-L"$LIBRARIES/lib" -l{z,bz2,lzma,sqlite3,ctypes,dl} -lwasi-emulated-{signal,getpid,process-clocks} \
		"${COMMON_LDFLAGS[@]}" -Wl,-z,stack-size=$PYTHON_STACK "$@" -o linked.wasm
}

build_python() {
	compile_python
	link_python "$GUEST/python/memchr.c" "${PYTHON_LTO_FLAGS[@]}"
	# The lowest KiB is the far end of the stack, so nothing points there.
	optimize_wasm linked.wasm "$ASSETS/python.wasm" --low-memory-unused
}

# Trains on CPython's tests, for breadth, and on training/python, for what scripts do most.
# The benchmark's workloads must stay out of both.
build_python_profile() {
	local name
	copy_configuration "$BUILD/python-training"
	(build_libctypes)
	make_python "${PYTHON_ARCHIVES[*]}" "${TRAINING_CFLAGS[@]}"
	link_python "${TRAINING_LDFLAGS[@]}"

	begin_training python linked.wasm
	for name in importing puzzles records texts; do
		train "$name" 40 --project "$SRC/python3.13" "$GUEST/recipe/training/python/$name.py"
	done
	mkdir "$TRAINING/suite"
	cp -a "$SRC/python3.13/Lib/test" "$TRAINING/suite"
	for name in "${PYTHON_TRAINING_TESTS[@]}"; do
		train "test_$name" 1 --{python,allow}-path="$TRAINING/suite" "$GUEST/../tests/regrtest/driver.py" "test_$name"
	done
	end_training
}
