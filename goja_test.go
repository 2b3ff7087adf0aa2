package ijfw_test

import (
	"fmt"
	"testing"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
)

// A child takes its zone from the request. This process cannot, and so shows where the script ran.
func TestWithGojaInProcess(t *testing.T) {
	const offset = "console.log(new Date(0).getTimezoneOffset())"
	_, own := time.Unix(0, 0).Zone()
	for _, c := range []struct {
		name     string
		options  []ijfw.Option
		stdout   string
		degraded bool
	}{
		{"by default", nil, "720\n", false},
		{"with the option", []ijfw.Option{ijfw.WithGojaInProcess()}, fmt.Sprintln(-own / 60), true},
	} {
		runner, err := ijfw.New(c.options...)
		if err != nil {
			t.Fatal(err)
		}
		defer runner.Close()
		req := ijfw.Request{Language: ijfw.JavaScript, Engine: ijfw.EngineGoja, Script: offset}
		req.Policy.Env = map[string]string{"TZ": "Etc/GMT+12"}
		res, err := runner.Run(t.Context(), req)
		if err != nil || res.Stdout != c.stdout || res.Sandbox.Degraded != c.degraded {
			t.Errorf("%s: %v, %+v", c.name, err, res)
		}
	}
}
