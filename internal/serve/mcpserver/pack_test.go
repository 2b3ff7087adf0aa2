package mcpserver

import (
	"io/fs"
	"strings"
	"testing"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/science"
)

func TestTheDescriptionTellsOfAPackOnlyIfItIsInstalled(t *testing.T) {
	for want, failure := range map[string]error{"default integer has 32 bits": nil, "no numpy": fs.ErrNotExist} {
		pack := science.Pack(t.TempDir())
		pack.Open = func() (*engine.PackContents, error) { return &engine.PackContents{}, failure }
		s, err := newServer(Config{NewRunner: func(options ...ijfw.Option) (*ijfw.Runner, error) {
			return newRunner(append(options, ijfw.WithPack(pack))...)
		}})
		if err != nil {
			t.Fatal(err)
		}
		defer s.runner.Close()
		if text := s.describe(ijfw.Python); !strings.Contains(text, want) || strings.Count(text, "pandas") != 1 {
			t.Errorf("want %q, and pandas once, in: %s", want, text)
		}
	}
}
