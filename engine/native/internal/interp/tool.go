package interp

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ijfw/ijfw-wasm/engine"
)

// Tool returns the first program of that name on PATH that is outside s.Untrusted.
func (f *Finder) Tool(ctx context.Context, s Search, name string) (Interpreter, error) {
	s.Confined, s.Language = false, engine.JavaScript
	if strings.HasPrefix(name, "python") {
		s.Language = engine.Python
	}
	why := errors.New("it is not on PATH")
	for _, path := range slices.Backward(onPath(name)) {
		if s.Untrusted.Holds(path) {
			why = fmt.Errorf("%s is inside the project or a writable path", path)
		}
	}
	for _, path := range slices.DeleteFunc(onPath(name), s.Untrusted.Holds) {
		found, err := f.at(ctx, s, path)
		if err != nil {
			why = fmt.Errorf("%s cannot be used: %w", path, err)
			continue
		}
		binary, _ := filepath.EvalSymlinks(found.Path)
		for _, prefix := range []string{prefixOf(found.Path), prefixOf(binary)} {
			if isInstallation(prefix) {
				found.Needs = append(found.Needs, installed(prefix, "libexec/git-core", "share/git-core", "lib/node_modules")...)
			}
		}
		return found, nil
	}
	return Interpreter{}, why
}

// isInstallation reports whether the programs in prefix's bin need the rest of it. Any other
// folder above a program may be its user's own, as ~/.cargo is, which has a registry's token.
func isInstallation(prefix string) bool {
	return slices.ContainsFunc([]string{"conda-meta", "pyvenv.cfg", "include/node", "libexec/git-core"}, func(sign string) bool {
		return exists(prefix, sign)
	})
}
