package main

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ijfw/ijfw-wasm/internal/serve/batch"
)

func TestProgressMakesWayForResults(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var terminal strings.Builder
		meter := startProgress(&terminal)
		meter.update(batch.Counts{Answered: 4, Failed: 2, Refused: 1})
		time.Sleep(redrawEvery + time.Millisecond)
		_, _ = io.WriteString(meter.above(&terminal), "result\n")
		meter.finish()
		time.Sleep(time.Second)

		const counts = "4 answered, 2 failed, 1 refused, 0 s, 20/s"
		want := "\r" + counts + "\r" + "\r" + strings.Repeat(" ", len(counts)) + "\r" + "result\n" + "\r" + counts + "\n"
		if terminal.String() != want {
			t.Errorf("got %q, want %q", &terminal, want)
		}
	})
}
