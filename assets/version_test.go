package assets_test

import (
	"strings"
	"testing"

	ijfw "github.com/ijfw/ijfw-wasm"
)

func TestInterpretersReportTheManifestsVersions(t *testing.T) {
	runner, err := ijfw.New(ijfw.WithCacheDir(t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	defer runner.Close()

	versions := readManifest(t).Versions
	for component, request := range map[string]ijfw.Request{
		"python":  {Language: ijfw.Python, Script: "import sys; print(sys.version.split()[0])"},
		"sqlite":  {Language: ijfw.Python, Script: "import sqlite3; print(sqlite3.sqlite_version)"},
		"zlib":    {Language: ijfw.Python, Script: "import zlib; print(zlib.ZLIB_RUNTIME_VERSION)"},
		"quickjs": {Language: ijfw.JavaScript, Script: "console.log(process.versions.quickjs)"},
	} {
		t.Run(component, func(t *testing.T) {
			res, err := runner.Run(t.Context(), request)
			if err != nil {
				t.Fatal(err)
			}
			if got := strings.TrimSpace(res.Stdout); !res.OK() || got != versions[component] {
				t.Errorf("reports %q, but the manifest says %q\n%s", got, versions[component], res.Stderr)
			}
		})
	}
}
