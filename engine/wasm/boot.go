package wasm

import (
	"bytes"
	"context"
	"fmt"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/image"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/mounts"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/wasmbin"
	"github.com/ijfw/ijfw-wasm/policy"
)

// boot starts the interpreter from nothing and returns its memory. The clock and
// seed are fixed, so every machine makes the same image.
func (in *interpreter) boot(ctx context.Context) (*image.Snapshot, layout, error) {
	module, err := wasmbin.Decode(in.lang.module().Wasm)
	if err != nil {
		return nil, layout{}, err
	}
	data, err := image.TakeData(module)
	if err != nil {
		return nil, layout{}, err
	}
	blank := image.FromSnapshot(data)
	defer func() { _ = blank.Close() }()
	inst, err := in.program.instantiate(blank, policy.DefaultMemory)
	if err != nil {
		return nil, layout{}, err
	}
	defer inst.close()

	var printed bootOutput
	files := mounts.ForBoot(in.library.mounts)
	defer func() { _ = files.Close() }()
	p := newProcess(ctx, inst, files, &engine.Request{Output: &printed, Policy: policy.Policy{Deterministic: true}})
	defer p.close()

	var status uint32
	if _, err = p.call("_initialize"); err == nil {
		p.output, err = p.call("ijfw_output")
	}
	if err == nil {
		status, err = p.call("ijfw_boot")
	}
	p.drain()
	if err == nil && status != 0 {
		err = fmt.Errorf("status %d", status)
	}
	if err != nil {
		return nil, layout{}, fmt.Errorf("the interpreter did not boot: %w\n%s", err, printed.text)
	}
	snapshot := &image.Snapshot{Start: data.Start, Data: bytes.Clone(inst.memory.Bytes()[data.Start:])}
	return snapshot, layout{Start: data.Start, Output: p.output}, nil
}

// bootOutput keeps what a boot prints, to explain a failure.
type bootOutput struct{ text []byte }

func (o *bootOutput) Write(_ context.Context, _ engine.Stream, p []byte) error {
	o.text = append(o.text, p...)
	return nil
}
