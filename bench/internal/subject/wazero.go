package subject

import (
	"context"
	"path/filepath"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/engine/wasm/plain"
)

// wazero is our modules on wazero as it comes.
type wazero struct {
	program      *plain.Program
	booted, next *plain.Instance // for bootAhead
	held         []*plain.Instance
}

func openWazero(ctx context.Context, s Subject) (backend, error) {
	program, err := plain.Load(ctx, s.Language, filepath.Join(s.Cache, folder, Wazero))
	return &wazero{program: program}, err
}

// bootAhead readies the instance of the next run, which must be a job's only one.
func (w *wazero) bootAhead(ctx context.Context, job Job) (err error) {
	if w.booted == nil {
		if w.booted, err = w.program.Boot(ctx, job.Dir); err != nil {
			return err
		}
	}
	w.next, err = w.program.Copy(ctx, w.booted, job.Dir)
	return err
}

func (w *wazero) run(ctx context.Context, job Job) (_ string, err error) {
	instance := w.next
	if !job.Booted {
		if instance, err = w.program.Boot(ctx, job.Dir); err != nil {
			return "", err
		}
	}
	defer instance.Close()
	return instance.Run(ctx, job.Script)
}

func (w *wazero) hold(ctx context.Context, job Job) (string, error) {
	instance, err := w.program.Boot(ctx, job.Dir)
	if err != nil {
		return "", err
	}
	w.held = append(w.held, instance)
	return instance.Run(ctx, job.Script)
}

func (w *wazero) close() {}

// compiler only compiles a module, whatever the script.
type compiler struct {
	transient
	lang ijfw.Language
}

func (c compiler) run(ctx context.Context, _ Job) (string, error) {
	return "", plain.Compile(ctx, c.lang)
}
