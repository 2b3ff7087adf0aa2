// Package science brings numpy, pandas, matplotlib and a few more compiled Python packages
// into the wasm sandbox. A program that does not import it links none of this.
//
// The packages are Debian's builds for 32-bit ARM, which a second build of CPython runs
// inside the sandbox. [Install] fetches them once; a run never does. Then give [Pack] to a
// runner, and scripts that import them get them:
//
//	runner, err := ijfw.New(ijfw.WithPack(science.Pack("")))
//
// Each function takes the folder that packs are kept in. Empty means $IJFW_WASM_PACKAGES,
// or else a place in the user's data folder.
package science

import (
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
	"github.com/ijfw/ijfw-wasm/internal/treesum"
	"github.com/ijfw/ijfw-wasm/science/internal/debs"
)

// Name is what "ijfw-wasm packages" calls the pack.
const Name = "science"

// Contents lists what the pack is installed for.
const Contents = "numpy 2.2, pandas 2.2, matplotlib 3.10, scipy 1.15, pydantic 2.10, Pillow, openpyxl, lxml and PyYAML"

const about = Contents + " can be imported. numpy's default integer has 32 bits, so ask for int64 where a value may pass 2**31. " +
	"plt.show() saves a PNG."

var (
	modules = []string{"numpy", "pandas", "matplotlib", "mpl_toolkits", "pylab", "scipy", "pydantic", "pydantic_core", "PIL", "openpyxl", "lxml", "yaml"}
	extras  = []string{
		"annotated_types", "contourpy", "cycler", "dateutil", "decorator", "et_xmlfile", "fontTools", "kiwisolver", "packaging", "pyparsing", "pytz",
		"typing_extensions",
	}
)

var (
	//go:embed assets/python-science.wasm
	interpreter []byte
	//go:embed assets/manifest.json assets/*-license.txt preload
	//go:embed guest/lib/*
	embedded embed.FS
)

// Pack returns the pack in dir, for ijfw.WithPack. It need not be installed yet: nothing is
// read until a script asks for it, and one that fails for want of it gets a hint.
func Pack(dir string) *engine.Pack {
	folder, noFolder := folderIn(dir)
	var mu sync.Mutex
	var opened *engine.PackContents
	return &engine.Pack{Name: Name, Modules: modules, Extras: extras, About: about, Dir: folder, Open: func() (_ *engine.PackContents, err error) {
		mu.Lock()
		defer mu.Unlock()
		if noFolder != nil {
			return nil, fmt.Errorf("%w%.0w", noFolder, fs.ErrNotExist)
		} else if opened == nil {
			opened, err = open(folder)
		}
		return opened, err
	}}
}

func folderIn(dir string) (string, error) {
	if dir = cmp.Or(dir, hostfs.PackagesDir()); dir == "" {
		return "", errors.New("there is no folder for packs: set IJFW_WASM_PACKAGES")
	}
	return filepath.Abs(filepath.Join(dir, Name))
}

func open(folder string) (*engine.PackContents, error) {
	archive, err := debs.Science().Open(folder)
	if err != nil {
		return nil, err
	}
	var manifest struct{ Files map[string]string }
	text, err := embedded.ReadFile("assets/manifest.json")
	if err == nil {
		err = json.Unmarshal(text, &manifest)
	}
	ours, sumErr := treesum.Of(subtree("guest/lib"), subtree("preload"))
	if err = errors.Join(err, sumErr); err != nil {
		return nil, errors.Join(err, archive.Close())
	}
	preload := func(name, wantedBy string) engine.Preload {
		return engine.Preload{Name: name, For: strings.Fields(wantedBy), Trees: map[string]fs.FS{"/lib/science-boot": subtree("preload/" + name)}}
	}
	return &engine.PackContents{
		Wasm:     interpreter,
		SHA256:   manifest.Files["python-science.wasm"],
		Trees:    map[string]fs.FS{"/lib/science": archive, "/lib/ijfw-extension": subtree("guest/lib")},
		Preloads: []engine.Preload{preload("numpy", "numpy scipy"), preload("pandas", "pandas"), preload("pyplot", "matplotlib mpl_toolkits pylab")},
		Digest:   debs.Science().Digest + ours,
	}, nil
}

func subtree(dir string) fs.FS {
	tree, err := fs.Sub(embedded, dir)
	if err != nil {
		panic(err) // only for a malformed name
	}
	return tree
}
