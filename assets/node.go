package assets

import (
	"embed"
	"io/fs"
)

//go:embed node-packages.js
var nodePackages embed.FS

// NodePackages holds node-packages.js, the npm packages that the Node layer
// uses. The JavaScript guest expects it at /lib/node.
func NodePackages() fs.FS { return nodePackages }
