package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

func TestReplies(t *testing.T) {
	t.Parallel()
	c := connect(t, Config{Policy: policy.Policy{ProjectRoot: folder(t, "a.txt")}, MaxText: 1000})

	a := c.call("run_python", args{"code": "import sys; print(open('/project/a.txt').read(), repr(sys.stdin.read()))", "session": nil})
	equal(t, a.text, "a.txt ''")
	equal(t, a.Stdout, "a.txt ''\n")
	equal(t, c.js("", "0").text, "[no output: print what you want to see]")
	equal(t, c.js("", "console.log('out'); console.error('err'); process.exit(3)").text, "out\n[stderr]\nerr\n[exit code 3]")
	equal(t, c.js("", "process.stdout.write(Buffer.from([97, 255]))").Stdout, "a\uFFFD")

	a = c.call("run_python", args{"code": "import numpy"})
	contains(t, a.text, "[warning: ", "numpy")
	equal(t, len(a.Warnings), 2) // the hint, and whose its flag is

	a = c.js("", "console.log('first'); console.log('é'.repeat(1.5e6)); console.log('last'); console.error('short')")
	if !strings.HasPrefix(a.Stdout, "first\né") || !strings.HasSuffix(a.Stdout, "é\nlast\n") || len(a.Stdout) > 1050 {
		t.Errorf("stdout is %q", a.Stdout)
	}
	equal(t, a.Stderr, "short\n")
	equal(t, strings.Count(a.Stdout, "é")*2+a.OmittedBytes, 3e6)
	contains(t, a.text, fmt.Sprintf("[... %d bytes omitted ...]", a.OmittedBytes), a.LogPath, "!\uFFFD")
	log, _ := os.ReadFile(a.LogPath)
	equal(t, strings.Count(string(log), "é"), 1.5e6)
}

func TestNoArgumentWidensThePolicy(t *testing.T) {
	t.Parallel()
	c := connect(t, Config{Policy: policy.Policy{Timeout: 300 * time.Millisecond}, Warnings: []string{"from the flags"}})
	for want, arguments := range map[string]any{
		`unknown argument "allowNet"`:        args{"code": "0", "allowNet": true},
		`unknown argument "engine"`:          args{"code": "0", "engine": "native"},
		`unknown argument "projectRoot"`:     args{"code": "0", "projectRoot": "."},
		`unknown argument "Code"`:            args{"Code": "0"},
		`"code" is missing`:                  nil,
		`"code" is empty`:                    args{"code": ""},
		`"code" must be a JSON string`:       args{"code": 1},
		`"timeoutMs" must be a JSON integer`: args{"code": "0", "timeoutMs": "5"},
		`timeoutMs is 0`:                     args{"code": "0", "timeoutMs": 0},
		`timeoutMs is -1`:                    args{"code": "0", "timeoutMs": -1},
		`name is longer than 64`:             args{"code": "0", "session": strings.Repeat("s", 65)},
		`not a JSON object`:                  []int{1},
	} {
		a := c.call("run_javascript", arguments)
		equal(t, a.Code, ijfw.ErrBadRequest)
		contains(t, a.text, want, "[warning: from the flags]")
	}
	for _, session := range []string{"", "s"} {
		a := c.call("run_javascript", args{"code": "for (;;);", "session": session, "timeoutMs": 1e30})
		contains(t, a.text, "stopped at the time limit of 0.3 s", "lowered to the server's limit of 300")
		a = c.call("run_javascript", args{"code": "for (;;);", "session": session, "timeoutMs": 10})
		contains(t, a.text, "stopped at the time limit of 0.01 s", "!lowered")
	}
}

func TestALowerTimeoutIsEnforced(t *testing.T) {
	t.Parallel()
	c := connect(t, Config{})
	for _, session := range []string{"", "s"} {
		a := c.call("run_javascript", args{"code": "setTimeout(() => {}, 10000)", "session": session, "timeoutMs": 10})
		equal(t, a.Reason, ijfw.ReasonTimeout)
	}
}

func TestCallsRunTogetherAndCanBeCancelled(t *testing.T) {
	t.Parallel()
	dir := folder(t)
	c := connect(t, Config{
		Policy: policy.Policy{ProjectRoot: dir, AllowedPaths: []string{dir}, Timeout: 5 * time.Minute},
		NewRunner: func(options ...ijfw.Option) (*ijfw.Runner, error) {
			return newRunner(append(options, ijfw.WithMaxConcurrent(3))...)
		},
	})
	c.js("s", "globalThis.n = 1")
	for _, session := range []string{"", "s"} {
		ctx, cancel := context.WithCancel(t.Context())
		go c.CallTool(ctx, &mcp.CallToolParams{Name: "run_javascript", Arguments: args{"session": session, //nolint:errcheck // it is cancelled
			"code": "globalThis.n = 2; require('fs').writeFileSync('/project/started" + session + "', ''); for (;;);"}})
		awaitFile(t, filepath.Join(dir, "started"+session))
		cancel()
	}
	equal(t, c.js("s", "n").Value, "1")

	// Each waits for the other two, so all three places must be free.
	var calls sync.WaitGroup
	for i := range 3 {
		calls.Go(func() {
			a := c.call("run_javascript", args{"timeoutMs": 30000, "code": fmt.Sprintf(`const fs = require('fs'); fs.writeFileSync('/project/%d', '');
				const poll = setInterval(() => fs.readdirSync('/project').length === 5 && clearInterval(poll), 2); console.log(%[1]d)`, i)})
			equal(t, a.text, fmt.Sprint(i))
		})
	}
	calls.Wait()
}

func TestTheHandshakeDoesNotWaitForPreparation(t *testing.T) {
	t.Parallel()
	preparing, release := make(chan struct{}, 2), make(chan struct{})
	c := connect(t, Config{NewRunner: func(options ...ijfw.Option) (*ijfw.Runner, error) {
		return ijfw.New(append(options, ijfw.WithCacheDir(""), ijfw.WithPrepareNotice(func(ijfw.Language) {
			preparing <- struct{}{}
			<-release
		}))...)
	}})
	t.Cleanup(func() { close(release) })
	<-preparing
	equal(t, len(c.tools()), 2)
}

func TestGojaOffersOnlyWhatItHas(t *testing.T) {
	t.Parallel()
	c := connect(t, Config{Engine: ijfw.EngineGoja, Policy: policy.Policy{ProjectRoot: folder(t)}})
	tools := c.tools()
	equal(t, len(tools), 1)
	offered, _ := json.Marshal(tools["run_javascript"].InputSchema)
	contains(t, string(offered), "timeoutMs", `"additionalProperties":false`, "!session")
	equal(t, c.js("", "console.log(typeof require)").text, "undefined")
	a := c.js("s", "0")
	equal(t, a.Code, ijfw.ErrUnsupported)
	contains(t, a.text, `leave out "session"`)
}

func TestDescriptionsFollowThePolicy(t *testing.T) {
	t.Parallel()
	project, outside := folder(t, "out/a", "lib/a"), folder(t)
	for name, test := range map[string]struct {
		Config
		wants []string
	}{
		"default": {Config{}, []string{"Python 3.13", "no project", "starts in /scratch", "network are out of reach",
			"30 s, 512MiB of memory, 1GiB of disk", "no numpy", "16KiB", "`session`", "15 min", "!Writable", "!fuel", "!hidden"}},
		"grants": {Config{MaxText: 2048, Policy: policy.Policy{ProjectRoot: project, Cwd: policy.CwdProject, Hide: []string{"secret"},
			AllowedPaths: []string{filepath.Join(project, "out")}, ReadPaths: []string{outside}, PythonPaths: []string{filepath.Join(project, "lib"), outside},
			Timeout: time.Hour, Memory: 64 * policy.MiB, Fuel: 77}}, []string{"at /project, read-only. Code starts there", "kept: /project/out.",
			"readable: " + outside, "/project/lib, /lib/packages/2", "hidden", "!secret", "5 min, 64MiB", "77 units", "2KiB"}},
		"native": {Config{Engine: ijfw.EngineNative, Policy: policy.Policy{ProjectRoot: project}},
			[]string{"the host's Python", "at " + project, "network are out of reach", "$HOME", "!/scratch", "!session", "!numpy"}},
		"degraded": {Config{Engine: ijfw.EngineNative, Policy: policy.Policy{AllowDegraded: true}}, []string{"may not enforce", "!out of reach"}},
		"auto":     {Config{Engine: ijfw.EngineAuto}, []string{"host's interpreter instead", "`session`", "!no numpy"}},
		"auto with a rule of wasm's": {Config{Engine: ijfw.EngineAuto, Policy: policy.Policy{Deterministic: true}},
			[]string{"!host's interpreter", "no numpy", "seed are fixed"}},
		"auto with hidden files": {Config{Engine: ijfw.EngineAuto, Policy: policy.Policy{ProjectRoot: project, Hide: []string{".env"}}},
			[]string{"host's interpreter instead", "hidden"}},
		"programs": {Config{Policy: policy.Policy{AllowRun: []string{"git", "rg"}}},
			[]string{"subprocess can start these programs", ": git, rg.", "no shell", "no pip or compiled"}},
		"auto with the network": {Config{Engine: ijfw.EngineAuto, Policy: policy.Policy{AllowNet: true}},
			[]string{"the host's Python", "network is available", "!session"}},
		"goja": {Config{Engine: ijfw.EngineGoja, Policy: policy.Policy{ProjectRoot: project}}, []string{"no files", "!project", "!.png", "!session"}},
	} {
		t.Run(name, func(t *testing.T) {
			test.NewRunner = newRunner
			s, err := newServer(test.Config)
			if err != nil {
				t.Fatal(err)
			}
			defer s.runner.Close()
			text := s.describe(s.languages()[0])
			contains(t, text, test.wants...)
			if len(text) > 1500 {
				t.Errorf("the description has %d bytes", len(text))
			}
		})
	}
}

func TestExcerptsKeepWholeCharactersAndCountTheRest(t *testing.T) {
	t.Parallel()
	for _, unit := range []string{"a", "é", "€", "😀", "a line of 😀\n"} {
		for _, repeats := range []int{1, 16, 17, 64, 65, 130, 1000} {
			for room := range 65 {
				whole := "<" + strings.Repeat(unit, repeats) + ">"
				e := newEnds(64)
				for rest := whole; rest != ""; rest = rest[min(len(rest), room+1):] {
					_, _ = e.Write([]byte(rest[:min(len(rest), room+1)]))
				}
				text, omitted := e.excerpt(room)
				head, tail, cut := strings.Cut(text, fmt.Sprintf("[... %d bytes omitted ...]\n", omitted))
				kept := len(whole) - omitted
				want := whole[:kept-len(tail)]
				if cut {
					want = asLines(want)
				}
				if head != want || !strings.HasSuffix(whole, tail) || !utf8.ValidString(text) ||
					cut != (len(whole) > room) || kept > room || cut && kept < room*3/4-8 {
					t.Fatalf("%d of %q in %d bytes: %q", repeats, unit, room, text)
				}
			}
		}
	}
	equal(t, fmt.Sprint(share(100, 500, 10, 500), share(100, 500, 0, 0), share(100, 1, 2, 3)), "[45 10 45] [100 0 0] [1 2 3]")
}
