package resolve

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/policy"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fixture makes project/main.py, outside/deep and cache in the current folder.
func fixture(t *testing.T) (dir string, host *Host) {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Chdir(dir)
	for _, name := range []string{"project", "outside/deep", "cache/sub", "cache2"} {
		must(t, os.MkdirAll(name, 0o755))
	}
	must(t, os.WriteFile("project/main.py", nil, 0o644))
	return dir, &Host{MaxTimeout: time.Minute, MaxOutput: 1000, Protected: []string{filepath.Join(dir, "cache")}}
}

func TestLanguage(t *testing.T) {
	for _, c := range []struct {
		name, file string
		want       engine.Language
	}{
		{"PYTHON3", "", engine.Python}, {"py", "a.js", engine.Python}, {"", "a.py", engine.Python},
		{"Node", "", engine.JavaScript}, {"javascript", "", engine.JavaScript}, {"", "a.MJS", engine.JavaScript},
		{"ruby", "a.py", ""}, {"", "a.txt", ""}, {"", "-", ""}, {"", "", ""},
	} {
		got, err := Language(c.name, c.file)
		if got != c.want || errors.Is(err, engine.CodeBadLanguage) != (c.want == "") {
			t.Errorf("Language(%q, %q) = %q, %v", c.name, c.file, got, err)
		}
	}
}

func TestScript(t *testing.T) {
	dir, _ := fixture(t)
	for name, want := range map[string]string{
		"": "", "-": "-", "no/such/job.py": "job.py", "project/main.py": filepath.Join(dir, "project", "main.py"),
	} {
		if got, err := Script("1", name, nil); got != want || err != nil {
			t.Errorf("name %q gave %q, %v; want %q", name, got, err, want)
		}
	}
	largest := strings.Repeat("#", MaxScript)
	_, err := Script(largest, "", []string{""})
	must(t, err)
	for i, c := range [][3]string{{"", "", ""}, {largest + "#", "", ""}, {"1", "a\x00", ""}, {"1", "..", ""}, {"1", "", "a\x00"}} {
		if _, err := Script(c[0], c[1], c[2:]); !errors.Is(err, engine.CodeBadRequest) {
			t.Errorf("case %d: got %v", i, err)
		}
	}
}

func TestHostEnv(t *testing.T) {
	pass := []string{"LANG", "LC_TIME", "TZ", "PYTHONUNBUFFERED", "IJFW_SESSION_ID", "NODE_ENV"}
	drop := []string{
		"PATH", "HOME", "PYTHONPATH", "NODE_OPTIONS", "NODE_PATH", "NODE_AUTH_TOKEN",
		"IJFW_API_KEY", "IJFW_db_password", "IJFW_PROJECT_ROOT", "LC_SECRET",
	}
	var environ []string
	for _, name := range slices.Concat(pass, drop) {
		environ = append(environ, name+"=a=b")
	}
	env := HostEnv(environ)
	slices.Sort(pass)
	if got := slices.Sorted(maps.Keys(env)); !slices.Equal(got, pass) || env["TZ"] != "a=b" {
		t.Errorf("got %v, want %v", env, pass)
	}
}

func TestPolicyDefaultsAndCaps(t *testing.T) {
	_, host := fixture(t)
	host.Env = map[string]string{"TZ": "UTC", "LANG": "C"}
	given := map[string]string{"TZ": "Asia/Tokyo", "API_KEY": "k", "IJFW_COMPUTE_SANDBOXED": "0"}
	r, err := host.Policy(policy.Policy{Env: given})
	must(t, err)
	p := r.Policy
	if p.Timeout != policy.DefaultTimeout || p.Memory != policy.DefaultMemory || p.Disk != policy.DefaultDisk ||
		p.MaxOutput != 1000 || p.Cwd != policy.CwdScratch || p.ProjectRoot != "" || r.LimitWarnings != nil {
		t.Errorf("defaults: %+v", r)
	}
	want := map[string]string{"TZ": "Asia/Tokyo", "LANG": "C", "API_KEY": "k", "IJFW_COMPUTE_SANDBOXED": "1"}
	if !maps.Equal(p.Env, want) || len(given) != 3 || host.Env["TZ"] != "UTC" {
		t.Errorf("env %v from %v and %v", p.Env, host.Env, given)
	}

	r, err = host.Policy(policy.Policy{Timeout: time.Hour, MaxOutput: 1001})
	must(t, err)
	if r.Policy.Timeout != time.Minute || r.Policy.MaxOutput != 1000 || len(r.LimitWarnings) != 2 {
		t.Errorf("caps: %+v", r)
	}
}

func TestBadPoliciesNameTheValue(t *testing.T) {
	_, host := fixture(t)
	for want, p := range map[string]policy.Policy{
		"timeout -1s":       {Timeout: -time.Second},
		"fuel limit -2":     {Fuel: -2},
		"memory limit -3":   {Memory: -3},
		"disk limit -4":     {Disk: -4},
		"output limit -5":   {MaxOutput: -5},
		`"gone" does not`:   {ProjectRoot: "gone"},
		"is a file":         {ProjectRoot: "project/main.py"},
		`allowed path "no"`: {AllowedPaths: []string{"no"}},
		"read path is":      {ReadPaths: []string{""}},
		`"cache/sub" is`:    {AllowedPaths: []string{"cache2", "cache/sub"}},
		`"home"`:            {Cwd: "home"},
		"no project":        {Cwd: policy.CwdProject},
		`name "A=B"`:        {Env: map[string]string{"A=B": ""}},
		`name ""`:           {Env: map[string]string{"": ""}},
		`variable "A"`:      {Env: map[string]string{"A": "\x00"}},
		"hide pattern":      {Hide: []string{"\x00"}},
	} {
		if _, err := host.Policy(p); !errors.Is(err, engine.CodeBadRequest) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a bad request with %s", err, want)
		}
	}
}

func TestGrantsAreResolved(t *testing.T) {
	dir, host := fixture(t)
	outside := filepath.Join(dir, "outside")
	if err := os.Symlink(filepath.Join(outside, "deep"), "project/link"); err != nil {
		t.Skipf("no symbolic links: %v", err)
	}
	allowed := []string{"project/main.py", "project/link", "outside/deep"}
	r, err := host.Policy(policy.Policy{ProjectRoot: "project", AllowedPaths: allowed})
	must(t, err)
	want := []string{filepath.Join(dir, "project", "main.py"), filepath.Join(outside, "deep")}
	if !slices.Equal(r.Policy.AllowedPaths, want) || allowed[1] != "project/link" {
		t.Errorf("got %q from %q", r.Policy.AllowedPaths, allowed)
	}
	if !maps.Equal(r.Aliases, map[string]string{filepath.Join(dir, "project", "link"): want[1]}) {
		t.Errorf("aliases %v", r.Aliases)
	}
	if len(r.GrantWarnings) != 1 || !strings.Contains(r.GrantWarnings[0], want[1]) {
		t.Errorf("warnings %q", r.GrantWarnings)
	}

	if filepath.Separator == '/' {
		r, err = host.Policy(policy.Policy{ProjectRoot: "project/link/.."})
		if err != nil || r.Policy.ProjectRoot != outside || r.Aliases != nil {
			t.Errorf("the parent of a link: %+v, %v", r, err)
		}
	}
}
