package main

import (
	_ "embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// tally counts tests by outcome.
type tally struct {
	Passed, Failed int
	Skipped        int    // by the suite itself
	Listed         int    // by skipped.txt
	Broken         string // where the module stopped, if it did not finish
}

func (t *tally) add(other tally) {
	t.Passed += other.Passed
	t.Failed += other.Failed
	t.Skipped += other.Skipped
	t.Listed += other.Listed
}

func (t tally) String() string {
	text := fmt.Sprintf("%5d passed %4d failed %4d skipped %4d on the skip list", t.Passed, t.Failed, t.Skipped, t.Listed)
	if t.Broken != "" {
		text += "; stopped in " + t.Broken
	}
	return text
}

var event = regexp.MustCompile("\x00([a-z-]+) (.*)\n")

// count reads the events of driver.py. A test that was found but has no outcome
// has failed. written stands in for the count of a module that was not loaded.
func count(events string, written int) tally {
	t := tally{Broken: "loading"}
	var found []string
	started := map[string]bool{}
	for _, match := range event.FindAllStringSubmatch(events, -1) {
		switch kind, detail := match[1], match[2]; kind {
		case "skipped-module":
			return tally{Skipped: written}
		case "found":
			found = append(found, detail)
		case "listed":
			t.Listed++
		case "start":
			t.Broken, started[detail] = detail, true
		case "passed":
			t.Passed++
		case "skipped":
			t.Skipped++
		case "skipped-group":
			for _, id := range found {
				if strings.HasPrefix(id, detail+".") && !started[id] {
					started[id] = true
					t.Skipped++
				}
			}
		case "end":
			t.Broken, t.Failed = "", max(0, len(found)-t.Passed-t.Skipped)
			return t
		}
	}
	if len(found) > 0 {
		written = len(found)
	}
	return tally{Failed: max(1, written), Listed: t.Listed, Broken: t.Broken}
}

// countInSource counts the test methods written in a module or a package.
func countInSource(module string) (n int) {
	for _, root := range []string{module, module + ".py"} {
		_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
			if strings.HasSuffix(path, ".py") {
				source, _ := os.ReadFile(path) //nolint:gosec // One of the two roots is always missing.
				n += strings.Count(string(source), " def test")
			}
			return nil
		})
	}
	return n
}

//go:embed skipped.txt
var skipList string

// skipPatterns returns the first word of each entry in the skip list.
func skipPatterns() (patterns []string) {
	for line := range strings.Lines(skipList) {
		if words := strings.Fields(line); len(words) > 0 && words[0] != "#" {
			patterns = append(patterns, words[0])
		}
	}
	return patterns
}

func isListed(module string) bool { return slices.Contains(skipPatterns(), module) }
