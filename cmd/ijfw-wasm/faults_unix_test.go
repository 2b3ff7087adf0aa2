//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ijfw/ijfw-wasm/tests/testcache"
)

// machine is the environment of real processes, with folders of its own.
type machine struct {
	t   *testing.T
	env map[string]string
}

func newMachine(t *testing.T) *machine {
	return &machine{t, map[string]string{"HOME": t.TempDir(), "TMPDIR": t.TempDir(), "IJFW_WASM_CACHE": testcache.Dir()}}
}

func (m *machine) check(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m *machine) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(m.t.Context(), "ijfw-wasm", args...)
	cmd.Dir, cmd.Env = m.t.TempDir(), []string{}
	for name, value := range m.env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

type outcome struct {
	Stdout, Stderr, LogPath string
	ExitCode                int
	Warnings                []string
}

func (m *machine) run(script string, flags ...string) (res outcome) {
	m.t.Helper()
	out, _ := m.command(slices.Concat([]string{"run", "--json", "--lang", "js"}, flags, []string{"-c", script})...).Output()
	if err := json.Unmarshal(out, &res); err != nil || strings.HasPrefix(string(out), `{"error"`) {
		m.t.Errorf("the run gave %q: %v", out, err)
	}
	return res
}

// want checks for a right run, with one warning that has all the given words, or none.
func (m *machine) want(res outcome, stdout string, words ...string) {
	m.t.Helper()
	right := res.Stdout == stdout && res.ExitCode == 0 && len(res.Warnings) == min(1, len(words))
	if !right || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(res.Warnings[0], word) }) {
		m.t.Errorf("got %+.300v, want %.40q and a warning with %q", res, stdout, words)
	}
}

func (m *machine) wantAnswer(words ...string) {
	m.t.Helper()
	m.want(m.run("console.log(6 * 7)"), "42\n", words...)
}

func (m *machine) glob(variable, pattern string) []string {
	found, err := filepath.Glob(filepath.Join(m.env[variable], pattern))
	m.check(err)
	return found
}

// TestTheCacheSurvivesItsFaults takes one cache through them all, since each
// preparation costs a second.
func TestTheCacheSurvivesItsFaults(t *testing.T) {
	m := newMachine(t)
	cache := t.TempDir()
	m.env["IJFW_WASM_CACHE"] = cache

	t.Log("a kill during preparation")
	killed := m.command("warm", "js")
	m.check(killed.Start())
	for deadline := time.Now().Add(time.Minute); m.glob("IJFW_WASM_CACHE", "*/*.partial") == nil; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("no preparation began")
		}
	}
	m.check(killed.Process.Kill())
	_ = killed.Wait()

	t.Log("eight processes at once")
	var processes sync.WaitGroup
	for range 8 {
		processes.Go(func() { m.wantAnswer() })
	}
	processes.Wait()
	if sums, partial := m.glob("IJFW_WASM_CACHE", "*/*/sums"), m.glob("IJFW_WASM_CACHE", "*/*.partial"); len(sums) != 2 || partial != nil {
		t.Errorf("the cache holds %q and %q", sums, partial)
	}

	t.Log("every file truncated")
	m.check(filepath.WalkDir(cache, func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		info, err := d.Info()
		if err != nil {
			return err
		}
		return os.Truncate(name, info.Size()/2)
	}))
	m.wantAnswer()

	t.Log("a file in an entry's place")
	image := filepath.Dir(m.glob("IJFW_WASM_CACHE", "*/*/memory")[0])
	m.check(os.RemoveAll(image))
	m.check(os.WriteFile(image, nil, 0o600))
	m.wantAnswer()

	t.Run("another user's", func(t *testing.T) {
		m := &machine{t, m.env}
		if err := os.Chown(filepath.Dir(image), os.Geteuid()+1, -1); err != nil {
			t.Skip("needs the right to give a folder away")
		}
		m.wantAnswer("another user", "IJFW_WASM_CACHE")
	})
}

func TestNoHomeFolder(t *testing.T) {
	m := newMachine(t)
	delete(m.env, "HOME")
	delete(m.env, "IJFW_WASM_CACHE")
	res := m.run("console.log(6 * 7)")
	m.want(res, "42\n")
	if log, err := os.ReadFile(res.LogPath); string(log) != "42\n" {
		t.Errorf("the log holds %q: %v", log, err)
	}
	if out, err := m.command("warm").CombinedOutput(); err == nil || !strings.Contains(string(out), "set IJFW_WASM_CACHE") {
		t.Errorf("warm: %v: %s", err, out)
	}
}

// occupy starts a host whose script writes a file and waits.
func (m *machine) occupy(name string) (kill func()) {
	cmd := m.command("run", "--lang", "js", "--timeout", "5m", "-c",
		`require("fs").writeFileSync("`+name+`", ""); console.log("ready"); setInterval(() => {}, 1000)`)
	stdout, err := cmd.StdoutPipe()
	m.check(err)
	m.check(cmd.Start())
	kill = sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	m.t.Cleanup(kill)
	_, err = bufio.NewReader(stdout).ReadString('\n')
	m.check(err)
	return kill
}

func TestAKilledHostsFoldersAreSwept(t *testing.T) {
	m := newMachine(t)
	wantLeft := func(want string) {
		t.Helper()
		var names []string
		for _, path := range m.glob("TMPDIR", "*/*/scratch/*") {
			names = append(names, filepath.Base(path))
		}
		if slices.Sort(names); strings.Join(names, " ") != want {
			t.Errorf("the run folders hold %q, want %q", names, want)
		}
	}
	killLive := m.occupy("live")
	m.occupy("dead")()
	wantLeft("dead live")
	m.wantAnswer()
	wantLeft("live")

	killLive()
	if out, err := m.command("clean", "--keep-cache").Output(); err != nil || !strings.Contains(string(out), "killed runs: deleted 1") {
		t.Errorf("clean: %v: %s", err, out)
	}
	if left := m.glob("TMPDIR", "*"); left != nil {
		t.Errorf("left %q", left)
	}
}

func TestLogsArePrunedOnlyWhenAsked(t *testing.T) {
	m := newMachine(t)
	batch := func(flags ...string) (logs int) {
		cmd := m.command(append([]string{"batch", "--lang", "js"}, flags...)...)
		cmd.Stdin = strings.NewReader(strings.Repeat(`{"script":"console.log(1)"}`+"\n", 100))
		m.check(cmd.Run())
		return len(m.glob("HOME", ".ijfw/run/*/compute/*.log"))
	}
	if all, kept := batch("--log-keep", "1d"), batch("--log-max", "100KiB"); all != 100 || kept < 10 || kept > 25 {
		t.Errorf("%d logs were kept within a day, and %d within 100KiB", all, kept)
	}
	for _, flag := range []string{"--log-keep=0", "--log-keep=soon", "--log-max=-1"} {
		if out, err := m.command("batch", flag).CombinedOutput(); err == nil || !strings.Contains(string(out), flag[:9]) {
			t.Errorf("%s gave %v, %s", flag, err, out)
		}
	}
}
