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

const command = "github.com/ijfw/ijfw-wasm/cmd/ijfw-wasm"

// Build writes the command into dir, and returns its path.
func Build(dir string) (string, error) {
	path := filepath.Join(dir, "ijfw-wasm")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	// Linking is faster without debug data.
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", path, command)
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building ijfw-wasm: %w\n%s", err, out)
	}
	return path, touchSources()
}

// touchSources lists the folders that the command is built from. go test reuses
// a result until something that the test itself opened has changed, and does not
// see what go build opened.
func touchSources() error {
	out, err := exec.Command("go", "list", "-deps", "-f", "{{if and .Module .Module.Main}}{{.Dir}}{{end}}", command).Output()
	if err != nil {
		return fmt.Errorf("listing the command's packages: %w", err)
	}
	for dir := range strings.Lines(string(out)) {
		if _, err := os.ReadDir(strings.TrimSpace(dir)); err != nil {
			return err
		}
	}
	return nil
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
