// Command embed shows the library: it runs an untrusted script on the current
// folder, with the secrets hidden and a budget.
package main

import (
	"context"
	"fmt"
	"log"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

const script = `
import os
print(len(os.listdir(os.environ["IJFW_PROJECT_ROOT"])), "entries")
`

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	runner, err := ijfw.New()
	if err != nil {
		return err
	}
	defer func() { _ = runner.Close() }()

	res, err := runner.Run(context.Background(), ijfw.Request{
		Language: ijfw.Python,
		Script:   script,
		Policy: policy.Policy{
			ProjectRoot: ".",
			Hide:        []string{".env", "*.pem"},
			Timeout:     5 * time.Second,
			Memory:      64 * policy.MiB,
		},
	})
	if err != nil {
		return err // the script could not be run
	}
	if !res.OK() {
		return fmt.Errorf("the script failed (%s): %s", res.Reason, res.Stderr)
	}
	fmt.Print(res.Stdout)
	return nil
}
