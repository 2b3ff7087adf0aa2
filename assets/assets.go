// Package assets embeds the interpreters that guest/build.sh builds. It is
// plumbing for the engines, not an API for users.
//
// The byte slices it returns are shared, and must not be changed. Sums come from
// manifest.json, so nothing is hashed or copied when a program starts.
package assets

import (
	"embed"
	"encoding/json"
	"io/fs"
	"sync"
)

var (
	//go:embed python.wasm
	pythonWasm []byte
	//go:embed quickjs.wasm
	quickJSWasm []byte
	//go:embed python-stdlib.zip
	pythonStdlib []byte
	//go:embed zoneinfo.zip
	zoneinfo []byte
	//go:embed manifest.json
	manifestJSON []byte
	//go:embed licenses
	licenses embed.FS
)

// Interpreter is a WebAssembly module that follows docs/contributing/guest-abi.md.
type Interpreter struct {
	// Name is "python" or "quickjs", Version is its upstream release, and SHA256
	// is the sum of Wasm in hexadecimal.
	Name, Version, SHA256 string
	Wasm                  []byte
}

// Python returns CPython.
func Python() Interpreter { return interpreter("python", pythonWasm) }

// QuickJS returns the JavaScript interpreter.
func QuickJS() Interpreter { return interpreter("quickjs", quickJSWasm) }

// PythonStdlib returns the contents of /lib/python3.13 as a zip archive, and the
// archive's sum in hexadecimal.
func PythonStdlib() (zip []byte, sha256 string) {
	return pythonStdlib, readManifest().Files["python-stdlib.zip"]
}

// Zoneinfo returns the IANA time zone database as a zip archive of TZif files,
// and the archive's sum in hexadecimal.
func Zoneinfo() (zip []byte, sha256 string) {
	return zoneinfo, readManifest().Files["zoneinfo.zip"]
}

// Licenses returns one text file for each component of the interpreters.
func Licenses() fs.FS {
	tree, err := fs.Sub(licenses, "licenses")
	if err != nil {
		panic(err) // only for a malformed name
	}
	return tree
}

func interpreter(name string, wasm []byte) Interpreter {
	m := readManifest()
	return Interpreter{Name: name, Version: m.Versions[name], SHA256: m.Files[name+".wasm"], Wasm: wasm}
}

type manifest struct {
	Versions map[string]string `json:"versions"`
	Files    map[string]string `json:"files"`
}

var readManifest = sync.OnceValue(func() (m manifest) {
	if err := json.Unmarshal(manifestJSON, &m); err != nil {
		panic("assets: manifest.json is damaged; run guest/build.sh manifest: " + err.Error())
	}
	return m
})
