package main

import (
	"strings"
	"testing"
)

func TestCount(t *testing.T) {
	const begun = "|found m.A.a\n|found m.A.b\n|found m.B.c\n|listed m.C.d\n|start m.A.a\nnoise|passed m.A.a\n|start m.A.b\n"
	for name, c := range map[string]struct {
		events string
		want   tally
	}{
		"skipped class":  {begun + "|failed m.A.b\n|skipped-group m.B\n|end m\n", tally{Passed: 1, Failed: 1, Skipped: 1, Listed: 1}},
		"broken class":   {begun + "|passed m.A.b\n|end m\n", tally{Passed: 2, Failed: 1, Listed: 1}},
		"crash":          {begun, tally{Failed: 3, Listed: 1, Broken: "m.A.b"}},
		"import error":   {"", tally{Failed: 7, Broken: "loading"}},
		"skipped module": {"|skipped-module no sockets\n", tally{Skipped: 7}},
	} {
		if got := count(strings.ReplaceAll(c.events, "|", "\x00"), 7); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestEverySkipHasAReason(t *testing.T) {
	for line := range strings.Lines(skipList) {
		if len(strings.Fields(line)) == 1 {
			t.Errorf("no reason for %s", line)
		}
	}
}
