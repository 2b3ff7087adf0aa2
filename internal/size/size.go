// Package size writes numbers of bytes for people.
package size

import (
	"fmt"
	"strings"
)

// Format uses the largest binary unit that fits, and at most one decimal.
func Format(bytes int64) string {
	number, unit := float64(bytes), "B"
	for _, larger := range []string{"KiB", "MiB", "GiB", "TiB"} {
		if number < 1024 {
			break
		}
		number, unit = number/1024, larger
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", number), ".0") + unit
}
