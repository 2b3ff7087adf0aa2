// Package testbinary builds the ijfw-wasm command for the tests that use it
// from outside, as a user does.
package testbinary

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/ijfw/ijfw-wasm/tests/testcache"
)

// Build writes the command into dir, and returns its path.
func Build(dir string) (string, error) {
	path := filepath.Join(dir, "ijfw-wasm")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	// Debug data would double the time that linking takes.
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", path, "github.com/ijfw/ijfw-wasm/cmd/ijfw-wasm")
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building ijfw-wasm: %w\n%s", err, out)
	}
	return path, nil
}

// Env returns this process's environment without the user's own settings for
// ijfw-wasm. It names the tests' cache, and logs as the root of the logs.
func Env(logs string) []string {
	env := []string{"IJFW_WASM_CACHE=" + testcache.Dir(), "IJFW_COMPUTE_LOG_ROOT=" + logs}
	for _, entry := range os.Environ() {
		if !strings.HasPrefix(entry, "IJFW_") {
			env = append(env, entry)
		}
	}
	return env
}
