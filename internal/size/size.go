// Package size writes numbers of bytes, and lengths of time, for people.
package size

import (
	"fmt"
	"strings"
	"time"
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

// Time writes whole minutes as such, and anything else in seconds.
func Time(d time.Duration) string {
	if d >= time.Minute && d%time.Minute == 0 {
		return fmt.Sprintf("%d min", d/time.Minute)
	}
	return fmt.Sprintf("%g s", d.Seconds())
}
