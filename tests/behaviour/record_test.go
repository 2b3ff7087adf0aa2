package behaviour

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	ijfw "github.com/ijfw/ijfw-wasm"
)

// outcome is all that a deterministic run must repeat on every platform.
type outcome struct {
	Stdout, Stderr []byte // not strings, whose invalid UTF-8 JSON would replace
	Warnings       []string
	Reason         ijfw.Reason
	ExitCode       int
	Fuel           int64
}

// differences describes each part of got that is not as in want.
func (got outcome) differences(want outcome) (found []string) {
	for _, part := range []struct{ name, got, want string }{
		{"stdout", string(got.Stdout), string(want.Stdout)},
		{"stderr", string(got.Stderr), string(want.Stderr)},
		{"warnings", strings.Join(got.Warnings, "\n"), strings.Join(want.Warnings, "\n")},
		{"ending", fmt.Sprint(got.Reason, " ", got.ExitCode), fmt.Sprint(want.Reason, " ", want.ExitCode)},
		{"fuel", fmt.Sprint(got.Fuel), fmt.Sprint(want.Fuel)},
	} {
		if part.got == part.want {
			continue
		}
		gotLines, wantLines := strings.SplitAfter(part.got, "\n"), strings.SplitAfter(part.want, "\n")
		line := 0
		for gotLines[line] == wantLines[line] {
			line++
		}
		found = append(found, fmt.Sprintf("%s, line %d: %.500q, recorded as %.500q", part.name, line+1, gotLines[line], wantLines[line]))
	}
	return found
}

func deterministicOutcome(t *testing.T, req ijfw.Request) outcome {
	t.Helper()
	req.Policy.Deterministic = true
	res := run(t, req)
	return outcome{[]byte(res.Stdout), []byte(res.Stderr), res.Warnings, res.Reason, res.ExitCode, res.FuelUsed}
}

func TestOutcomesDifferInEachPart(t *testing.T) {
	const script = "console.log('a'); console.error('b'); process.exitCode = 1"
	want := deterministicOutcome(t, js(script))
	if found := deterministicOutcome(t, js(script)).differences(want); len(found) != 0 {
		t.Errorf("the same script: %q", found)
	}
	for part, other := range map[string]string{
		"stdout, line 2": script + "; console.log('c')",
		"stderr, line 1": strings.Replace(script, "'b'", "'c'", 1),
		"ending":         script + " + 1",
		"fuel":           script + "; for (let i = 0; i < 9; i++);",
	} {
		found := deterministicOutcome(t, js(other)).differences(want)
		if !slices.ContainsFunc(found, func(s string) bool { return strings.HasPrefix(s, part) }) {
			t.Errorf("%s: want a difference in %s, got %q", other, part, found)
		}
	}
}

// TestCasesMatchAcrossPlatforms runs every case deterministically. It writes the
// outcomes to $IJFW_TEST_RECORD, and compares them with those in $IJFW_TEST_COMPARE.
func TestCasesMatchAcrossPlatforms(t *testing.T) {
	record, compare := os.Getenv("IJFW_TEST_RECORD"), os.Getenv("IJFW_TEST_COMPARE")
	if record == "" && compare == "" {
		t.Skip("needs a file in IJFW_TEST_RECORD or IJFW_TEST_COMPARE; .ci/run and scripts/emulate.sh set them")
	}
	names := caseNames(t, "testdata/scripts/*", "testdata/modules/*", "testdata/platforms/*")
	var recorded map[string]outcome
	if compare != "" {
		must(t, json.Unmarshal([]byte(read(t, compare)), &recorded))
		if len(recorded) != len(names) {
			t.Errorf("%s has %d cases, and this checkout %d", compare, len(recorded), len(names))
		}
	}

	var mu sync.Mutex
	outcomes := map[string]outcome{}
	if record != "" {
		t.Cleanup(func() { // which waits for the parallel subtests
			data, err := json.MarshalIndent(outcomes, "", "\t")
			must(t, err)
			must(t, os.WriteFile(record, data, 0o644))
		})
	}
	project := caseProject(t)
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			got := deterministicOutcome(t, caseRequest(t, name, project))
			if got.Reason != ijfw.ReasonExited {
				t.Errorf("the run ended with %s: %.2000s", got.Reason, got.Stderr)
			}
			if compare != "" {
				for _, difference := range got.differences(recorded[name]) {
					t.Error(difference)
				}
			}
			mu.Lock()
			defer mu.Unlock()
			outcomes[name] = got
		})
	}
}
