# Builds assets/python-stdlib.zip.
# shellcheck shell=bash

build_stdlib() {
	configure_python
	quietly python-sysconfig make pybuilddir.txt
	"$BUILD_PYTHON" "$GUEST/recipe/pack_stdlib.py" "$SRC/python3.13/Lib" \
		"$(<pybuilddir.txt)"/_sysconfigdata_*.py "$WORK" "$ASSETS/python-stdlib.zip"
}
