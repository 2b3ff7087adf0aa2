package wasm

import (
	"bytes"
	"context"
	"testing"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/meter"
	"github.com/ijfw/ijfw-wasm/policy"
	"github.com/ijfw/ijfw-wasm/tests/testcache"
)

type discard struct{}

func (discard) Write(context.Context, engine.Stream, []byte) error { return nil }

// A stop leaves the guest in mid-call, with its stack pointer moved.
func TestAReusedInstanceEqualsANewOne(t *testing.T) {
	e := New(Config{CacheDir: testcache.Dir()})
	defer e.Close()
	for lang, source := range map[engine.Language]string{
		engine.Python:     "secret = 'x' * 1000\nwhile True: pass",
		engine.JavaScript: "globalThis.secret = 'x'.repeat(1000); for (;;);",
	} {
		if err := e.Prepare(t.Context(), lang); err != nil {
			t.Fatal(err)
		}
		res, err := e.Run(t.Context(), &engine.Request{
			Language: lang, Source: []byte(source), Output: discard{},
			Policy: policy.Policy{Timeout: time.Minute, Memory: policy.DefaultMemory, Fuel: 1_000_000},
		})
		if err != nil || res.Reason != engine.ReasonFuel {
			t.Fatalf("%s: %+v, %v", lang, res, err)
		}
		in, _ := e.interpreter(t.Context(), lang)
		if len(in.pool.idle) != 1 {
			t.Fatalf("%s: the instance was not kept", lang)
		}
		var pair [2]*instance
		for i := range pair {
			if pair[i], err = in.acquire(policy.DefaultMemory); err != nil {
				t.Fatal(err)
			}
			defer pair[i].close()
		}
		used, fresh := pair[0], pair[1]
		if !bytes.Equal(used.memory.Bytes(), fresh.memory.Bytes()) {
			t.Errorf("%s: the memories differ", lang)
		}
		i := 0
		for ; fresh.module.ExportedGlobal(meter.GlobalExport(i)) != nil; i++ {
			name := meter.GlobalExport(i)
			if a, b := used.module.ExportedGlobal(name).Get(), fresh.module.ExportedGlobal(name).Get(); a != b {
				t.Errorf("%s: global %d is %d, want %d", lang, i, a, b)
			}
		}
		if i < 2 {
			t.Errorf("%s: %d globals, want the stack pointer and the fuel", lang, i)
		}
	}
}
