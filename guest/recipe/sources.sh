# Fetches the pinned Debian packages, checks them against sources.sha256 and
# unpacks them with Debian's patches applied, then ours from patches/PACKAGE/.
# shellcheck shell=bash

SUITE=trixie
declare -A SOURCE_VERSIONS=(
	[bzip2]=1.0.8-6
	[python3.13]=3.13.5-2+deb13u5
	[quickjs]=2025.04.26-1
	[sqlite3]=3.46.1-7+deb13u2
	[xz-utils]=5.8.1-1+deb13u2
	[zlib]=1:1.3.dfsg+really1.3.1-1+deb13u1
)
WASI_LIBC_VERSION=0.0~git20241209.574b88d-2
TZDATA_VERSION=2026f-0+deb13u1
DOWNLOADS=$WORK/downloads

# private_apt ARG...: apt-get on a state of our own, which leaves the system's alone.
private_apt() {
	apt-get -o "Dir::Etc::SourceList=$WORK/apt/sources.list" -o Dir::Etc::SourceParts=/dev/null \
		-o "Dir::State::Lists=$WORK/apt/lists" -o "Dir::State::Status=$WORK/apt/status" \
		-o "Dir::Cache=$WORK/apt/cache" -o "APT::Sandbox::User=$(id -un)" "$@"
}

system_mirror() {
	# shellcheck disable=SC2016 # apt expands these fields
	apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p
}

download_sources() {
	local mirror=${DEBIAN_MIRROR:-$(system_mirror)} package
	local key='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'
	[[ -n $mirror ]] || die "apt knows no Debian mirror: run apt-get update, or set DEBIAN_MIRROR"
	mkdir -p "$WORK/apt/lists/partial" "$WORK/apt/cache/archives/partial"
	: >"$WORK/apt/status"
	printf '%s %s %s %s main\n' deb "$key" "$mirror" "$SUITE" deb-src "$key" "$mirror" "$SUITE" \
		>"$WORK/apt/sources.list"
	quietly apt private_apt update
	for package in "${!SOURCE_VERSIONS[@]}"; do
		quietly apt private_apt source --download-only "$package=${SOURCE_VERSIONS[$package]}"
	done
	quietly apt private_apt download "wasi-libc=$WASI_LIBC_VERSION" {tzdata,tzdata-legacy}="$TZDATA_VERSION"
}

check_sources() { sha256sum --check --quiet "$GUEST/recipe/sources.sha256"; }

# Folders appear under their final name only when complete.
unpack_sources() {
	local package version file partial=$WORK/unpacking
	for package in "${!SOURCE_VERSIONS[@]}"; do
		[[ ! -d $SRC/$package ]] || continue
		version=${SOURCE_VERSIONS[$package]}
		rm -rf "$partial"
		quietly unpack dpkg-source --no-check --no-copy -x "${package}_${version#*:}.dsc" "$partial"
		for file in "$GUEST/recipe/patches/$package"/*.patch; do
			[[ ! -f $file ]] || quietly unpack patch -d "$partial" -p1 --fuzz=0 -i "$file"
		done
		mv "$partial" "$SRC/$package"
	done
	if [[ ! -d $SYSROOT ]]; then
		rm -rf "$partial"
		dpkg-deb -x "wasi-libc_${WASI_LIBC_VERSION}_all.deb" "$partial"
		mv "$partial/usr" "$SYSROOT"
	fi
}

prepare_sources() (
	local stamp=$WORK/sources.stamp wanted patches
	# Nothing is compiled from the time zone data, which changes often. QuickJS keeps no
	# objects between builds, so it is patched anew each time and spares the others' objects.
	rm -rf "$SRC/quickjs"
	mapfile -t patches < <(printf '%s\n' "$GUEST"/recipe/patches/*/*.patch | grep -v /patches/quickjs/)
	wanted=$(grep -v tzdata "$GUEST/recipe/sources.sha256" | cat - "${patches[@]}" | sha256sum)
	if [[ -f $stamp && $(<"$stamp") != "$wanted" ]]; then
		say "the sources or our patches have changed: starting afresh"
		rm -rf "$SRC" "$SYSROOT" "$BUILD"
	fi
	mkdir -p "$DOWNLOADS" "$SRC"
	cd "$DOWNLOADS" || exit
	if ! check_sources >/dev/null 2>&1; then
		say "downloading sources"
		download_sources
		check_sources || die "a file in $DOWNLOADS does not match recipe/sources.sha256"
	fi
	unpack_sources
	echo "$wanted" >"$stamp"
)
