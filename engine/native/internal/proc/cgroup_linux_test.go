package proc

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

func TestSweepRemovesOnlyAbandonedGroups(t *testing.T) {
	const unused = "99999999" // above the highest pid that Linux allows
	parent := t.TempDir()
	stays := map[string]bool{
		cgroupPrefix + unused:                     false,
		cgroupPrefix + strconv.Itoa(os.Getpid()):  false,
		cgroupPrefix + strconv.Itoa(os.Getppid()): true,
		cgroupPrefix + "99999998/busy":            true,
		cgroupPrefix + "service":                  true,
		unused:                                    true,
	}
	for name := range stays {
		if err := os.MkdirAll(filepath.Join(parent, name), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	sweepCgroups(parent)
	for name, want := range stays {
		if _, err := os.Stat(filepath.Join(parent, name)); (err == nil) != want {
			t.Errorf("%s: stayed is %v", name, err == nil)
		}
	}
}
