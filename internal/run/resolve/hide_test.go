package resolve

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/hide"
	"github.com/ijfw/ijfw-wasm/policy"
)

func hideFixture(t *testing.T) (dir string, host *Host) {
	dir, host = fixture(t)
	t.Setenv("HOME", dir)
	t.Setenv("USERPROFILE", dir)
	must(t, os.MkdirAll("project/config/[id]", 0o755))
	must(t, os.WriteFile("project/config/secrets.json", nil, 0o644))
	must(t, os.WriteFile("project/config/[id]/key", nil, 0o644))
	return dir, host
}

func TestHidePatternsMeanWhatTheirAuthorsMeant(t *testing.T) {
	dir, host := hideFixture(t)
	const secrets = "config/secrets.json"
	for pattern, hidden := range map[string]string{
		`config\secrets.json`: secrets, `.\config\secrets.json`: secrets, `config\\secrets.json`: secrets, `config\*.json`: secrets,
		"~/project/config/secrets.json": secrets, `~\project\config\s*`: secrets, "project/config/secrets.json": secrets,
		"./project/config/": secrets, "project/*/secrets.json": secrets, filepath.Join(dir, "project", "config"): secrets,
		"'secrets.json'": secrets, `"/config"`: secrets, " secrets.json\t": secrets, "secrets.json # keys": secrets,
		"\ufeff/config\r\n": secrets, "# a file\n/project/config/secrets.json\n!main.py": secrets,
		"config/[id]/key": "config/[id]/key", `config/\[id]/key`: "config/[id]/key", `\*.py`: "*.py", `\{a,b}`: "{a,b}",
		"~$*": "~$a.docx", "$RECYCLE.BIN/": "$RECYCLE.BIN/a", "config\n !config": secrets, "config\n'!config'": secrets,
		".env,secrets.json": secrets, ".env, /project/config,": secrets, "config,!config": secrets, "a,b.txt": "a,b.txt",
		`config\?ecrets.json`: secrets, `config\[s]ecrets.json`: secrets, `/project/page\[1\].txt`: "page[1].txt",
	} {
		r, err := host.Policy(policy.Policy{ProjectRoot: "project", Hide: []string{pattern}})
		if err != nil {
			t.Errorf("%q: %v", pattern, err)
			continue
		}
		patterns, err := hide.Parse(r.Policy.Hide)
		if err != nil || !patterns.Covers(hidden, false) || patterns.Covers("main.py", false) {
			t.Errorf("%q became %q, which does not hide just %q: %v", pattern, r.Policy.Hide, hidden, err)
		}
		if again, err := host.Policy(r.Policy); err != nil || !slices.Equal(again.Policy.Hide, r.Policy.Hide) {
			t.Errorf("%q became %q, and then %q: %v", pattern, r.Policy.Hide, again.Policy.Hide, err)
		}
	}
}

func TestHidePatternsThatWouldHideNothingAreRefused(t *testing.T) {
	dir, host := hideFixture(t)
	for pattern, cause := range map[string]string{
		"~/outside/deep": "names nothing in the project", "~/absent": "names nothing in the project",
		`Q:\shop\.env`: "names nothing in the project", filepath.Join(dir, "outside", "deep"): "names nothing in the project",
		"~/project": "whole project", filepath.Join(dir, "project"): "whole project", ".": "whole project",
		"$HOME/project/.env": "shell", "${PWD}/.env": "shell", `%USERPROFILE%\project\.env`: "shell", "~me/project/.env": "shell",
		"*.{pem,key}": "braces", `..\project\.env`: "can match nothing",
		strings.Repeat("a\n", hide.MaxPatterns): "more than 10000", strings.Repeat("a", hide.MaxLength+1): "longer than 4096",
	} {
		_, err := host.Policy(policy.Policy{ProjectRoot: "project", ReadPaths: []string{"outside"}, Hide: []string{pattern}})
		if !errors.Is(err, engine.CodeBadRequest) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.80q: got %v, want a refusal with %q", pattern, err, cause)
		}
	}
}
