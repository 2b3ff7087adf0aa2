//go:build !windows

package clock

import "time"

var origin = time.Now()

func monotonic() time.Duration { return time.Since(origin) }

func unixNano() int64 { return time.Now().UnixNano() }
