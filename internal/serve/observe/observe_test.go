package observe

import (
	"io"
	"testing"
)

func TestLongLinesForAStalledReaderAreBounded(t *testing.T) {
	const size, fit = maxBacklogBytes / 4, 4
	from, to := io.Pipe()
	lost, line := 0, make([]byte, size)
	b := newBacklog(to, func() { lost++ })
	for range fit + 2 {
		_, _ = b.Write(line)
	}
	go func() {
		b.close(t.Context())
		_ = to.Close()
	}()
	if read, _ := io.Copy(io.Discard, from); read != fit*size || lost != 2 || b.bytes.Load() != 0 {
		t.Errorf("%d bytes came, %d lines were lost, and %d bytes still count", read, lost, b.bytes.Load())
	}
}
