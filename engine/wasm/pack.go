package wasm

// A run cannot change its interpreter once it has begun, and is never begun twice. So
// the choice is made from the script's text, and falls on the pack wherever there is doubt.

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/ijfw/ijfw-wasm/assets"
	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/hint"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/mounts"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/prepare"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/internal/pysite"
	"github.com/ijfw/ijfw-wasm/internal/run/budget"
	"github.com/ijfw/ijfw-wasm/internal/size"
)

// pack is an [engine.Pack], and its images once it has been found installed.
type pack struct {
	*engine.Pack
	engine *Engine
	config prepare.Config

	mu     sync.Mutex
	images []*packImage // the bare one first
}

type packImage struct {
	language
	pool    *pool
	modules []string // that it is for
}

// open returns the pack's images, of which none need be prepared yet.
func (k *pack) open() ([]*packImage, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.images != nil {
		return k.images, nil
	}
	contents, err := k.Open()
	if err != nil {
		return nil, err
	}
	common := largeLibraries(contents.Trees)
	add := func(name string, preload engine.Preload, cfg prepare.Config) {
		src := prepare.Source{
			Name:   name,
			CodeOf: languages[engine.Python].image.Name,
			Module: func() assets.Interpreter { return assets.Interpreter{SHA256: contents.SHA256, Wasm: contents.Wasm} },
			Library: sync.OnceValues(func() (prepare.Library, error) {
				plain, err := languages[engine.Python].image.Library()
				return prepare.Library{Mounts: slices.Concat(plain.Mounts, common, largeLibraries(preload.Trees)), Digest: plain.Digest + contents.Digest}, err
			}),
		}
		k.images = append(k.images, &packImage{language{"Python with the " + k.Name + " pack", src}, newPool(src, cfg), preload.For})
	}
	add(k.Name, engine.Preload{}, k.config)
	bare, cfg := k.images[0], k.config
	cfg.Base = bare.pool.slot
	cfg.Boot = func(ctx context.Context, blank *prepare.Prepared) ([]byte, uint32, error) {
		// What it compiles is kept, for the next image and for scripts on the bare one.
		return bootWith(ctx, blank, &interpreter{Prepared: blank, language: bare.language, engine: k.engine, bare: bare})
	}
	for _, preload := range contents.Preloads {
		add(k.Name+"-"+preload.Name, preload, cfg)
	}
	return k.images, nil
}

func largeLibraries(trees map[string]fs.FS) (libraries []mounts.Library) {
	for _, guest := range slices.Sorted(maps.Keys(trees)) {
		libraries = append(libraries, mounts.NewLargeLibrary(guest, trees[guest]))
	}
	return libraries
}

func (k *pack) close() (err error) {
	for _, image := range slices.Backward(k.images) { // the bare one has the code
		err = errors.Join(err, image.pool.close())
	}
	return err
}

// PreparePack does the one-time work for the engine's pack now, and reports each image as it begins.
func (e *Engine) PreparePack(ctx context.Context, begun func(done, total int)) error {
	images, err := e.pack.open()
	if err != nil {
		return engine.Errorf(engine.CodeStartFailed, "%w", err)
	}
	for i, image := range images {
		if begun != nil {
			begun(i, len(images))
		}
		in, err := e.loadFrom(ctx, image.pool, image.language, (*prepare.Slot).GetMapped)
		if err != nil {
			return err
		} else if in.CacheErr != nil {
			return engine.Errorf(engine.CodeStartFailed, "%w", in.CacheErr)
		}
	}
	return nil
}

// choose returns the interpreter for a run, or for the opening of a session, whose calls may import anything.
func (e *Engine) choose(ctx context.Context, req *engine.Request, session bool) (*interpreter, error) {
	if e.pack == nil || req.Language != engine.Python {
		return e.interpreter(ctx, req.Language)
	}
	var images []*packImage
	var unusable error
	if reach := e.pack.reach(ctx, req); session || reach.Unsure || len(reach.Found) > 0 {
		images, unusable = e.pack.open()
		images = worthUsing(images, reach.Found)
	}
	for _, image := range images {
		in, err := e.loadPack(ctx, image)
		if err != nil || int64(in.Image.Size()) <= req.Policy.Memory {
			return in, err
		}
		unusable = fmt.Errorf("it needs more than %s of memory", size.Format(int64(in.Image.Size())))
	}
	in, err := e.interpreter(ctx, req.Language)
	if err == nil {
		in.packless = unusable
	}
	return in, err
}

// worthUsing returns the images to try in turn, for a script that imports those modules.
func worthUsing(images []*packImage, modules []string) []*packImage {
	for i, image := range slices.Backward(images) {
		if i == 0 {
			return images[:1]
		} else if slices.ContainsFunc(image.modules, func(name string) bool { return slices.Contains(modules, name) }) {
			return []*packImage{image, images[0]}
		}
	}
	return nil
}

func (e *Engine) loadPack(ctx context.Context, image *packImage) (*interpreter, error) {
	get := (*prepare.Slot).Get
	if image.modules != nil && budget.From(ctx).Limits(budget.Memory) { // copies of these would take much that no lease counts
		get = (*prepare.Slot).GetMapped
	}
	in, err := e.loadFrom(ctx, image.pool, image.language, get)
	if err == nil {
		in.bare = e.pack.images[0]
	}
	return in, err
}

// bareInterpreter returns the one that compiles for in. That is the same for all of a pack's
// images, so that they can share what it has compiled.
func (in *interpreter) bareInterpreter(ctx context.Context) (_ *interpreter, err error) {
	if in.bare == nil || in.pool == in.bare.pool {
		return in, nil
	}
	if in.clean == nil {
		in.clean, err = in.engine.loadPack(ctx, in.bare)
	}
	return in.clean, err
}

// reach follows a script's imports through the files that it will see.
func (k *pack) reach(ctx context.Context, req *engine.Request) (reach pysite.Reach) {
	simple := true
	reach = pysite.Follow(req.Source, k.Modules, func() (pysite.Tree, []pysite.Place) {
		simple = false
		return nil, nil
	})
	if simple || !k.Installed() {
		return reach
	}
	view, err := mounts.ForRun(req, nil)
	if err != nil { // which the run will report
		return reach
	}
	defer func() { _ = view.FS.Close() }()
	if req.HasFiles {
		view.FS.Filled("/scratch")
	}
	ctx, cancel := context.WithTimeout(ctx, req.Policy.Timeout)
	defer cancel()
	_ = view.FS.Unmetered(ctx, func() error { // cut short, it leaves the doubt
		reach = pysite.Follow(req.Source, k.Modules, func() (pysite.Tree, []pysite.Place) {
			return service.Tree{Files: view.FS}, searchPath(req, view)
		})
		return nil
	})
	return reach
}

// searchPath returns where a script's imports are looked for, beyond the standard library.
func searchPath(req *engine.Request, view *mounts.View) (places []pysite.Place) {
	first := view.Cwd
	if path.IsAbs(view.File) {
		first = path.Dir(view.File)
	}
	for _, dir := range append([]string{first}, view.Imports...) {
		places = append(places, pysite.Place{Path: dir})
	}
	return append(places, service.ProjectPlaces(service.Tree{Files: view.FS}, req)...)
}

// explainPack returns the hint for a script that failed for want of the engine's pack, if it did.
func (in *interpreter) explainPack(failure *hint.Trouble) (_ engine.Notice, ok bool) {
	k := in.engine.pack
	if k == nil || in.bare != nil || failure == nil || failure.Kind != hint.Compiled && failure.Kind != hint.Package {
		return engine.Notice{}, false
	}
	module, _, _ := strings.Cut(failure.Detail, ".")
	if !slices.Contains(k.Modules, module) {
		return engine.Notice{}, false
	}
	fact := fmt.Sprintf("%s comes with the %s pack, ", module, k.Name)
	switch _, err := k.Open(); {
	case errors.Is(err, fs.ErrNotExist):
		return engine.Notice{Kind: engine.NeedsPack, Fact: fact + "which is not installed", Setting: engine.Setting(k.Name)}, true
	case err != nil:
		return engine.Notice{Kind: engine.NeedsPack, Fact: fact + "but " + err.Error(), Setting: engine.Setting(k.Name)}, true
	case in.packless != nil && !errors.Is(in.packless, fs.ErrNotExist):
		return engine.Notice{Fact: fact + "but " + in.packless.Error()}, true
	}
	return engine.Notice{Fact: fact + "which this interpreter was started without: name it in an import statement, in a new run or session"}, true
}

// preload moves a session that has had no call to the image that suits its first, if that is another.
// The session stays as it is if anything is in the way, and then imports more slowly.
func (s *Session) preload(ctx context.Context, first *engine.Request) {
	e := s.in.engine
	image := worthUsing(e.pack.images, e.pack.reach(ctx, first).Found)[0]
	if image.pool == s.in.pool {
		return
	}
	in, err := e.loadPack(ctx, image)
	if err != nil {
		return
	}
	if next, err := in.open(ctx, s.request, s.script.MaxValue); err == nil {
		s.Close()
		*s = *next
	}
}
