package behaviour

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"testing"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

var wasmOnly = os.Getenv("IJFW_TEST_WASM_ONLY") == "1"

// slowdown multiplies the timeouts of the suite's runs.
var slowdown = func() time.Duration {
	value := cmp.Or(os.Getenv("IJFW_TEST_SLOWDOWN"), "1")
	factor, err := strconv.Atoi(value)
	if err != nil || factor < 1 {
		fmt.Fprintf(os.Stderr, "IJFW_TEST_SLOWDOWN is %q; set it to a whole number from 1 up\n", value)
		os.Exit(2)
	}
	return time.Duration(factor)
}()

// suiteOptions returns the options that every runner of the suite starts from.
func suiteOptions() []ijfw.Option {
	return []ijfw.Option{ijfw.WithCacheDir(cacheDir), ijfw.WithMaxTimeout(slowdown * policy.DefaultMaxTimeout)}
}

// stretch gives req the time that it needs on this machine.
func stretch(req ijfw.Request) ijfw.Request {
	if slowdown > 1 {
		req.Policy.Timeout = slowdown * cmp.Or(req.Policy.Timeout, policy.DefaultTimeout)
	}
	return req
}

// needOtherEngines skips a test of the native or goja engine if only wasm is wanted.
func needOtherEngines(t *testing.T) {
	t.Helper()
	if wasmOnly {
		t.Skip("needs the native and goja engines, which IJFW_TEST_WASM_ONLY leaves out")
	}
}
