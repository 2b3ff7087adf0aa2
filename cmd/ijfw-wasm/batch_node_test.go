package main

import (
	"context"
	"os/exec"
	"testing"
	"time"

	"github.com/ijfw/ijfw-wasm/tests/testcache"
)

func TestNodeModule(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("needs node on PATH")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute) // only against a hang
	defer cancel()
	node := exec.CommandContext(ctx, "node", "run-compute.test.js")
	node.Dir, node.WaitDelay = "../../examples/node", time.Second
	temp := t.TempDir()
	node.Env = append(node.Environ(), "IJFW_WASM_BIN=", "IJFW_WASM_CACHE="+testcache.Dir(), "IJFW_COMPUTE_LOG_ROOT="+t.TempDir(), "TMPDIR="+temp, "TEMP="+temp)
	if out, err := node.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
