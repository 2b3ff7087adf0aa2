# The steps of science/build.sh, on top of those of guest/recipe.
# shellcheck shell=bash

# From bookworm.
FREETYPE_VERSION=2.12.1+dfsg-5+deb12u4
FREETYPE_SOURCES=(
	base/ft{system,init,debug,base,bbox,glyph,bitmap,mm,stroke,type1}.c
	autofit/autofit.c truetype/truetype.c type1/type1.c cff/cff.c psaux/psaux.c psnames/psnames.c
	pshinter/pshinter.c sfnt/sfnt.c smooth/smooth.c raster/raster.c
)
# Those with compiled code, or with its notice.
TRANSLATED_PACKAGES=(
	python3-{numpy,pandas-lib,matplotlib,pil,contourpy,kiwisolver,lxml,yaml,scipy,pydantic-core}
	lib{blas3,lapack3,jpeg62-turbo,qhull-r8.0,xml2,xslt1.1,yaml-0-2} gcc-14-base
)
SCIENCE_BUILD=$BUILD/science
# CPython without the profile and ThinLTO of guest/build.sh. It must lie as deep as PYTHON_BUILD.
PLAIN_PYTHON=$BUILD/python-plain
FREETYPE_FLAGS=(
	"-I$SCIENCE/guest/freetype" "-I$SRC/freetype/include"
	'-DFT_CONFIG_OPTIONS_H="options.h"' '-DFT_CONFIG_MODULES_H="modules.h"'
)
PYTHON_INCLUDES=(
	"-I$PLAIN_PYTHON" "-I$SRC/python3.13/Include" "-I$SRC/python3.13/Include/internal" "-I$SRC/python3.13"
	"-I$GUEST/c" "-I$GUEST/python" "-I$LIBRARIES/include" -DNDEBUG -D_WASI_EMULATED_{SIGNAL,GETPID,PROCESS_CLOCKS}
)
ARM_FLAGS=(-fno-strict-aliasing -fwrapv -fno-wrapv-pointer "-I$SCIENCE/guest/arm")

# recipe_python SCRIPT ARG...
recipe_python() { PYTHONPATH=$SCIENCE/guest/lib "$BUILD_PYTHON" "$SCIENCE/recipe/$1" "${@:2}"; }

# compile_changed FOLDER FLAG... -- SOURCE...: compiles into FOLDER each source that is newer than
# its object, or includes a header that is. A source that has moved counts as newer.
compile_changed() {
	local folder=$SCIENCE_BUILD/$1 flags=() source object
	shift
	while [[ $1 != -- ]]; do flags+=("$1") && shift; done
	shift
	mkdir -p "$folder"
	for source; do
		object=$folder/$(basename "$source" .c).o
		printf '%%.c: ;\nall: %s\n%s: %s\n\t%s -MMD -MP -c $< -o $@\n-include %s\n' "$object" "$object" "$source" \
			"$CC $(printf '%q ' "${TARGET_FLAGS[@]}" "-ffile-prefix-map=$SCIENCE=/science" "${flags[@]}")" "${object%.o}.d"
	done | quietly science-compile make -rsk -j"$JOBS" -f -
}

build_science_python() {
	copy_configuration "$PLAIN_PYTHON"
	(build_libctypes)
	make_python "${PYTHON_ARCHIVES[*]}"
	compile_changed guest "${PYTHON_CFLAGS[@]}" "${PYTHON_INCLUDES[@]}" -- "${PYTHON_SOURCES[@]}" "${COMMON_SOURCES[@]}"
}

fetch_freetype() {
	local key='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'
	mkdir -p "$WORK/apt/lists/partial" "$WORK/apt/cache/archives/partial"
	: >"$WORK/apt/status"
	echo "deb-src $key ${DEBIAN_MIRROR:-$(system_mirror)} bookworm main" >"$WORK/apt/sources.list"
	quietly apt private_apt update
	quietly apt private_apt source --download-only "freetype=$FREETYPE_VERSION"
}

build_science_freetype() {
	cd "$DOWNLOADS" || exit
	sha256sum --check --quiet "$SCIENCE/recipe/sources.sha256" >/dev/null 2>&1 || fetch_freetype
	sha256sum --check --quiet "$SCIENCE/recipe/sources.sha256"
	if [[ ! -d $SRC/freetype ]]; then
		rm -rf "$WORK/unpacking"
		quietly unpack dpkg-source --no-check --no-copy -x "freetype_$FREETYPE_VERSION.dsc" "$WORK/unpacking"
		mv "$WORK/unpacking" "$SRC/freetype"
	fi
	compile_changed freetype -O2 -DFT2_BUILD_LIBRARY "${FREETYPE_FLAGS[@]}" -- "${FREETYPE_SOURCES[@]/#/$SRC/freetype/src/}"
	install -m 644 "$SRC/freetype/docs/FTL.TXT" "$ASSETS/freetype-license.txt"
}

build_science_generated() {
	local deb listed
	cd "$SCIENCE_BUILD" || exit
	listed=$(cd "$DEBS" && sha256sum ./*.deb)
	if [[ $(cat pack/unpacked 2>/dev/null) != "$listed" ]]; then
		rm -rf pack
		for deb in "$DEBS"/*.deb; do dpkg-deb -x "$deb" pack; done
		echo "$listed" >pack/unpacked
	fi
	llvm-nm-22 --defined-only --extern-only --format=just-symbols \
		"$PLAIN_PYTHON/libpython3.13.a" "$LIBRARIES"/lib/lib{z,lzma}.a guest/*.o freetype/*.o >defined 2>/dev/null
	mkdir -p generated
	recipe_python generate.py pack "$SCIENCE/recipe/profile.txt" "$SRC/python3.13/Include" defined generated
}

build_science_module() {
	local translated
	cd "$SCIENCE_BUILD" || exit
	compile_changed arm -O2 -Wall -Werror -Wno-deprecated-declarations "${ARM_FLAGS[@]}" "${PYTHON_INCLUDES[@]}" \
		"${FREETYPE_FLAGS[@]}" -- "$SCIENCE"/guest/arm/*.c "$PWD"/generated/{linked,builds}.c
	shopt -s nullglob
	translated=(generated/translated-*.c)
	((${#translated[@]} == 0)) || compile_changed generated -O1 -w "${ARM_FLAGS[@]}" -- "${translated[@]/#/$PWD/}"
	"$CC" "${TARGET_FLAGS[@]}" "${PYTHON_WRAPPED[@]/#/-Wl,--wrap=}" -Wl,--wrap=pthread_create \
		{guest,arm,freetype}/*.o "${translated[@]/%.c/.o}" \
		"${PYTHON_ARCHIVES[@]/#/$PLAIN_PYTHON/}" \
		-L"$LIBRARIES/lib" -l{z,bz2,lzma,sqlite3,ctypes,dl} -lwasi-emulated-{signal,getpid,process-clocks} \
		"${COMMON_LDFLAGS[@]}" -Wl,--compress-relocations,-z,stack-size="$PYTHON_STACK" -o linked.wasm
	recipe_python bridge.py linked.wasm "$ASSETS/python-science.wasm"
}

build_science_manifest() {
	local package
	cd "$ASSETS" || exit
	for package in "${TRANSLATED_PACKAGES[@]}"; do
		printf '==> %s, parts of which are translated into the interpreter <==\n\n' "$package"
		cat "$SCIENCE_BUILD/pack/usr/share/doc/$package/copyright"
		echo
	done >translated-license.txt
	{
		echo '{'
		echo "freetype ${FREETYPE_VERSION%+dfsg*}" | json_object versions
		echo ,
		name_then_sum <"$SCIENCE/recipe/sources.sha256" | json_object sources
		echo ,
		sha256sum python-science.wasm | name_then_sum | json_object files
		printf '\n}\n'
	} >manifest.json
}
