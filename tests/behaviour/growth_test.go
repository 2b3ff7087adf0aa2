package behaviour

import (
	"fmt"
	"testing"
)

// Fuel counts work, so four times the steps must cost about four times as much, and not sixteen.
func TestJavaScriptCostGrowsWithTheJob(t *testing.T) {
	for name, step := range map[string]string{
		"unshift":     "list.unshift(i)",
		"queue":       "list.push(i, i); list.shift()",
		"splice":      "list.splice(1, 1, i, i)",
		"spaced keys": "table[i * 16384] = i",
	} {
		t.Run(name, func(t *testing.T) {
			fuel := func(steps int) int64 {
				res := run(t, js(fmt.Sprintf("const list = [], table = {}; for (let i = 0; i < %d; i++) { %s }", steps, step)))
				if !res.OK() {
					t.Fatalf("%d steps ended with %s: %s", steps, res.Reason, res.Stderr)
				}
				return res.FuelUsed
			}
			if few, many := fuel(5000), fuel(20000); many > 5*few {
				t.Errorf("5,000 steps took %d fuel, and 20,000 took %d", few, many)
			}
		})
	}
}
