package mcpserver

import (
	"os"
	"strings"
	"testing"

	"github.com/ijfw/ijfw-wasm/policy"
)

func TestAReplyHasTheWholePatchOrSaysWhereItIs(t *testing.T) {
	c := connect(t, Config{MaxText: 1024, Policy: policy.Policy{ProjectRoot: folder(t, "a"), Overlay: true}})
	contains(t, c.tools()["run_javascript"].Description, "private copy", "git apply")

	short := c.js("s", `var fs = require("fs"); fs.writeFileSync("/project/new", "text\n")`)
	contains(t, short.text, `added "new"`, "+text\n[end of patch]", short.PatchPath)
	equal(t, len(short.Changes), 1)

	long := c.js("s", `fs.writeFileSync("/project/long", "line\n".repeat(1000))`)
	contains(t, long.text, `added "long"`, `added "new"`, long.PatchPath)
	equal(t, long.Patch, "")
	if saved, err := os.ReadFile(long.PatchPath); err != nil || !strings.HasSuffix(string(saved), short.Patch) || len(saved) < 6000 {
		t.Errorf("the saved patch is %.200q: %v", saved, err)
	}
	equal(t, len(c.js("", `console.log(1)`).Changes), 0)
}
