// Package testtree makes the folders and links on which narrowing is tested.
package testtree

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

// Enter makes them, and goes to their parent, which it returns.
func Enter(t testing.TB) string {
	t.Helper()
	root, err := hostfs.Real(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(root)
	for _, file := range []string{"app/src/main", "app/src/key", "app/src/a.pem", "app/src/deep/key", "app/secret/inner/key", "app/out/job/file",
		"app/out/kept/file", "app/.ijfw/run/session/log", "app-other/file", "data/part/file", "lib/module.py", "private/key"} {
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{"app/out/escape": "private", "app/out/source": "app/src", "app/door": "app/secret", "shortcut": "app"} {
		if err := os.Symlink(filepath.Join(root, target), link); err != nil {
			t.Skipf("needs symbolic links: %v", err)
		}
	}
	return root
}
