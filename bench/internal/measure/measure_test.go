package measure

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/bench/internal/report"
	"github.com/ijfw/ijfw-wasm/bench/internal/workload"
	"github.com/ijfw/ijfw-wasm/tests/testcache"
)

const busy = "let n = 0; for (let i = 0; i < 1e6; i++) n++;\n"

func kernels(scripts map[string]string) fstest.MapFS {
	files := fstest.MapFS{}
	for name, script := range scripts {
		files["kernels/"+name+".js"] = &fstest.MapFile{Data: []byte(script)}
		files["kernels/"+name+".js.out"] = &fstest.MapFile{Data: []byte("1000000\n")}
	}
	return files
}

func TestOnlyRightOutputIsTimed(t *testing.T) {
	files := kernels(map[string]string{
		"a-right":  busy + "console.log(n)",
		"b-wrong":  busy + "console.log(n + 1)",
		"c-failed": busy + "console.log(n); process.exit(3)",
	})
	var steps []string
	result, err := Run(t.Context(), Config{
		Measures: []string{"kernels"}, Languages: []string{"js"}, Engines: []string{"wasm"}, Rounds: 2,
		Progress: func(_, _ int, step string) { steps = append(steps, step) },
	}, files, testcache.Dir())
	if err != nil {
		t.Fatal(err)
	}
	right, wrong, failed := result.Series[0], result.Series[1], result.Series[2]
	if len(right.Samples) != 2 || right.Median <= 0 || right.Failure != "" {
		t.Errorf("right: %+v", right)
	}
	if wrong.Samples != nil || !strings.Contains(wrong.Failure, `wrong output: line 1 is "1000001\n"`) {
		t.Errorf("wrong: %+v", wrong)
	}
	if failed.Samples != nil || !strings.Contains(failed.Failure, "status 3") {
		t.Errorf("failed: %+v", failed)
	}
	want := "a-right on wasm,kernels js b-wrong on wasm,kernels js c-failed on wasm,kernels js a-right on wasm"
	if got := strings.Join(steps, ","); !strings.HasSuffix(got, want) {
		t.Errorf("the series did not take turns: %s", got)
	}
}

func TestCancelEndsAScriptThatSpins(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := Run(ctx, Config{
		Measures: []string{"kernels"}, Languages: []string{"js"}, Engines: []string{"wasm"},
		Progress: func(_, _ int, step string) {
			if strings.Contains(step, "spin") {
				time.AfterFunc(500*time.Millisecond, cancel)
			}
		},
	}, kernels(map[string]string{"spin": "for (;;);"}), testcache.Dir())
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestEveryKernelHasItsOutput(t *testing.T) {
	for _, lang := range []ijfw.Language{ijfw.Python, ijfw.JavaScript} {
		all, err := workload.Load(os.DirFS("../../workloads"), "kernels", lang)
		if err != nil || len(all) != report.KernelCount {
			t.Fatalf("%s has %d kernels: %v", lang, len(all), err)
		}
		for _, w := range all {
			if w.Want == "" {
				t.Errorf("%s has no output for %s", w.Name, lang)
			}
		}
	}
}
