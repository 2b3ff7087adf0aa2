package assets

import (
	"embed"
	"io/fs"
)

//go:embed node-packages.js node-inspect.js node-parser.js
var nodePackages embed.FS

// NodePackages holds the npm packages that the Node layer uses: the formatter in
// node-inspect.js, which the goja engine shares, the parser for sessions in
// node-parser.js, and the rest in node-packages.js. The JavaScript guest expects
// them at /lib/node.
func NodePackages() fs.FS { return nodePackages }
