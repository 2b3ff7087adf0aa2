// Package pysite finds the Python packages that a project has besides those in
// its root: its src folder, its virtual environment, and what that installs in
// editable form. It reads text and runs none of it.
package pysite

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ijfw/ijfw-wasm/engine"
)

// What a project's files can make the search do is bounded.
const (
	maxFiles    = 1000
	maxFileSize = 1 << 20
	maxPlaces   = 1000
)

// Tree is the part of a project that a run may see. Its paths are
// slash-separated and relative to the root. What cannot be read is empty.
type Tree interface {
	// List returns the names in a folder, sorted.
	List(dir string) []string
	// Read returns up to limit bytes of a file.
	Read(name string, limit int) string
}

// Place is a folder for sys.path, or else where one module is.
type Place struct {
	// Module is empty for a folder. Otherwise Path is a package's folder, or a file without its ".py".
	Module string
	Path   string
}

// Roots returns the host paths by which an installer may have known a request's project.
func Roots(req *engine.Request) []string {
	roots := []string{req.Policy.ProjectRoot}
	for spelled, resolved := range req.Aliases {
		if resolved == roots[0] {
			roots = append(roots, spelled)
		}
	}
	slices.Sort(roots[1:])
	return roots
}

// Find returns the places in the order of their search. All lie in the project,
// whose host paths are roots.
func Find(tree Tree, roots []string) []Place {
	s := search{tree: tree, roots: roots}
	top := tree.List(".")
	if slices.Contains(top, "src") {
		s.add("", "src")
	}
	for _, env := range []string{".venv", "venv"} {
		if slices.Contains(top, env) {
			for _, site := range s.sitePackages(env) {
				s.addSite(site)
			}
		}
	}
	return s.places
}

type search struct {
	tree   Tree
	roots  []string
	places []Place
	read   int
}

var patterns = sync.OnceValue(func() (p struct{ folder, version, mapping, pair, call *regexp.Regexp }) {
	const literal = `('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")`
	p.folder = regexp.MustCompile(`^(?:python|pypy)3\.(\d+)t?$`)
	p.version = regexp.MustCompile(`(?m)^version(?:_info)?\s*=\s*3\.(\d+)`)
	p.mapping = regexp.MustCompile(`(?m)^MAPPING\b[^=\n]*=.*`)
	p.pair = regexp.MustCompile(literal + `: ` + literal)
	p.call = regexp.MustCompile(`\.map_module\(` + literal + `, ` + literal)
	return p
})

// sitePackages returns an environment's folders of packages, in any of its layouts.
func (s *search) sitePackages(env string) (sites []string) {
	entries := s.tree.List(env)
	var wanted []string
	if slices.Contains(entries, "pyvenv.cfg") {
		wanted = patterns().version.FindStringSubmatch(s.text(path.Join(env, "pyvenv.cfg")))
	}
	// An environment that was made again keeps the folders of its old Pythons, and conda links python3.1 to python3.13.
	rank := func(name string) int {
		match := patterns().folder.FindStringSubmatch(name)
		if match == nil {
			return -1
		}
		if wanted != nil && wanted[1] == match[1] {
			return 1 << 30
		}
		minor, _ := strconv.Atoi(match[1])
		return minor
	}
	var listings [][]string
	for _, lib := range []string{"lib", "lib64", "Lib"} {
		if !slices.Contains(entries, lib) {
			continue
		}
		dir := path.Join(env, lib)
		names := s.tree.List(dir)
		if len(names) > 0 && !slices.Contains(names, "site-packages") {
			newest := slices.MaxFunc(names, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
			if rank(newest) < 0 {
				continue
			}
			dir = path.Join(dir, newest)
			names = s.tree.List(dir)
		}
		if !slices.Contains(names, "site-packages") {
			continue
		}
		// Most often lib64 is a link to lib.
		site := path.Join(dir, "site-packages")
		listing := s.tree.List(site)
		if !slices.ContainsFunc(listings, func(other []string) bool { return slices.Equal(other, listing) }) {
			sites, listings = append(sites, site), append(listings, listing)
		}
	}
	return sites
}

// addSite adds a folder of packages, and then what its .pth files name.
func (s *search) addSite(site string) {
	s.add("", site)
	names := s.tree.List(site)
	for _, name := range names {
		if !strings.HasSuffix(name, ".pth") || strings.HasPrefix(name, ".") {
			continue
		}
		for line := range strings.Lines(s.text(path.Join(site, name))) {
			switch words := strings.Fields(line); {
			case len(words) == 0 || strings.HasPrefix(line, "#"):
			case len(words) > 1 && (strings.HasPrefix(line, "import ") || strings.HasPrefix(line, "import\t")):
				module, _, _ := strings.Cut(words[1], ";")
				if _, found := slices.BinarySearch(names, module+".py"); found && s.read < maxFiles {
					s.addFinder(site, module+".py")
				}
			default:
				s.addHostPath("", site, strings.TrimSpace(line))
			}
		}
	}
}

// addFinder adds the modules of an editable install that works by an import
// hook: setuptools' table, or the calls that the library editables writes.
func (s *search) addFinder(site, name string) {
	p, text := patterns(), s.text(path.Join(site, name))
	pairs := p.pair.FindAllStringSubmatch(p.mapping.FindString(text), maxPlaces)
	for _, pair := range append(pairs, p.call.FindAllStringSubmatch(text, maxPlaces)...) {
		place := strings.TrimSuffix(unquote(pair[2]), ".py")
		if base := len(place) - len("/__init__"); base > 0 && strings.HasSuffix(place, "__init__") {
			place = place[:base]
		}
		if module := unquote(pair[1]); module != "" {
			s.addHostPath(module, site, place)
		}
	}
}

var unescaper = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`)

func unquote(literal string) string { return unescaper.Replace(literal[1 : len(literal)-1]) }

// addHostPath adds a path that an installer wrote, if it leads into the project.
func (s *search) addHostPath(module, site, written string) {
	if !filepath.IsAbs(written) {
		if !path.IsAbs(written) && !strings.Contains(written, ":") { // as on another system
			s.add(module, path.Join(site, strings.ReplaceAll(written, `\`, "/")))
		}
		return
	}
	for _, root := range s.roots {
		if rel, err := filepath.Rel(root, written); err == nil {
			s.add(module, filepath.ToSlash(rel))
		}
	}
}

func (s *search) add(module, rel string) {
	place := Place{module, rel}
	outside := rel == ".." || strings.HasPrefix(rel, "../") || strings.Contains(module+rel, "\x00")
	if !outside && place != (Place{"", "."}) && len(s.places) < maxPlaces && !slices.Contains(s.places, place) {
		s.places = append(s.places, place)
	}
}

func (s *search) text(name string) string {
	if s.read++; s.read > maxFiles {
		return ""
	}
	return strings.TrimPrefix(s.tree.Read(name, maxFileSize), "\ufeff")
}
