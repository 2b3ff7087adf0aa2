package main

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ijfw/ijfw-wasm/engine/wasm"
	"github.com/ijfw/ijfw-wasm/tests/testcache"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"ijfw-wasm": main})
}

func TestTranscripts(t *testing.T) {
	cache := testcache.Dir()
	// Once, and not in every transcript at the same time.
	warm := exec.Command("ijfw-wasm", "warm")
	warm.Env = append(warm.Environ(), "IJFW_WASM_CACHE="+cache)
	if out, err := warm.CombinedOutput(); err != nil {
		t.Errorf("warm: %v\n%s", err, out)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("IJFW_WASM_CACHE", cache)
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("USERPROFILE", env.Getenv("HOME"))
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "wazy" {
				return false, errors.New("unknown condition " + name)
			}
			return onWazy(), nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": cmdStatus},
	})
}

func onWazy() bool {
	name, _ := wasm.Runtime()
	return name == "wazy"
}

// cmdStatus is "status N PROGRAM ARG...": exec, with an exact exit status.
func cmdStatus(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status N PROGRAM ARG...")
	}
	got, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}
