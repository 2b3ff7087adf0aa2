package mcpserver

import (
	"fmt"
	"strings"
	"testing"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

func TestIdleSessionsNeverLockAModelOutOfTheBudget(t *testing.T) {
	t.Parallel()
	c := connect(t, Config{NewRunner: func(options ...ijfw.Option) (*ijfw.Runner, error) {
		return newRunner(append(options, ijfw.WithMemoryBudget(100*policy.MiB))...)
	}})
	kept := 0
	for a := c.js("0", "globalThis.n = 1"); !strings.Contains(a.text, `session "0", unused for longest, was closed`); kept++ {
		if !a.OK || kept == DefaultMaxSessions-1 {
			t.Fatalf("after %d sessions: %s", kept, a.text)
		}
		a = c.js(fmt.Sprint(kept+1), "globalThis.n = 1")
	}
	equal(t, kept >= 2, true)
	equal(t, c.js(fmt.Sprint(kept), "n").Value, "1")
	equal(t, c.js("", "0").OK, true)
	contains(t, c.js("0", "n").text, "held all of the server's budget", "was not run")
}
