package assets

import _ "embed"

//go:embed typescript.zip
var typeScript []byte

// TypeScript returns a zip archive that holds the TypeScript compiler, as
// typescript.js, and the archive's sum in hexadecimal.
func TypeScript() (zip []byte, sha256 string) {
	return typeScript, readManifest().Files["typescript.zip"]
}
