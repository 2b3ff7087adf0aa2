package mcpserver

import (
	"testing"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

func TestACodingAgentIsToldHowToRunTheProjectsTools(t *testing.T) {
	for _, test := range []struct {
		language ijfw.Language
		programs []string
		wants    []string
	}{
		{ijfw.Python, []string{"git", "sh"}, []string{"pytest.main", "need shell=True", "in place of git diff", "!no shell", "!the same files"}},
		{ijfw.JavaScript, []string{"git"}, []string{"process.execPath cannot be started", "skipLibCheck", "no shell"}},
		{ijfw.JavaScript, []string{"git", "sh", "node"}, []string{"as a program", "need exec or execSync", "!process.execPath"}},
	} {
		s, err := newServer(Config{NewRunner: newRunner, Policy: policy.Policy{ProjectRoot: t.TempDir(), Cwd: policy.CwdProject, Overlay: true, AllowRun: test.programs}})
		if err != nil {
			t.Fatal(err)
		}
		text := s.describe(test.language)
		if contains(t, text, test.wants...); len(text) > 1800 {
			t.Errorf("the description has %d bytes", len(text))
		}
		equal(t, s.runner.Close(), nil)
	}
}
