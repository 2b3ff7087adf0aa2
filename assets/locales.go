package assets

import _ "embed" // for the archive

//go:embed locales.zip
var locales []byte

// Locales returns a zip archive of the CLDR data behind JavaScript's Intl.
// guest/locales/build.js describes its files.
func Locales() []byte { return locales }
