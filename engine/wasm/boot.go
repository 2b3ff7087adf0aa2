package wasm

import (
	"bytes"
	"context"
	"fmt"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/mounts"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/prepare"
	"github.com/ijfw/ijfw-wasm/policy"
)

// boot starts an interpreter from nothing, for [prepare.Config]. The clock and
// seed are fixed, so every machine makes the same image.
func boot(ctx context.Context, blank *prepare.Prepared) (memory []byte, output uint32, err error) {
	return bootWith(ctx, blank, nil)
}

// bootWith is boot, with the clean instances of in to compile what is imported, unless that is nil.
func bootWith(ctx context.Context, blank *prepare.Prepared, in *interpreter) (memory []byte, output uint32, err error) {
	inst, err := instantiate(blank, policy.DefaultMemory)
	if err != nil {
		return nil, 0, err
	}
	defer inst.close()

	var printed bootOutput
	files := mounts.ForBoot(blank.Library.Mounts)
	defer func() { _ = files.Close() }()
	p := newProcess(ctx, inst, files, &engine.Request{Output: &printed, Policy: policy.Policy{Deterministic: true}})
	defer p.close()
	if in != nil {
		p.services.Compile = (&compiler{p, in, policy.DefaultMemory}).compile
	}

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
		return nil, 0, fmt.Errorf("the interpreter did not boot: %w\n%s", err, printed.text)
	}
	return bytes.Clone(inst.memory.Bytes()), p.output, nil
}

// bootOutput keeps what a boot prints, to explain a failure.
type bootOutput struct{ text []byte }

func (o *bootOutput) Write(_ context.Context, _ engine.Stream, p []byte) error {
	o.text = append(o.text, p...)
	return nil
}
