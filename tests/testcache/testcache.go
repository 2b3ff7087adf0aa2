// Package testcache gives all tests one folder of compiled interpreters, apart
// from the user's own, so that each is prepared once.
package testcache

import (
	"fmt"
	"os"
	"path/filepath"
)

// Dir returns $IJFW_WASM_CACHE, or else a fixed folder for this user's tests.
func Dir() string {
	if dir := os.Getenv("IJFW_WASM_CACHE"); dir != "" {
		return dir
	}
	if dir, err := os.UserCacheDir(); err == nil {
		return filepath.Join(dir, "ijfw-wasm-test")
	}
	return filepath.Join(os.TempDir(), fmt.Sprintf("ijfw-wasm-test-%d", os.Getuid()))
}
