//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"
)

// startBatch returns a batch that has one script waiting, and has answered another.
func startBatch(t *testing.T) (*child, *bufio.Reader) {
	t.Helper()
	c := startCommand(t, false, "batch", "--no-log", "--lang", "js", "--jobs", "2")
	fmt.Fprintln(c.stdin, `{"id":"waits","script":"require('fs').writeFileSync('f', ''); setTimeout(() => {}, 1e6)"}`)
	fmt.Fprintln(c.stdin, `{"id":"quick","script":"1"}`)
	out := bufio.NewReader(c.stdout)
	if line, err := out.ReadString('\n'); !strings.HasPrefix(line, `{"id":"quick","line":2,"stdout":""`) {
		t.Fatalf("first answer %q, %v", line, err)
	}
	return c, out
}

func TestBatchAnswersWhatASignalCancels(t *testing.T) {
	c, out := startBatch(t)
	c.signal(t, os.Interrupt)
	if rest, _ := io.ReadAll(out); !strings.HasPrefix(string(rest), `{"id":"waits"`) || !strings.Contains(string(rest), `"reason":"canceled"`) {
		t.Errorf("then it printed %q", rest)
	}
	c.wantQuietEnd(t, statusInterrupted)
}

func TestBatchEndsQuietlyWhenStdoutCloses(t *testing.T) {
	c, _ := startBatch(t)
	c.stdout.Close()
	if runtime.GOOS != "linux" { // it takes a write to find out
		fmt.Fprintln(c.stdin, `{"script":"1"}`)
	}
	c.wantQuietEnd(t, statusInterrupted)
}
