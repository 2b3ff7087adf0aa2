// Package guest holds our own code that runs inside the sandbox. It is plumbing
// for the engines, not an API for users.
package guest

import (
	"embed"
	"io/fs"
)

// The patterns name Python's sources rather than their folder, so that bytecode
// left there by a tool is never embedded.
//
//go:embed python/lib/*.py python/lib/importable/*.py all:js/lib js/goja/*.js js/typescript/*.js
//go:embed python/lib/standins/*.py python/lib/standins/*.txt
var files embed.FS

// Python returns the start-up package that CPython loads from /lib/ijfw.
func Python() fs.FS { return sub("python/lib") }

// JavaScript returns the Node layer that QuickJS loads from /lib/ijfw.
func JavaScript() fs.FS { return sub("js/lib") }

// TypeScript returns what QuickJS loads from /lib/ijfw in place of the Node layer,
// for the image that compiles TypeScript.
func TypeScript() fs.FS { return sub("js/typescript") }

// Goja returns the goja engine's layer, in goja/, and beside it the Node layer,
// in lib/, whose console and timers it shares.
func Goja() fs.FS { return sub("js") }

func sub(dir string) fs.FS {
	tree, err := fs.Sub(files, dir)
	if err != nil {
		panic(err) // only for a malformed name
	}
	return tree
}
