# Profile-guided builds, for either interpreter. A build reads the committed profile, so it
# is reproducible. Training makes that profile, by running a module that counts its branches.
# shellcheck shell=bash disable=SC2034

PROFILES=$GUEST/recipe/profiles
PROFDATA=llvm-profdata-22

# A static function is known by its file's name without the folder, and the sizes of copies are not counted.
PROFILE_FLAGS=(-mllvm -static-func-full-module-prefix=false -mllvm -pgo-instr-memop=false)

# For compiling the sources that are to be profiled, and for linking them.
TRAINING_CFLAGS=(
	-fprofile-generate "${PROFILE_FLAGS[@]}" -mllvm -enable-name-compression=false -mllvm -vp-static-alloc=false
)
TRAINING_LDFLAGS=(
	-DIJFW_TRAINING "$GUEST/c/profile.c" -noprofilelib "-Wl,--no-gc-sections,--wrap=__wasi_proc_exit"
)

# use_profile NAME: sets PROFILE_CFLAGS, with which a compilation follows NAME's profile, and
# PROFILE_FILE, whose date changes when the profile does. clang warns of each function that has
# changed since the training, and compiles it without a profile.
use_profile() {
	PROFILE_FILE=$BUILD/$1.profdata
	xz -dc "$PROFILES/$1.proftext.xz" >"$BUILD/$1.proftext" # from a pipe, it would be read as empty
	"$PROFDATA" merge -o "$PROFILE_FILE.new" "$BUILD/$1.proftext"
	if cmp -s "$PROFILE_FILE"{.new,}; then rm "$PROFILE_FILE.new"; else mv "$PROFILE_FILE"{.new,}; fi
	PROFILE_CFLAGS=("-fprofile-use=$PROFILE_FILE" "${PROFILE_FLAGS[@]}" -Wno-error=backend-plugin)
}

# begin_training NAME MODULE: builds our command with MODULE in the place of assets/NAME.wasm.
begin_training() {
	local root
	command -v go >/dev/null || die "training needs Go"
	root=$(realpath "$GUEST/..")
	TRAINED=$1 TRAINING=$BUILD/$1-runs
	rm -rf "$TRAINING"
	mkdir -p "$TRAINING/counts"
	printf '{"Replace": {"%s": "%s"}}\n' "$root/assets/$1.wasm" "$(realpath "$2")" >"$TRAINING/overlay.json"
	quietly training go build -C "$root" -overlay "$TRAINING/overlay.json" -o "$TRAINING/ijfw-wasm" ./cmd/ijfw-wasm
}

# train JOB WEIGHT ARG...: counts one "ijfw-wasm run ARG...". However long that takes, its share
# of the profile is WEIGHT, a whole number, over the sum of all weights.
train() {
	local job=$1 weight=$2 kept=$TRAINING/counts/$1
	shift 2
	say "training on $job"
	IJFW_WASM_CACHE=$TRAINING/cache quietly training "$TRAINING/ijfw-wasm" run \
		--no-log --timeout 5m --memory 1GiB --out "$kept" "$@"
	echo "$weight" >"$kept/profile-weight"
}

# end_training: rewrites the committed profile.
end_training() {
	mkdir -p "$PROFILES"
	"$BUILD_PYTHON" "$GUEST/recipe/merge_counts.py" "$PROFILES/$TRAINED.proftext.xz" "$TRAINING"/counts/*
}
