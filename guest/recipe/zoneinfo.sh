# Builds assets/zoneinfo.zip from Debian's compiled time zones, old names included.
# shellcheck shell=bash

build_zoneinfo() {
	local package tree=$BUILD/zoneinfo
	rm -rf "$tree"
	for package in tzdata tzdata-legacy; do
		dpkg-deb -x "$DOWNLOADS/${package}_${TZDATA_VERSION}_all.deb" "$tree"
	done
	"$BUILD_PYTHON" "$GUEST/recipe/pack_zoneinfo.py" "$tree/usr/share/zoneinfo" "$ASSETS/zoneinfo.zip"
	install -D -m 644 "$tree/usr/share/doc/tzdata/copyright" "$ASSETS/licenses/tzdata.txt"
}
