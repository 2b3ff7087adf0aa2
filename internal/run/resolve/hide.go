package resolve

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

// hide makes each pattern cover what its author meant. Under git's rules a host
// path, a guest path or a path through a link matches nothing, which here would
// leave a secret readable.
func (r *Resolved) hide() error {
	p := &r.Policy
	given := p.Hide
	p.Hide = nil
	for _, pattern := range given {
		if err := r.checkPattern(pattern); err != nil {
			return err
		}
		p.Hide = append(p.Hide, pattern)
		if p.ProjectRoot == "" || strings.HasPrefix(pattern, "!") || strings.Contains(pattern, "\n") {
			continue
		}
		for _, spelling := range r.spellings(pattern) {
			if spelling != pattern {
				p.Hide = append(p.Hide, spelling)
			}
			if target, ok := linkTarget(p.ProjectRoot, spelling); ok {
				p.Hide = append(p.Hide, target)
			}
		}
	}
	return nil
}

func (r *Resolved) checkPattern(pattern string) error {
	p := &r.Policy
	switch {
	case hasNUL(pattern):
		return badRequest("the hide pattern %q holds a NUL byte: remove it", pattern)
	case p.ProjectRoot == "" && len(p.AllowedPaths)+len(p.ReadPaths)+len(p.PythonPaths) > 0:
		return badRequest("the hide pattern %q applies to the project, and the run has none: name one", pattern)
	}
	for line := range strings.Lines(pattern) {
		line = strings.TrimSpace(line)
		odd := strings.Contains(line, "//") || strings.Contains(line, "/./") || slices.Contains(strings.Split(line, "/"), "..")
		if odd && !strings.HasPrefix(line, "#") {
			return badRequest(`the hide pattern %q can match nothing: write the path from the project's root, without "..", "." or "//"`, line)
		}
	}
	return nil
}

// spellings returns pattern and, if it starts with a name for the project, the
// same from the project's root.
func (r *Resolved) spellings(pattern string) []string {
	roots := []string{"/project", r.Policy.ProjectRoot}
	for alias, path := range r.Aliases {
		if path == r.Policy.ProjectRoot {
			roots = append(roots, alias)
		}
	}
	found := []string{pattern}
	for _, root := range roots {
		if rest, ok := strings.CutPrefix(filepath.ToSlash(pattern), filepath.ToSlash(root)+"/"); ok && rest != "" {
			found = append(found, "/"+rest)
		}
	}
	return found
}

var literal = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?")

// linkTarget returns a pattern for the same files, if the fixed start of pattern
// leads through a link to another place in the project.
func linkTarget(project, pattern string) (string, bool) {
	fixed, wild := pattern, ""
	if i := strings.IndexAny(pattern, `*?[\`); i >= 0 {
		i = max(strings.LastIndexByte(pattern[:i], '/'), 0)
		fixed, wild = pattern[:i], pattern[i:]
	}
	spelled := filepath.Join(project, fixed)
	target, err := hostfs.Real(spelled)
	if err != nil || target == spelled || target == project || !hostfs.Within(target, project) {
		return "", false
	}
	rel, err := filepath.Rel(project, target)
	return "/" + literal.Replace(filepath.ToSlash(rel)) + wild, err == nil
}
