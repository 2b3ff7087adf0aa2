package ijfw_test

import (
	"context"
	"fmt"
	"log"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

// A session keeps its state between calls, and a call that is stopped does not spoil it.
func ExampleRunner_Open() {
	runner, err := ijfw.New()
	if err != nil {
		log.Fatal(err)
	}
	defer runner.Close()

	ctx := context.Background()
	session, err := runner.Open(ctx, ijfw.SessionConfig{Language: ijfw.Python, Policy: policy.Policy{Fuel: 10_000_000}})
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()

	for _, script := range []string{
		"prices = [3, 5, 8]",
		"prices.clear()\nwhile True: pass",
		"sum(prices)",
	} {
		res, err := session.Run(ctx, ijfw.Call{Script: script})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s, rolled back: %t, value: %q\n", res.Reason, res.RolledBack, res.Value)
	}
	// Output:
	// exited, rolled back: false, value: ""
	// fuel, rolled back: true, value: ""
	// exited, rolled back: false, value: "16"
}
