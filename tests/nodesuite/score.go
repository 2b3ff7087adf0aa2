package main

import (
	_ "embed"
	"fmt"
	"regexp"
	"strings"
)

// modules says by their names which files of test/parallel belong to each.
var modules = []struct {
	name  string
	files *regexp.Regexp
}{
	{"buffer", regexp.MustCompile(`^test-buffer[-.]`)},
	{"events", regexp.MustCompile(`^test-event(s|emitter)?-`)},
	{"fs", regexp.MustCompile(`^test-(fs|file|filehandle)-`)},
	{"path", regexp.MustCompile(`^test-path[-.]`)},
	{"stream", regexp.MustCompile(`^test-stream[23s]?-`)},
	{"url", regexp.MustCompile(`^test-(whatwg-)?url-`)},
	{"util", regexp.MustCompile(`^test-util[-.]`)},
}

func moduleOf(test string) string {
	for _, module := range modules {
		if module.files.MatchString(test) {
			return module.name
		}
	}
	return ""
}

//go:embed failing.txt
var failingList string

// failing holds the reason for each test that is known to fail.
var failing = parseReasons(failingList)

func parseReasons(list string) map[string]string {
	reasons := map[string]string{}
	for line := range strings.Lines(list) {
		if name, reason, _ := strings.Cut(strings.TrimSpace(line), " "); name != "" && name[0] != '#' {
			reasons[name] = strings.TrimSpace(reason)
		}
	}
	return reasons
}

// A tally counts tests that node passes.
type tally struct{ counted, passed int }

func (t tally) rate() float64 { return 100 * float64(t.passed) / float64(max(1, t.counted)) }

func (t tally) row(name string) string {
	return fmt.Sprintf("%-7s %6d %6d %6.1f%%\n", name, t.counted, t.passed, t.rate())
}

// A scoreboard has a tally for each module.
type scoreboard map[string]tally

func (s scoreboard) add(test string, passed bool) {
	t := s[moduleOf(test)]
	t.counted++
	if passed {
		t.passed++
	}
	s[moduleOf(test)] = t
}

func (s scoreboard) total() (sum tally) {
	for _, t := range s {
		sum = tally{sum.counted + t.counted, sum.passed + t.passed}
	}
	return sum
}

func (s scoreboard) String() string {
	var table strings.Builder
	table.WriteString("module    node   wasm    rate\n")
	for _, module := range modules {
		if t, ran := s[module.name]; ran {
			table.WriteString(t.row(module.name))
		}
	}
	return table.String() + s.total().row("all")
}
