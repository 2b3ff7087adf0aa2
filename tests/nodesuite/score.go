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

//go:embed aside.txt
var asideList string

// setAside holds the reason for each test that is set aside.
var setAside = parseAside(asideList)

func parseAside(list string) map[string]string {
	reasons := map[string]string{}
	for line := range strings.Lines(list) {
		if name, reason, _ := strings.Cut(strings.TrimSpace(line), " "); name != "" && name[0] != '#' {
			reasons[name] = strings.TrimSpace(reason)
		}
	}
	return reasons
}

// A tally counts tests that node passes. One that is set aside and passes all
// the same is not counted as set aside.
type tally struct{ counted, passed, aside int }

func percent(part, whole int) float64 { return 100 * float64(part) / float64(max(1, whole)) }

func (t tally) rateOfApplicable() float64 { return percent(t.passed, t.counted-t.aside) }

func (t tally) row(name string) string {
	return fmt.Sprintf("%-7s %6d %6d %6d %7.1f%% %10.1f%%\n", name, t.counted, t.passed, t.aside, percent(t.passed, t.counted), t.rateOfApplicable())
}

// A scoreboard has a tally for each module.
type scoreboard map[string]tally

func (s scoreboard) add(test string, passed, aside bool) {
	t := s[moduleOf(test)]
	t.counted++
	if passed {
		t.passed++
	} else if aside {
		t.aside++
	}
	s[moduleOf(test)] = t
}

func (s scoreboard) total() (sum tally) {
	for _, t := range s {
		sum = tally{sum.counted + t.counted, sum.passed + t.passed, sum.aside + t.aside}
	}
	return sum
}

func (s scoreboard) String() string {
	var table strings.Builder
	table.WriteString("module    node   wasm  aside   of all  of the rest\n")
	for _, module := range modules {
		if t, ran := s[module.name]; ran {
			table.WriteString(t.row(module.name))
		}
	}
	return table.String() + s.total().row("all")
}
