# Bundles the npm packages of js/package-lock.json into node-packages.js, node-inspect.js, node-parser.js and typescript.zip, with their licences.
# shellcheck shell=bash

# Installs them in $BUILD/npm, and goes there.
install_npm_packages() {
	command -v npm >/dev/null || die "npm is missing: install Node.js 20 or later"
	rm -rf "$BUILD/npm"
	mkdir -p "$BUILD/npm"
	cd "$BUILD/npm" || exit
	cp -r "$GUEST"/js/{package.json,package-lock.json,bundle} .
	quietly npm npm ci --ignore-scripts --no-audit --no-fund
}

build_npm() {
	install_npm_packages
	node bundle/build.js "$ASSETS"
}
