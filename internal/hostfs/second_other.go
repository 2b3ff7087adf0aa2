//go:build !linux && !darwin

package hostfs

import (
	"os"
	"runtime"
)

// GivesSecondNames reports whether a folder's file system may find a file under
// a name that it does not list. Here any may.
func GivesSecondNames(*os.Root) bool { return true }

// DescriptorGivesSecondNames is [GivesSecondNames] for an open descriptor.
func DescriptorGivesSecondNames(int) bool { return true }

// maySecondName is asked about what [Follow] returns, which on Windows has only listed names.
func maySecondName(string) bool { return runtime.GOOS != "windows" }
