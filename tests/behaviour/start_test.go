package behaviour

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
)

// BenchmarkStart times a warm Run of a one-line script on a project, and the same
// script on the host's interpreter under bwrap. x-faster is their ratio.
func BenchmarkStart(b *testing.B) {
	for _, c := range []struct {
		req          ijfw.Request
		locate, args []string
	}{
		{python("print(6 * 7)"), []string{"python3", "-c", "import sys; print(sys.executable)"}, []string{"-I", "-B", "-c"}},
		{js("console.log(6 * 7)"), []string{"node", "-p", "process.execPath"}, []string{"--no-warnings", "-e"}},
	} {
		b.Run(string(c.req.Language), func(b *testing.B) {
			c.req.Policy.ProjectRoot = b.TempDir()
			baseline := bwrapped(b, c.locate, c.req.Policy.ProjectRoot, append(c.args, c.req.Script))
			wantOutput(b, c.req, "42\n")

			// The two take turns, so that a noisy machine slows both.
			const ourRunsPerTheirs = 100
			var ours, theirs int
			var theirTime time.Duration
			for b.Loop() {
				if ours%ourRunsPerTheirs == 0 {
					b.StopTimer()
					theirTime += baseline()
					theirs++
					b.StartTimer()
				}
				wantOutput(b, c.req, "42\n")
				ours++
			}
			each := float64(theirTime) / float64(theirs)
			b.ReportMetric(each, "bwrap-ns/op")
			b.ReportMetric(each/(float64(b.Elapsed())/float64(ours)), "x-faster")
		})
	}
}

// bwrapped returns a function that times one run of a host interpreter. That is
// the executable itself, not a version manager's shim, with a clean environment.
func bwrapped(b *testing.B, locate []string, project string, args []string) func() time.Duration {
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		b.Skip("needs bwrap")
	}
	found, err := exec.Command(locate[0], locate[1:]...).Output()
	if err != nil {
		b.Skipf("needs %s: %v", locate[0], err)
	}
	interpreter, err := filepath.EvalSymlinks(strings.TrimSpace(string(found)))
	must(b, err)
	argv := strings.Fields("--unshare-all --die-with-parent --proc /proc --dev /dev --tmpfs /tmp")
	for _, dir := range []string{"/usr", "/lib", "/lib64", "/etc/ld.so.cache", filepath.Dir(filepath.Dir(interpreter)), project} {
		argv = append(argv, "--ro-bind-try", dir, dir)
	}
	argv = append(append(argv, interpreter), args...)

	once := func() time.Duration {
		cmd := exec.Command(bwrap, argv...)
		cmd.Env = []string{"LANG=C.UTF-8"}
		started := time.Now()
		if out, err := cmd.CombinedOutput(); err != nil || string(out) != "42\n" {
			b.Fatalf("%s under bwrap: %v: %s", interpreter, err, out)
		}
		return time.Since(started)
	}
	once() // to fill the page cache
	return once
}
