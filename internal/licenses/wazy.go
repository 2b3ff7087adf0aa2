//go:build wazy

package licenses

import "embed"

// tagged has the licences of the modules that only this build links.
//
//go:embed wazy
var tagged embed.FS
