package service

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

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
		patient.Add(1)
	}
	go func() {
		defer writer.Close()
		result, err := c.run(ctx)
		if c.Wait > 0 {
			patient.Add(-1)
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

// Idle is called as the guest begins to sleep. The script's clock stands still until
// awake is called, if a tool with a limit of its own is at work.
func (f *Functions) Idle() (awake func()) {
	if f.patient == nil || f.patient.Load() == 0 {
		return func() {}
	}
	return budget.From(f.ctx).Pause()
}
