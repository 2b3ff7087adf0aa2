package service

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/meter"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
	"github.com/ijfw/ijfw-wasm/internal/run/budget"
	"github.com/ijfw/ijfw-wasm/internal/stubs"
)

func init() {
	register(map[string]handler{"host.overlap": {0, overlap}, "host.start": {3, startTool}, "host.describe": {1, describeTool}})
}

// overlap tells how many calls a guest should start at once. It is 0 in a deterministic
// run, where their order must not depend on time, and each is made by host.call.
func overlap(s *Session, _ [][]byte) ([]byte, error) {
	if s.Functions.deterministic {
		return []byte("0"), nil
	}
	return strconv.AppendInt(nil, int64(cap(s.Functions.places)), 10), nil
}

func describeTool(s *Session, args [][]byte) ([]byte, error) {
	name := shortName(args[0])
	tool, ok := s.Functions.tools[name]
	if !ok {
		return nil, fmt.Errorf("there is no tool %q", name)
	}
	s.Charge(functionCost + int64(len(tool.Description)+len(tool.InputSchema)+len(tool.OutputSchema))/meter.BytesPerUnit)
	if s.Functions.language == engine.Python {
		return json.Marshal(stubs.Python(name, tool))
	}
	return []byte(stubs.One(engine.TypeScript, name, tool)), nil
}

// startTool begins a call whose outcome goes to a pipe: "=" and the result, or "!"
// and a failure. Closing the pipe cancels the call.
func startTool(s *Session, args [][]byte) ([]byte, error) {
	fd, err := naturals(args[2:3])
	if err != nil {
		return nil, err
	}
	c, err := s.admitCall(args[0], args[1])
	if err != nil {
		return nil, err
	}
	if c.places == nil {
		return nil, errors.New("only a tool's calls can overlap")
	}
	ctx, cancel := context.WithCancel(s.Functions.ctx)
	reader, writer := io.Pipe()
	if _, errno := s.System.Feed(uint32(fd[0]), cancelling{reader, cancel}); errno != vfs.OK {
		return nil, errors.New("the script has too many streams open")
	}
	s.Functions.calls++
	patient := s.Functions.patient
	if c.Wait > 0 {
		patient.add(1)
	}
	go func() {
		defer writer.Close()
		result, err := c.run(ctx)
		if c.Wait > 0 {
			patient.add(-1)
		}
		if err != nil {
			_, _ = io.WriteString(writer, "!"+err.Error())
		} else {
			_, _ = writer.Write(append([]byte("="), result...))
		}
	}()
	return nil, nil
}

type cancelling struct {
	*io.PipeReader
	cancel func()
}

func (c cancelling) Close() error { return c.CloseWithError(nil) }

func (c cancelling) CloseWithError(err error) error {
	c.cancel()
	return c.PipeReader.CloseWithError(err)
}

// patience counts the calls under way that have a time limit of their own.
type patience struct {
	mu     sync.Mutex
	calls  int
	resume func() // set while the script's clock stands still for them
}

// add starts the clock again when the last call ends, since nothing may wake the guest then.
func (p *patience) add(calls int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.calls += calls; p.calls == 0 {
		p.end()
	}
}

// end needs the lock.
func (p *patience) end() {
	if p.resume != nil {
		p.resume()
		p.resume = nil
	}
}

// Idle is called as the guest begins to sleep. The script's clock stands still until
// awake is called, for as long as a tool with a limit of its own is at work.
func (f *Functions) Idle() (awake func()) {
	p := f.patient
	if p == nil {
		return func() {}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.calls > 0 {
		p.resume = budget.From(f.ctx).Pause()
	}
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.end()
	}
}
