package mcpserver

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	ijfw "github.com/ijfw/ijfw-wasm"
)

func TestNoFileIsLostInSilence(t *testing.T) {
	t.Parallel()
	c := connect(t, Config{})
	for _, session := range []string{"", "s"} {
		a := c.call("run_javascript", args{"session": session, "files": args{"given.txt": "in"}, "inputs": args{"n": 9000}, "returnValue": true, "code": `
			fs.writeFileSync('report.csv', 'a,' + fs.readFileSync('given.txt')); fs.writeFileSync('long.txt', 'x'.repeat(n));
			fs.mkdirSync('.git'); fs.writeFileSync('.git/config', ''); fs.writeFileSync('data\n.bin', Buffer.of(0, 1), {mode: 0o755}); ({n})`})
		contains(t, a.text, "[result]\n{\"n\":9000}\n", "[file \"report.csv\"]\na,in\n", `"data\n.bin" (2B), "long.txt" (8.8KiB), "report.csv" (4B)`,
			`".git/config" (not kept: it is in .git)`, "kept on the host in "+a.FilesDir, "!given.txt", "!xxx")
		long, _ := os.ReadFile(filepath.Join(a.FilesDir, "long.txt"))
		equal(t, strings.Count(string(long), "x"), 9000)
		if info, err := os.Stat(filepath.Join(a.FilesDir, "data\n.bin")); err == nil {
			equal(t, info.Mode()&0o111, 0)
		}
		_, err := os.Stat(filepath.Join(a.FilesDir, ".git"))
		equal(t, os.IsNotExist(err), true)

		next := c.js(session, "for (let i = 0; i < 203; i++) fs.writeFileSync('f' + i, '')")
		contains(t, next.text, "and 3 more", "!report.csv")
		equal(t, next.FilesDir == a.FilesDir, session != "")
		equal(t, c.js(session, "console.log(1)").FilesDir, "")
	}
	equal(t, c.js("", "null.x").Exception.Type, "TypeError")
	equal(t, c.call("run_javascript", args{"code": "1", "files": args{"../a": ""}}).Code, ijfw.ErrBadRequest)
	contains(t, c.call("run_javascript", args{"code": "'x'.repeat(20000)", "returnValue": true}).text, "a reply holds 16KiB", "!xxx")
}
