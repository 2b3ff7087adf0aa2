# Cuts the CLDR packages of locales/package-lock.json down to locales.zip, with their licence.
# shellcheck shell=bash

build_locales() {
	command -v npm >/dev/null || die "npm is missing: install Node.js 20 or later"
	rm -rf "$BUILD/locales"
	mkdir -p "$BUILD/locales" "$ASSETS/licenses"
	cd "$BUILD/locales" || exit
	cp "$GUEST"/locales/*.{js,json} .
	quietly locales npm ci --ignore-scripts --no-audit --no-fund
	node build.js "$ASSETS/locales.zip"
	cp node_modules/cldr-core/LICENSE "$ASSETS/licenses/cldr.txt"
}
