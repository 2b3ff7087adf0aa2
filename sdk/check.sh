#!/usr/bin/env bash
# Builds this platform's release, installs both packages from its files into fresh folders, and
# runs their tests there with no registry and no Go. PYTHON and NODE choose the interpreters.
# The tests with a url need a Python that has websockets, in REMOTE_PYTHON, and "npm ci" in guest/js.
#
#   sdk/check.sh [DIST]   # with DIST, takes the files from that folder and builds nothing
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
dist=$(cd "${1:-$work}" && pwd)
cd "$(dirname "$0")/.."
(($#)) || go run ./scripts/release -snapshot -o "$dist" -platform "$(go env GOHOSTOS)/$(go env GOHOSTARCH)"

mkdir "$work"/{path,python,node}
cp -R sdk/python/{README.md,tests} "$work/python"
cp sdk/node/test/*.test.js "$work/node"
echo '{}' >"$work/node/package.json"
"${PYTHON:-python3}" -m venv "$work/venv"
ln -s "$(command -v "${NODE:-node}")" "$work/path/node"
ln -s "$(command -v npm)" "$work/path/npm"

# alone FOLDER COMMAND...: runs it where PATH has nothing but node and npm.
alone() {
	(cd "$work/$1" && shift && env -u IJFW_WASM_BIN -u PYTHONPATH -u NODE_PATH PATH="$work/path" IJFW_COMPUTE_LOG_ROOT="$work/logs" "$@")
}

alone python ../venv/bin/python -m pip install --quiet --disable-pip-version-check --no-index --find-links "$dist" ijfw-wasm
alone python ../venv/bin/ijfw-wasm warm
alone python ../venv/bin/python tests/test_client.py
alone python "$(command -v env)" PYTHONPATH="$(echo "$work"/venv/lib/python3*/site-packages)" "${REMOTE_PYTHON:-../venv/bin/python}" tests/test_remote.py

platform=$(alone node node -p 'process.platform + "-" + process.arch')
alone node npm install --offline --cache "$work/npm" --no-audit --no-fund "$dist"/ijfw-wasm-[0-9]*.tgz "$dist/ijfw-wasm-$platform"-*.tgz
alone node node_modules/.bin/ijfw-wasm version
alone node node --test-reporter=spec client.test.js
[[ ! -d guest/js/node_modules/ws ]] || cp -R guest/js/node_modules/ws "$work/node/node_modules"
alone node node --test-reporter=spec remote.test.js
