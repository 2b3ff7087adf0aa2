//go:build !wazy

package licenses

import "embed"

// tagged is empty: every build links wazero, since bench measures it.
var tagged embed.FS
