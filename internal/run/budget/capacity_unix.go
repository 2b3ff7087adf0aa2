//go:build unix

package budget

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// processCapacity returns what the resource limits leave, beside what is in use.
func processCapacity() Amount {
	capacity := Amount{Heap: Unlimited, AddressSpace: Unlimited, Descriptors: Unlimited}
	if limit := softLimit(unix.RLIMIT_NOFILE); limit < Unlimited {
		open, _ := os.ReadDir("/dev/fd")
		capacity[Descriptors] = shareDescriptors(limit - int64(len(open)))
	}
	if limit := softLimit(unix.RLIMIT_AS); limit < Unlimited {
		var pages int64
		statm, _ := os.ReadFile("/proc/self/statm") // macOS has none, and does not enforce the limit
		if _, err := fmt.Sscan(string(statm), &pages); err == nil {
			capacity[Heap], capacity[AddressSpace] = shareAddresses(limit - pages*int64(os.Getpagesize()))
		}
	}
	return capacity
}

func softLimit(resource int) int64 {
	var limit unix.Rlimit
	if unix.Getrlimit(resource, &limit) != nil {
		return Unlimited
	}
	return int64(min(limit.Cur, Unlimited))
}
