package mcpserver

import (
	"testing"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

func TestAModelIsToldItsHostsAndNoSecret(t *testing.T) {
	t.Parallel()
	s, err := newServer(Config{NewRunner: newRunner, Engine: ijfw.EngineAuto, Policy: policy.Policy{
		AllowHosts:  []string{"a.invalid", "*.b.invalid"},
		HostHeaders: []policy.HostHeader{{Host: "a.invalid", Name: "Authorization", Value: "s3cret"}},
	}})
	if err != nil {
		t.Fatal(err)
	}
	defer s.runner.Close()
	for _, language := range s.languages() {
		contains(t, s.describe(language), "only these hosts: a.invalid, *.b.invalid.", "1000 requests, of 256MiB", "Authorization for a.invalid",
			"`session`", "!s3cret", "!network are out of reach", "!host's interpreter")
	}
	if hints := s.annotations(); !*hints.OpenWorldHint || !*hints.DestructiveHint {
		t.Errorf("the annotations are %+v", hints)
	}
}
