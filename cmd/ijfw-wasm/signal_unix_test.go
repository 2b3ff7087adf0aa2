//go:build unix

package main

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ijfw/ijfw-wasm/tests/testcache"
)

const flood = "open('file', 'w').close()\nwhile True: print('y' * 99)"

// child is ijfw-wasm, with pipes that the test holds.
type child struct {
	*exec.Cmd
	stdin, stdout *os.File
	stderr        strings.Builder
	temp          string
}

func start(t *testing.T, mergeStderr bool, args ...string) *child {
	t.Helper()
	return startCommand(t, mergeStderr, append([]string{"run", "--no-log", "--lang", "python"}, args...)...)
}

func startCommand(t *testing.T, mergeStderr bool, args ...string) *child {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute) // only against a hang
	t.Cleanup(cancel)
	c := &child{temp: t.TempDir()}
	c.Cmd = exec.CommandContext(ctx, "ijfw-wasm", args...)
	c.Env = append(c.Environ(), "IJFW_WASM_CACHE="+testcache.Dir(), "TMPDIR="+c.temp)
	pipe := func() (r, w *os.File) {
		r, w, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { r.Close(); w.Close() })
		return r, w
	}
	var in, out *os.File
	in, c.stdin = pipe()
	c.stdout, out = pipe()
	c.Stdin, c.Stdout, c.Stderr = in, out, &c.stderr
	if mergeStderr {
		c.Stderr = out
	}
	if err := c.Start(); err != nil {
		t.Fatal(err)
	}
	in.Close()
	out.Close()
	return c
}

func (c *child) awaitLine(t *testing.T) {
	t.Helper()
	if _, err := bufio.NewReader(c.stdout).ReadString('\n'); err != nil {
		t.Fatalf("no output: %v, %v, %s", err, c.Wait(), &c.stderr)
	}
}

func (c *child) signal(t *testing.T, signal os.Signal) {
	t.Helper()
	if err := c.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
}

// wantQuietEnd also checks that the run's folders are gone.
func (c *child) wantQuietEnd(t *testing.T, status int) {
	t.Helper()
	if err := c.Wait(); c.ProcessState.ExitCode() != status || c.stderr.Len() > 0 {
		t.Errorf("ended with %v, want status %d; stderr %q", err, status, &c.stderr)
	}
	if left, _ := os.ReadDir(c.temp); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestSignalStopsTheScriptAndKeepsItsFiles(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		out := t.TempDir()
		c := start(t, false, "--out", out, "-c", "open('file', 'w').close()\nprint('ready')\ninput()")
		c.awaitLine(t)
		c.signal(t, signal)
		c.wantQuietEnd(t, statusInterrupted)
		if _, err := os.Stat(out + "/file"); err != nil {
			t.Error(err)
		}
	}
}

func TestSignalWhileReadingTheScript(t *testing.T) {
	c := start(t, false, "-")
	// More than a pipe holds, so that the write returns only once it is reading.
	if _, err := c.stdin.WriteString(strings.Repeat("#", 1<<20)); err != nil {
		t.Fatal(err)
	}
	c.signal(t, os.Interrupt)
	c.wantQuietEnd(t, statusInterrupted)
}

func TestARunInterruptedBeforeItStartsMeasuredNothing(t *testing.T) {
	c := start(t, false, "--json", "-")
	if _, err := c.stdin.WriteString(strings.Repeat("#", 1<<20)); err != nil {
		t.Fatal(err)
	}
	c.signal(t, os.Interrupt)
	line, _ := bufio.NewReader(c.stdout).ReadString('\n')
	if !strings.Contains(line, `"reason":"canceled","engine":null,"fuelUsed":null,"peakMemoryBytes":null`) {
		t.Errorf("got %s", line)
	}
	c.wantQuietEnd(t, statusInterrupted)
}

func TestClosedPipeEndsTheRunQuietly(t *testing.T) {
	c := start(t, false, "-c", flood)
	c.awaitLine(t)
	c.stdout.Close()
	c.wantQuietEnd(t, statusInterrupted)
}

func TestUnreadPipeDoesNotOutlastTheTimeout(t *testing.T) {
	start(t, true, "--timeout", "1s", "-c", flood).wantQuietEnd(t, statusTimeout)
}
