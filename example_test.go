package ijfw_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
	"github.com/ijfw/ijfw-wasm/tests/testcache"
)

// The examples use the default cache, so point that at the tests' own.
func init() {
	if err := os.Setenv("IJFW_WASM_CACHE", testcache.Dir()); err != nil {
		log.Fatal(err)
	}
}

func Example() {
	runner, err := ijfw.New()
	if err != nil {
		log.Fatal(err)
	}
	defer runner.Close()

	res, err := runner.Run(context.Background(), ijfw.Request{
		Language: ijfw.Python,
		Script:   "print(open('/project/go.mod').readline(), end='')",
		Policy:   policy.Policy{ProjectRoot: ".", Timeout: 5 * time.Second},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(res.Stdout, res.ExitCode, res.OK())
	// Output:
	// module github.com/ijfw/ijfw-wasm
	// 0 true
}

// A script can take arguments and stdin, and its output can be watched live.
func ExampleRunner_Run_streams() {
	runner, err := ijfw.New()
	if err != nil {
		log.Fatal(err)
	}
	defer runner.Close()

	_, err = runner.Run(context.Background(), ijfw.Request{
		FileName: "greet.js",
		Script:   `console.log(process.argv[2], require("fs").readFileSync(0, "utf8"))`,
		Args:     []string{"hello"},
		Stdin:    strings.NewReader("world"),
		Stdout:   os.Stdout,
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: hello world
}

// Meeting a limit is not an error, and what was printed is kept.
func ExampleRunner_Run_limit() {
	runner, err := ijfw.New()
	if err != nil {
		log.Fatal(err)
	}
	defer runner.Close()

	res, err := runner.Run(context.Background(), ijfw.Request{
		Language: ijfw.Python,
		Script:   "print('started')\nwhile True: pass",
		Policy:   policy.Policy{Fuel: 50_000_000},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(res.Stdout)
	fmt.Println(res.Reason, res.ExitCode)
	// Output:
	// started
	// fuel -1
}

func ExampleError() {
	_, err := ijfw.ParseLanguage("ruby")
	fmt.Println(errors.Is(err, ijfw.ErrBadLanguage))
	if failure, ok := errors.AsType[*ijfw.Error](err); ok {
		fmt.Printf("%s: %v\n", failure.Code, failure)
	}
	// Output:
	// true
	// COMPUTE_BAD_LANGUAGE: unknown language "ruby": choose python, js or ts
}
