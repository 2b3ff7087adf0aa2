package behaviour

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

// bombVariable tells a child process that it is one.
const bombVariable = "IJFW_TEST_BOMB"

// usualBombs has one of each bound. IJFW_TEST_LONG measures them all.
var usualBombs = []string{"python blocks", "js recursion", "python recursion in threads", "js text.decode", "python listings"}

// Each bomb has a process of its own, whose peak is compared with what it held before.
func TestBombsStayWithinHostMemory(t *testing.T) {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("needs a build without the race detector, which multiplies memory")
	}
	for _, b := range bombs {
		if !fullSize() && !slices.Contains(usualBombs, b.title()) {
			continue
		}
		t.Run(b.title(), func(t *testing.T) {
			b.greet(t) // which also fills the cache for the child
			if os.Getenv(bombVariable) != "" {
				measureBomb(t, b)
				return
			}
			only := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
			child := exec.CommandContext(t.Context(), os.Args[0], "-test.run", only)
			child.Env = append(os.Environ(), bombVariable+"=1")
			out, err := child.CombinedOutput()
			if child.ProcessState == nil {
				t.Skipf("needs to start the test binary again: %v", err)
			}
			report, _, _ := strings.Cut(string(out), "\n")
			if t.Log(report); err != nil || !strings.HasPrefix(report, "added") {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}

func measureBomb(t *testing.T, b bomb) {
	debug.FreeOSMemory()
	const resetPeak = "5"
	must(t, os.WriteFile("/proc/self/clear_refs", []byte(resetPeak), 0))
	before := peakResident(t)
	b.detonate(t)
	added := peakResident(t) - before
	fmt.Printf("added %d MiB to %d\n", added>>20, before>>20)
	if added > b.allowed() {
		t.Errorf("the bound is %d MiB", b.allowed()>>20)
	}
}

func peakResident(t *testing.T) int64 {
	_, rest, _ := strings.Cut(read(t, "/proc/self/status"), "VmHWM:")
	var kib int64
	_, err := fmt.Sscan(rest, &kib)
	must(t, err)
	return kib << 10
}
