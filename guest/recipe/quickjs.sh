# Builds quickjs.wasm: QuickJS with the patches in patches/quickjs, and guest/quickjs.
# shellcheck shell=bash

QUICKJS_BUILD=$BUILD/quickjs
QUICKJS_STACK=$((8 << 20)) # quickjs/main.c sets the depth check below this

build_quickjs() {
	rm -rf "$QUICKJS_BUILD"
	mkdir -p "$QUICKJS_BUILD"
	cd "$QUICKJS_BUILD" || exit
	cp "$SRC"/quickjs/*.h "$SRC"/quickjs/{quickjs,cutils,dtoa,libregexp,libunicode}.c .
	# QuickJS needs signed integers to wrap, but not pointers.
	"$CC" "${TARGET_FLAGS[@]}" -O2 -g0 -fwrapv -fno-wrapv-pointer -DNDEBUG -D_GNU_SOURCE \
		-DCONFIG_VERSION="\"$(<"$SRC/quickjs/VERSION")\"" \
		-Wall -Werror -Wno-unused-{function,variable,but-set-variable} -I. -I"$GUEST/c" -I"$GUEST/quickjs" \
		"$GUEST"/quickjs/*.c {cutils,dtoa,libunicode}.c "${COMMON_SOURCES[@]}" \
		"${COMMON_LDFLAGS[@]}" -Wl,-z,stack-size=$QUICKJS_STACK -o linked.wasm
	# Inlining into the interpreter's loop would enlarge every frame of the native stack.
	# Low memory is the far end of the stack, so small constants can become offsets.
	optimize_wasm linked.wasm "$ASSETS/quickjs.wasm" --one-caller-inline-max-function-size=0 --low-memory-unused
}
