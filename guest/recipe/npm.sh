# Bundles the npm packages of js/package-lock.json into node-packages.js, node-inspect.js, node-parser.js and typescript.zip, with their licences.
# shellcheck shell=bash

build_npm() {
	command -v npm >/dev/null || die "npm is missing: install Node.js 20 or later"
	rm -rf "$BUILD/npm"
	mkdir -p "$BUILD/npm"
	cd "$BUILD/npm" || exit
	cp -r "$GUEST"/js/{package.json,package-lock.json,bundle} .
	quietly npm npm ci --ignore-scripts --no-audit --no-fund
	node bundle/build.js "$ASSETS"
}
