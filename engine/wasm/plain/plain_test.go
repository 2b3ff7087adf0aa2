package plain

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/tests/testcache"
)

func TestRunsTheModuleWithFilesAndServices(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	project := t.TempDir()
	check(os.WriteFile(filepath.Join(project, "data"), []byte("abc"), 0o600))
	program, err := Load(t.Context(), engine.JavaScript, filepath.Join(testcache.Dir(), "bench", "wazero"))
	check(err)
	booted, err := program.Boot(t.Context(), project)
	check(err)
	defer booted.Close()
	twin, err := program.Copy(t.Context(), booted, project)
	check(err)
	defer twin.Close()

	got, err := twin.Run(t.Context(), `console.log(require('crypto').hash('md5', require('fs').readFileSync('data'))); console.log('x'.repeat(1e5))`)
	if want := "900150983cd24fb0d6963f7d28e17f72\n" + strings.Repeat("x", 1e5) + "\n"; err != nil || got != want {
		t.Errorf("got %.60q, %v", got, err)
	}
	if _, err := booted.Run(t.Context(), "throw new Error('oops')"); err == nil || !strings.Contains(err.Error(), "oops") {
		t.Errorf("got %v", err)
	}
}
