package behaviour

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

func overlaid(req ijfw.Request, project string) ijfw.Request {
	req.Policy.ProjectRoot, req.Policy.Cwd, req.Policy.Overlay = project, policy.CwdProject, true
	return req
}

func wantChanges(t *testing.T, res ijfw.Result, want string) {
	t.Helper()
	if got := fmt.Sprint(res.Changes); got != want || res.PatchFailed {
		t.Errorf("the changes are %s, want %s\n%s", got, want, describe(res))
	}
}

func TestAnOverlayLeavesTheProjectUntouched(t *testing.T) {
	both{`import os, pathlib, shutil
pathlib.Path("a").write_text("new")
os.rename("src", "lib")
shutil.rmtree("old")
pathlib.Path("same").write_text("same")
print(*sorted(os.listdir()), open("a").read(), open("lib/m").read())`, `const fs = require("fs");
fs.writeFileSync("a", "new");
fs.renameSync("src", "lib");
fs.rmSync("old", {recursive: true});
fs.writeFileSync("same", "same");
console.log(...fs.readdirSync("."), fs.readFileSync("a", "utf8"), fs.readFileSync("lib/m", "utf8"))`}.each(t, func(t *testing.T, req ijfw.Request) {
		dir := folder(t, "a", "old", "src/m", "module", "old/deep/x", "gone", "same", "same")
		req = overlaid(req, dir)
		res := run(t, req)
		wantChanges(t, res, "[{a modified} {lib/m added} {old/deep/x deleted} {src/m deleted}]")
		if res.Stdout != "a lib same new module\n" || !strings.Contains(res.Patch, "rename from src/m\nrename to lib/m\n") {
			t.Errorf("%s\n%s", describe(res), res.Patch)
		}
		if read(t, dir, "a")+read(t, dir, "src/m")+read(t, dir, "old/deep/x") != "oldmodulegone" {
			t.Error("the project was changed")
		}
		var decoded ijfw.Result
		text, _ := json.Marshal(res)
		if must(t, json.Unmarshal(text, &decoded)); !reflect.DeepEqual(decoded.Changes, res.Changes) || decoded.Patch != res.Patch {
			t.Errorf("%s does not read back", text)
		}

		req.Policy.Overlay = false
		if res := wantFailure(t, req, "ead-only"); res.Changes != nil {
			t.Errorf("changes without an overlay: %v", res.Changes)
		}
	})
}

func TestAStoppedScriptHasAPatch(t *testing.T) {
	req := overlaid(js(`const fs = require("fs"); fs.writeSync(fs.openSync("a", "a"), "more\n"); for (;;);`), folder(t, "a", "text\n"))
	req.Policy.Fuel = 5_000_000
	res := run(t, req)
	if wantChanges(t, res, "[{a modified}]"); res.Reason != ijfw.ReasonFuel || !strings.HasSuffix(res.Patch, " text\n+more\n") {
		t.Errorf("%s\n%s", describe(res), res.Patch)
	}
}

func TestAPatchOverItsCapIsWithheldWhole(t *testing.T) {
	const script = `const line = "x".repeat(1 << 20); for (let i = 0; i < %d; i++) require("fs").writeFileSync("f" + i, line)`
	if res := run(t, overlaid(js(fmt.Sprintf(script, 2)), folder(t))); res.PatchFailed || len(res.Patch) < 2<<20 {
		t.Errorf("under the cap: %d bytes, %v", len(res.Patch), res.Warnings)
	}
	res := run(t, overlaid(js(fmt.Sprintf(script, 64)), folder(t)))
	text, _ := json.Marshal(res)
	if !res.PatchFailed || len(res.Changes) != 64 || !strings.Contains(string(text), `"patch":null`) || !strings.Contains(string(text), "longer than 64 MiB") {
		t.Errorf("over the cap: %.2000s", text)
	}
}

func TestOrdinaryToolsWorkUnderAnOverlay(t *testing.T) {
	dir := folder(t, "a.txt", "one\n", "tool.py", "X = 1\n")
	res := run(t, overlaid(python(`
import fileinput, os, shutil, sqlite3, tempfile, tool
open("fresh.py", "w").write("Y = 2\n")
import fresh
for line in fileinput.input("a.txt", inplace=True):
    print(line.upper(), end="")
with tempfile.NamedTemporaryFile("w", delete=False) as f:
    f.write("X = 3\n")
shutil.move(f.name, "tool.py")
shutil.copy2("a.txt", "b.txt")
with sqlite3.connect("db") as db:
    db.execute("create table t (n)")
    db.execute("insert into t values (4)")
os.makedirs("__pycache__", exist_ok=True)
open("__pycache__/x.pyc", "w").close()
print(fresh.Y, open("b.txt").read().strip(), *db.execute("select n from t").fetchone(), os.path.samefile("a.txt", "b.txt"))
`), dir))
	wantChanges(t, res, "[{a.txt modified} {b.txt added} {db added} {fresh.py added} {tool.py modified}]")
	if res.Stdout != "2 ONE 4 False\n" {
		t.Error(describe(res))
	}
}

func TestASessionsPatchIsCumulative(t *testing.T) {
	dir := folder(t, "a", "1\n", "src/m", "module\n")
	s := sit(t, openRunner(t), ijfw.JavaScript, overlaid(ijfw.Request{}, dir).Policy)
	wantChanges(t, s.try(same(`var fs = require("fs"), held = fs.openSync("a", "r+")`)).Result, "[]")
	wantChanges(t, s.try(same(`fs.writeSync(held, "2"); fs.renameSync("src", "lib")`)).Result, "[{a modified} {lib/m added} {src/m deleted}]")
	wantChanges(t, s.try(same(`fs.writeFileSync("b", ""); throw 1`)).Result, "[{a modified} {b added} {lib/m added} {src/m deleted}]")
	wantChanges(t, s.try(same(`fs.writeSync(held, "1", 0); fs.rmSync("b")`)).Result, "[{lib/m added} {src/m deleted}]")

	// What has been applied meanwhile drops out.
	must(t, os.Rename(filepath.Join(dir, "src"), filepath.Join(dir, "lib")))
	wantChanges(t, s.try(same(`fs.appendFileSync("lib/m", "more\n")`)).Result, "[{lib/m modified}]")
}

func TestHidePatternsCannotOutlastTheDeadline(t *testing.T) {
	var files []string
	for i := range 300 {
		files = append(files, fmt.Sprint(strings.Repeat("a", 100), i), "")
	}
	p := policy.Policy{ProjectRoot: folder(t, files...), Timeout: time.Minute, Fuel: 20_000_000}
	for i := range 2000 {
		p.Hide = append(p.Hide, fmt.Sprintf("*.e%d", i))
	}
	list := same(`require("fs").readdirSync("/project").length`)
	sit(t, openRunner(t), ijfw.JavaScript, p).want(list, "300")

	// These take seconds. A call that fails first must not leave the next unmetered.
	for i := range p.Hide {
		p.Hide[i] = fmt.Sprintf("*a?????????????%d*x*", i)
	}
	s := sit(t, openRunner(t), ijfw.JavaScript, p)
	s.try(same(`throw 1`))
	if res := s.try(list); res.Reason != ijfw.ReasonFuel {
		t.Error(describe(res.Result))
	}
}
