# Builds quickjs.wasm: QuickJS with the patches in patches/quickjs, and guest/quickjs.
# shellcheck shell=bash

QUICKJS_BUILD=$BUILD/quickjs
QUICKJS_STACK=$((8 << 20)) # quickjs/main.c sets the depth check below this
# QuickJS needs signed integers to wrap, but not pointers.
QUICKJS_CFLAGS=(
	-O2 -g0 -fwrapv -fno-wrapv-pointer -DNDEBUG -D_GNU_SOURCE
	-Wall -Werror -Wno-unused-{function,variable,but-set-variable} -I. -I"$GUEST/c" -I"$GUEST/quickjs"
)
# Inlining as much as clang would at a hot call enlarges the module, and the frames of the native stack.
QUICKJS_INLINING=(-inline-enable-cost-benefit-analysis=false -hot-callsite-threshold=400)

# compile_quickjs FLAG...: leaves the objects in QUICKJS_BUILD, and goes there.
compile_quickjs() {
	rm -rf "$QUICKJS_BUILD"
	mkdir -p "$QUICKJS_BUILD"
	cd "$QUICKJS_BUILD" || exit
	cp "$SRC"/quickjs/*.h "$SRC"/quickjs/{quickjs,cutils,dtoa,libregexp,libunicode}.c .
	"$CC" "${TARGET_FLAGS[@]}" "${QUICKJS_CFLAGS[@]}" -DCONFIG_VERSION="\"$(<"$SRC/quickjs/VERSION")\"" "$@" \
		-c "$GUEST"/quickjs/*.c {cutils,dtoa,libunicode}.c
}

# link_quickjs FLAG...: makes linked.wasm from those objects.
link_quickjs() {
	"$CC" "${TARGET_FLAGS[@]}" "${QUICKJS_CFLAGS[@]}" ./*.o "${COMMON_SOURCES[@]}" \
		"${COMMON_LDFLAGS[@]}" -Wl,-z,stack-size=$QUICKJS_STACK "$@" -o linked.wasm
}

build_quickjs() {
	use_profile quickjs
	# The sizes of copies are not counted, which clang reports for each function that copies.
	compile_quickjs -flto=thin "${PROFILE_CFLAGS[@]}" "${QUICKJS_INLINING[@]/#/-mllvm=}" \
		2> >(sed '/memory intrinsic functions/d; /warnings\{0,1\} generated/d' >&2)
	link_quickjs "-Wl,--thinlto-jobs=$JOBS" "${QUICKJS_INLINING[@]/#/-Wl,-mllvm,}"
	# Inlining into the interpreter's loop would enlarge every frame of the native stack.
	# Low memory is the far end of the stack, so small constants can become offsets.
	optimize_wasm linked.wasm "$ASSETS/quickjs.wasm" --one-caller-inline-max-function-size=0 --low-memory-unused
}

# Trains on training/javascript, for what scripts do most, and on the behaviour suite's scripts, for breadth.
# The benchmark's workloads must stay out of both, and so must TypeScript and ESLint.
build_quickjs_profile() {
	local tests=$GUEST/../tests/behaviour/testdata name
	install_npm_packages
	compile_quickjs "${TRAINING_CFLAGS[@]}" -DIJFW_TRAINING
	link_quickjs "${TRAINING_LDFLAGS[@]}"

	begin_training quickjs linked.wasm
	for name in packages puzzles reports; do
		train "$name" 40 --project "$BUILD/npm" "$GUEST/recipe/training/javascript/$name.cjs"
	done
	for name in instructions closures objects texts patterns promises paths console; do
		train "generated-$name" 2 "$tests/generated/fast_paths.cjs" "$name" 1
	done
	for name in "$tests"/modules/{language,util,web}_*.js; do
		train "${name##*/}" 1 "$name"
	done
	end_training
}
