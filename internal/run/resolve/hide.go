package resolve

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ijfw/ijfw-wasm/internal/hide"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

// hide makes each pattern cover what its author meant, or refuses it. Under git's
// rules a host path, a guest path, a path through a link or one with backslashes
// matches nothing, which here would leave a secret readable. So each is followed
// by its other readings, none of which is ever an exception.
func (r *Resolved) hide() error {
	p := &r.Policy
	given := p.Hide
	if len(given) == 0 {
		return nil
	}
	if err := hide.CheckSize(given); err != nil {
		return badRequest("%w", err)
	}
	if p.ProjectRoot == "" && len(p.AllowedPaths)+len(p.ReadPaths)+len(p.PythonPaths) > 0 {
		return badRequest("the hide pattern %.200q applies to the project, and the run has none: name one", given[0])
	}
	p.Hide = nil
	reader := patternReader{Resolved: r, targets: map[string]string{}}
	deadline := time.Now().Add(max(p.Timeout, time.Second)) // the project chooses how many links a path has
	listed := map[string]bool{}                             // since the last exception
	for line := range strings.SplitSeq(strings.Join(given, "\n"), "\n") {
		if time.Now().After(deadline) {
			return badRequest("following the paths in the hide patterns takes longer than the time limit: give fewer")
		}
		readings, err := reader.readings(line)
		if err != nil {
			return err
		}
		if strings.HasPrefix(line, "!") {
			listed = map[string]bool{}
		}
		for _, reading := range readings {
			if !listed[reading] {
				p.Hide, listed[reading] = append(p.Hide, reading), true
			}
		}
	}
	return nil
}

type patternReader struct {
	*Resolved
	targets map[string]string // what host paths resolve to, or "" if they lead nowhere
}

var (
	// separator matches a backslash that protects nothing, or that stands between a name and a star.
	separator  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\[^\[\]{}!#?/* ]|[^/]\\\*|\\$`) })
	separators = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\+`) })

	braces     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|[^\\])\{[^{}]*,[^{}]*\}`) })
	unexpanded = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\$\{[^}]+\}|\$[A-Z_]+|\$env:\w+|%\w+%|~[a-z][\w-]*)/`)
	})
)

// readings returns line, and then patterns for whatever else it may mean.
func (r *patternReader) readings(line string) ([]string, error) {
	text := strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
	switch {
	case hasNUL(line):
		return nil, badRequest("the hide pattern %.200q holds a NUL byte: remove it", line)
	case text == "" || text[0] == '#':
		return []string{line}, nil
	}
	// What a shell would have removed, had the pattern passed through one.
	text, _, _ = strings.Cut(text, " #")
	if text = strings.TrimSpace(text); len(text) > 2 && text[0] == text[len(text)-1] && strings.ContainsAny(text[:1], `"'`) {
		text = text[1 : len(text)-1]
	}
	if before, _, ok := strings.Cut(text, `\`); ok && (separator().MatchString(text) || r.isFolder(before)) {
		text = separators().ReplaceAllString(text, "/")
	}
	switch {
	case strings.Contains(text, "//") || strings.Contains(text, "/./") || slices.Contains(strings.Split(text, "/"), ".."):
		return nil, badRequest(`the hide pattern %.200q can match nothing: write the path from the project's root, without "..", "." or "//"`, line)
	case r.Policy.ProjectRoot == "" || text[0] == '!' || text[0] == '#':
		return []string{line}, nil
	case text == "." || text == "./":
		return nil, wholeProject(line)
	case braces().MatchString(text):
		return nil, badRequest(`the hide pattern %.200q has braces, which gitignore syntax does not expand: give a pattern for each choice, or write \{ for a brace`, line)
	case unexpanded().MatchString(text):
		return nil, badRequest("the hide pattern %.200q starts with a name that only a shell expands: write the path from the project's root", line)
	}
	found, err := r.fromRoot(line, text)
	if err != nil {
		return nil, err
	}
	if strings.Contains(text, ",") && !strings.ContainsAny(text, `[\`) && r.target(filepath.Join(r.Policy.ProjectRoot, text)) == "" {
		for item := range strings.SplitSeq(text, ",") { // a list, as many commands take
			if item = strings.TrimSpace(item); item != "" && item[0] != '!' {
				others, err := r.readings(item)
				if err != nil {
					return nil, err
				}
				found = append(found, others...)
			}
		}
	}
	for _, pattern := range found {
		fixed, wild := fixedStart(pattern)
		if spelled := filepath.Join(r.Policy.ProjectRoot, fixed); r.target(spelled) != spelled {
			found = r.appendPath(found, r.target(spelled), wild)
		}
		if strings.Contains(pattern, "[") { // as in app/[id]/page.tsx
			found = r.appendPath(found, r.target(filepath.Join(r.Policy.ProjectRoot, pattern)), "")
		}
	}
	malformed := func(pattern string) bool {
		_, err := hide.Parse([]string{pattern})
		return err != nil
	}
	return append([]string{line}, slices.DeleteFunc(found, func(other string) bool { return other == line || malformed(other) })...), nil
}

func (r *patternReader) isFolder(name string) bool {
	info, err := os.Stat(filepath.Join(r.Policy.ProjectRoot, name))
	return err == nil && info.IsDir() && name != "" && !strings.HasSuffix(name, "/") && r.Policy.ProjectRoot != ""
}

func wholeProject(line string) error {
	return badRequest("the hide pattern %.200q names the whole project: name something in it, or run without a project", line)
}

// fromRoot returns pattern and, if it reads as a guest or host path, the same
// from the project's root.
func (r *patternReader) fromRoot(line, pattern string) ([]string, error) {
	project := r.Policy.ProjectRoot
	found := []string{pattern}
	first, rest, nested := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/"), "/")
	if !nested && pattern[0] != '/' {
		return found, nil
	}
	hostOnly := pattern[0] == '~' && first == "~" || len(first) == 2 && first[1] == ':' // a home folder or a drive
	if home, err := os.UserHomeDir(); err == nil && hostOnly && first == "~" {
		pattern = filepath.ToSlash(home) + "/" + rest
	}
	roots := []string{"/project", project}
	for alias, path := range r.Aliases {
		if path == project {
			roots = append(roots, alias)
		}
	}
	for _, root := range roots {
		if rest, ok := strings.CutPrefix(pattern, filepath.ToSlash(root)+"/"); ok && rest != "" {
			found = append(found, "/"+rest)
		}
	}
	if len(found) > 1 || strings.ContainsAny(first, `*?[\`) || r.target(filepath.Join(project, first)) != "" && !hostOnly {
		return found, nil
	}

	// It names nothing in the project as it stands, so it may be a path that a shell has completed.
	fixed, wild := fixedStart(pattern)
	target := r.target(filepath.FromSlash(fixed))
	granted := func(grant string) bool { return hostfs.Within(target, grant) }
	switch {
	case target == project && wild == "" && (hostOnly || rest != ""):
		return nil, wholeProject(line)
	case hostfs.Within(target, project) && target != project, target == project && wild != "":
		return r.appendPath(found, target, wild), nil
	case hostOnly, filepath.IsAbs(fixed) && slices.ContainsFunc(slices.Concat(r.Policy.ReadPaths, r.Policy.AllowedPaths, r.Policy.PythonPaths), granted):
		return nil, badRequest("the hide pattern %.200q names nothing in the project, and only the project's files can be hidden: "+
			"write the path from the project's root, or grant less", line)
	}
	return found, nil
}

// fixedStart parts a pattern before its first name that has a wildcard.
func fixedStart(pattern string) (fixed, wild string) {
	i := strings.IndexAny(pattern, `*?[\`)
	if i < 0 {
		return pattern, ""
	}
	i = max(strings.LastIndexByte(pattern[:i], '/'), 0)
	return pattern[:i], pattern[i:]
}

// appendPath adds a pattern for a host path and what follows it, if that lies in the project.
func (r *patternReader) appendPath(patterns []string, path, wild string) []string {
	rel, ok := strings.CutPrefix(path, r.Policy.ProjectRoot)
	if !ok || !hostfs.Within(path, r.Policy.ProjectRoot) || rel+wild == "" {
		return patterns
	}
	return append(patterns, "/"+strings.TrimPrefix(hide.Escape(filepath.ToSlash(rel))+wild, "/"))
}

func (r *patternReader) target(path string) string {
	target, known := r.targets[path]
	if !known {
		resolve := hostfs.Follow
		if strings.Contains(path, "~") || !filepath.IsAbs(path) { // the slower one, which knows short names
			resolve = hostfs.Real
		}
		if _, err := os.Stat(path); err == nil { // which is one call, and gives up sooner
			target, _ = resolve(path)
		}
		r.targets[path] = target
	}
	return target
}
