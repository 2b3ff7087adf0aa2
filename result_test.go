package ijfw

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"
)

func TestResultJSON(t *testing.T) {
	for want, res := range map[string]Result{
		`{"stdout":"42\n","stderr":"e","truncated":true,"exitCode":0,"signal":null,"timedOut":false,"durationMs":3,` +
			`"logPath":"/l","sandbox":{"kind":"wasm","available":true,"degraded":false},"reason":"exited",` +
			`"engine":"wasm","fuelUsed":0,"peakMemoryBytes":9,"warnings":["w"]}`: {
			Stdout: "42\n", Stderr: "e", Truncated: true, Duration: 3 * time.Millisecond, LogPath: "/l",
			Sandbox: Sandbox{Kind: "wasm", Available: true}, Reason: ReasonExited, Engine: EngineWasm,
			PeakMemory: 9, Warnings: []string{"w"},
		},
		`{"stdout":"","stderr":"","truncated":false,"exitCode":null,"signal":"SIGKILL","timedOut":true,"durationMs":0,` +
			`"logPath":null,"sandbox":{"kind":null,"available":false,"degraded":false},"reason":"timeout",` +
			`"engine":null,"fuelUsed":null,"peakMemoryBytes":null,"warnings":[]}`: {
			ExitCode: -1, Signal: "SIGKILL", TimedOut: true, Reason: ReasonTimeout, FuelUsed: -1, PeakMemory: -1,
		},
	} {
		if got, err := json.Marshal(res); string(got) != want {
			t.Errorf("got  %s, %v\nwant %s", got, err, want)
		}
		var back Result
		if err := json.Unmarshal([]byte(want), &back); err != nil || !reflect.DeepEqual(back, res) {
			t.Errorf("read back %+v, %v", back, err)
		}
	}
}

func TestResultJSONReplacesInvalidUTF8(t *testing.T) {
	data, _ := json.Marshal(Result{Stdout: "a\xffb"})
	var back Result
	if err := json.Unmarshal(data, &back); err != nil || back.Stdout != "a\uFFFDb" {
		t.Errorf("got %q, %v", back.Stdout, err)
	}
}
