package ijfw_test

import (
	"context"
	"fmt"
	"log"

	ijfw "github.com/ijfw/ijfw-wasm"
)

// Host functions let a script reach what the program chooses to offer, and nothing else.
func ExampleFunc() {
	runner, err := ijfw.New()
	if err != nil {
		log.Fatal(err)
	}
	defer runner.Close()

	type order struct {
		Item  string `json:"item"`
		Count int    `json:"count"`
	}
	prices := map[string]int{"tea": 4, "cake": 7}
	functions := map[string]ijfw.Function{
		"quote": ijfw.Func(func(_ context.Context, o order) (int, error) {
			price, ok := prices[o.Item]
			if !ok {
				return 0, fmt.Errorf("we have no %s", o.Item)
			}
			return price * o.Count, nil
		}),
	}

	for _, req := range []ijfw.Request{
		{Language: ijfw.Python, Script: `
import host
print(host.quote(item="tea", count=3))
try:
    host.quote(item="soup", count=1)
except host.HostError as error:
    print(error)`},
		{Language: ijfw.JavaScript, Script: `console.log(host.quote({ item: "cake", count: 2 }))`},
	} {
		req.Functions = functions
		res, err := runner.Run(context.Background(), req)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Print(res.Stdout, res.Stderr)
	}
	// Output:
	// 12
	// host.quote: we have no soup
	// 14
}
