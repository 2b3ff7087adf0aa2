package behaviour

import (
	"regexp"
	"strings"
	"testing"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

// unrepeatable matches the stacks, places and times in a test report.
var unrepeatable = []*regexp.Regexp{
	regexp.MustCompile(`(?m)^ *stack: \|-\n(?: +[^ .].*\n)*`),
	regexp.MustCompile(`(?m)^ +at .*[^{\n]\n`),
	regexp.MustCompile(`(?m)\n +at .*\S( \{)$`),
	regexp.MustCompile(`(?m)^(?:test at| *location:) .*\n`),
	regexp.MustCompile(` \([\d.e-]+ms\)|duration_ms:? [\d.e-]+| at \S+:\d+:\d+| (?:time|hostname)="[^"]*"`),
}

// Each recorded report is Node's for that file and reporter, without what is unrepeatable.
func TestNodeTestRunnerReportsAsNodeDoes(t *testing.T) {
	for recorded, wantExit := range map[string]int{
		"passing.mjs.tap": 0, "passing.mjs.spec": 0, "passing.mjs.dot": 0, "passing.mjs.junit": 0, "failing.cjs.tap": 1, "failing.cjs.spec": 1,
	} {
		t.Run(recorded, func(t *testing.T) {
			t.Parallel()
			dot := strings.LastIndex(recorded, ".")
			req := caseRequest(t, "testdata/nodetest/"+recorded[:dot], "")
			req.Policy.Deterministic = true // so that load cannot change the order of timers
			if reporter := recorded[dot+1:]; reporter != "tap" {
				req.Policy.Env["NODE_OPTIONS"] = "--test-reporter=" + reporter
			}
			res := run(t, req)
			got := res.Stdout
			for _, pattern := range unrepeatable {
				got = pattern.ReplaceAllString(got, "$1")
			}
			if want := read(t, "testdata/nodetest", recorded); got != want || res.ExitCode != wantExit {
				t.Errorf("exit %d, stderr %q, report:\n%s\nwant exit %d and:\n%s", res.ExitCode, res.Stderr, got, wantExit, want)
			}
		})
	}
}

func TestNodeTestRunnerRunsOnlyWhenAsked(t *testing.T) {
	req := js(`const {test, describe} = require('node:test'), ran = (t) => console.error(t.name);
		test('a', ran);
		test.only('b', (t) => t.test('c', ran));
		describe.only('d', () => { test('e', ran); test('f', {only: true}, ran) });`)
	for options, want := range map[string]string{"": "a\nc\ne\nf\n", "--test-only": "c\nf\n"} {
		req.Policy.Env = map[string]string{"NODE_OPTIONS": options}
		if res := run(t, req); !res.OK() || res.Stderr != want {
			t.Errorf("with %q, want %q, got %s", options, want, describe(res))
		}
	}
}

func TestNodeTestRunnerSaysWhereATestFailed(t *testing.T) {
	res := run(t, inNodeProject("", "sum.test.js", "const test = require('node:test');\n\ntest('sum', () => {\n  throw new Error('no');\n});"))
	for _, want := range []string{"location: '/script/sum.test.js:3:", "/script/sum.test.js:4:", "# fail 1\n"} {
		if res.ExitCode != 1 || !strings.Contains(res.Stdout, want) {
			t.Errorf("want %q, got %s", want, describe(res))
		}
	}
	wantFailure(t, js("require('node:test')('a', () => {}); throw new Error('at the top')"), "at the top")
}

func TestNodeTestRunnerReportsOnEachCallOfASession(t *testing.T) {
	s := sit(t, runner, ijfw.JavaScript, policy.Policy{})
	for range 2 {
		if res := s.try(same(`require('node:test')('a', () => {})`)); !res.OK() || !strings.Contains(res.Stdout, "1..1\n# tests 1\n") {
			t.Error(res.Stdout, res.Stderr)
		}
	}
}
