package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing/fstest"

	"github.com/spf13/cobra"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/internal/hide"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
	"github.com/ijfw/ijfw-wasm/internal/run/resolve"
	"github.com/ijfw/ijfw-wasm/policy"
)

// dataFlags pass data into one run, and out of it.
type dataFlags struct {
	files, inputs            []string
	returnValue, returnFiles bool
}

func (f *dataFlags) register(cmd *cobra.Command) {
	set := cmd.Flags()
	set.StringArrayVar(&f.files, "file", nil, "copy the file or folder `PATH` into /scratch first; repeatable")
	set.StringArrayVar(&f.inputs, "input", nil, "set a global variable as `NAME=JSON`; repeatable")
	set.BoolVar(&f.returnValue, "return-value", false, "print the last expression as JSON")
	set.BoolVar(&f.returnFiles, "return-files", false, "put the files that the script made into the --json result")
	completeValues(cmd, "input")
}

func (f *dataFlags) apply(req *ijfw.Request, asJSON bool) error {
	if f.returnFiles && !asJSON {
		return errors.New("--return-files needs --json: add that, or keep the files with --out DIR")
	}
	req.ReturnValue, req.ReturnFiles, req.Inputs = f.returnValue, f.returnFiles, map[string]any{}
	for _, entry := range f.inputs {
		name, value, _ := strings.Cut(entry, "=")
		if !json.Valid([]byte(value)) {
			return fmt.Errorf(`--input %.80q is not NAME=JSON: text needs its own quotes, as in --input 'name="text"'`, entry)
		}
		if req.Inputs[name] != nil {
			return fmt.Errorf("--input sets %.80q twice: leave one out", name)
		}
		req.Inputs[name] = json.RawMessage(value)
	}
	if len(f.files) == 0 {
		return nil
	}
	hidden, err := hiddenBy(req.Policy)
	if err != nil {
		return err
	}
	files := hostFiles{fstest.MapFS{}, map[string]string{}, hidden}
	for _, path := range f.files {
		info, err := os.Stat(path)
		if err != nil {
			return fmt.Errorf("cannot use --file %q: %w", path, hostfs.Cause(err))
		}
		if hidden(path, info.IsDir()) {
			return fmt.Errorf("--file %q is hidden by --hide: leave one out", path)
		}
		abs, _ := filepath.Abs(path)
		name := filepath.Base(abs)
		if !fs.ValidPath(name) || name == "." || files.top[name] != nil {
			return fmt.Errorf("--file %q needs a name of its own in /scratch: pass the folder that holds it", path)
		}
		files.top[name], files.paths[name], req.Files = &fstest.MapFile{Mode: info.Mode()}, path, files
	}
	return nil
}

// hiddenBy returns a test of whether p hides a host path from the script.
func hiddenBy(p policy.Policy) (func(path string, isDir bool) bool, error) {
	host := resolve.Host{MaxTimeout: policy.DefaultMaxTimeout, MaxOutput: policy.DefaultMaxOutput}
	resolved, err := host.Policy(p)
	if err != nil {
		return nil, err
	}
	project := resolved.Policy.ProjectRoot
	patterns, err := hide.Parse(resolved.Policy.Hide)
	return func(path string, isDir bool) bool {
		if patterns.Empty() {
			return false
		}
		path, err := hostfs.Real(path)
		if err != nil || path == project || !hostfs.Within(path, project) {
			return false
		}
		rel, err := filepath.Rel(project, path)
		return err != nil || patterns.Covers(filepath.ToSlash(rel), isDir)
	}, err
}

// hostFiles is a tree that has each of some host paths under its last name.
type hostFiles struct {
	top    fstest.MapFS
	paths  map[string]string
	hidden func(path string, isDir bool) bool
}

// ReadDir leaves out what is hidden.
func (h hostFiles) ReadDir(name string) ([]fs.DirEntry, error) {
	first, rest, _ := strings.Cut(name, "/")
	if h.paths[first] == "" {
		return h.top.ReadDir(name)
	}
	dir := h.paths[first] + string(filepath.Separator) + filepath.FromSlash(rest) // not cleaned, since .. may follow a link
	entries, err := os.ReadDir(dir)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return h.hidden(dir+string(filepath.Separator)+e.Name(), e.IsDir()) }), err
}

func (h hostFiles) Open(name string) (fs.File, error) {
	switch first, rest, deeper := strings.Cut(name, "/"); {
	case h.paths[first] == "":
		return h.top.Open(name)
	case deeper:
		return os.DirFS(h.paths[first]).Open(rest)
	default:
		return os.Open(h.paths[first])
	}
}

func warnOfDiscarded(made []string) []string {
	const most = 5
	var names []string
	for _, name := range made[:min(len(made), most)] {
		names = append(names, strconv.Quote(name))
	}
	if len(made) > most {
		names = append(names, fmt.Sprintf("and %d more", len(made)-most))
	}
	if len(made) == 0 {
		return nil
	}
	return []string{"discarded what the script wrote to /scratch (" + strings.Join(names, ", ") + "): keep it with --out DIR"}
}
