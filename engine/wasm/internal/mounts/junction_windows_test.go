package mounts

import (
	"os/exec"
	"testing"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

func TestJunctionsAreLinks(t *testing.T) {
	x := newFixture(t, "project/node_modules/.pnpm/a/index.js", "project/secrets/key", "outside/b")
	for link, target := range map[string]string{
		"project/node_modules/a": "project/node_modules/.pnpm/a", "project/out": "outside", "project/keys": "project/secrets", "way": "project",
	} {
		if out, err := exec.Command("cmd", "/c", "mklink", "/J", x.host(link), x.host(target)).CombinedOutput(); err != nil || !x.exists(link) {
			t.Skipf("needs junctions: %v: %s", err, out)
		}
	}
	for spelled, want := range map[string]string{"way": "project", "way/secrets": "project/secrets"} {
		if got, err := hostfs.Real(x.host(spelled)); got != x.host(want) {
			t.Errorf("%s resolves to %q: %v", spelled, got, err)
		}
	}
	x.req.Policy.Hide = []string{"/secrets"}
	x.start().expect(
		check{"read /project/node_modules/a/index.js", vfs.OK},
		check{"read /project/out/b", vfs.ENOENT},
		check{"read /project/keys/key", vfs.ENOENT},
	)
}
