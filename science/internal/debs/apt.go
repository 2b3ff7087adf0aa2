package debs

import (
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"
)

// aptMirrors returns the Debian archives that apt is set up to use, given the system's
// root. Other repositories would not have the packages, and are not asked.
func aptMirrors(root fs.FS) (mirrors []string) {
	var add func(uri string, follow bool)
	add = func(uri string, follow bool) {
		if list, ok := strings.CutPrefix(uri, "mirror+file:"); ok && follow {
			for _, words := range linesOf(root, strings.TrimLeft(list, "/")) {
				add(words[0], false)
			}
		}
		uri = strings.TrimRight(uri, "/")
		if u, err := url.Parse(uri); err == nil && isWeb(u) && !slices.Contains(mirrors, uri) {
			mirrors = append(mirrors, uri)
		}
	}
	lists, _ := fs.Glob(root, "etc/apt/sources.list.d/*")
	for _, name := range append([]string{"etc/apt/sources.list"}, lists...) {
		var sources []source
		switch path.Ext(name) {
		case ".list":
			sources = oneLineSources(root, name)
		case ".sources":
			sources = stanzaSources(root, name)
		}
		for _, s := range sources {
			for _, uri := range s.uris {
				named := s.debianKey || strings.Contains(path.Base(uri), "debian")
				if named && slices.ContainsFunc(s.suites, isDebianSuite) && slices.Contains(s.components, "main") {
					add(uri, true)
				}
			}
		}
	}
	return mirrors
}

func isDebianSuite(suite string) bool {
	return slices.Contains(strings.Fields("bullseye bookworm trixie forky duke sid oldoldstable oldstable stable testing unstable"), suite)
}

func isWeb(u *url.URL) bool { return (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" }

// source is an entry of sources.list(5).
type source struct {
	uris, suites, components []string
	debianKey                bool // it is signed by Debian's own
}

func isDebianKey(word string) bool { return strings.Contains(word, "debian-archive") }

func oneLineSources(root fs.FS, name string) (sources []source) {
	for _, words := range linesOf(root, name) {
		rest := words[1:]
		if len(rest) > 0 && rest[0][0] == '[' {
			rest = rest[1+slices.IndexFunc(rest, func(word string) bool { return strings.HasSuffix(word, "]") }):]
		}
		if words[0] == "deb" && len(rest) > 2 {
			sources = append(sources, source{rest[:1], rest[1:2], rest[2:], slices.ContainsFunc(words, isDebianKey)})
		}
	}
	return sources
}

func stanzaSources(root fs.FS, name string) (sources []source) {
	text, _ := fs.ReadFile(root, name)
	fields, key := map[string][]string{}, ""
	for line := range strings.Lines(string(text) + "\n\n") {
		switch {
		case strings.TrimSpace(line) == "":
			if slices.Contains(fields["types"], "deb") && !slices.Contains(fields["enabled"], "no") {
				sources = append(sources, source{fields["uris"], fields["suites"], fields["components"], slices.ContainsFunc(fields["signed-by"], isDebianKey)})
			}
			clear(fields)
		case line[0] == ' ', line[0] == '\t':
			fields[key] = append(fields[key], strings.Fields(line)...)
		case line[0] != '#':
			label, value, _ := strings.Cut(line, ":")
			key = strings.ToLower(label)
			fields[key] = strings.Fields(value)
		}
	}
	return sources
}

// linesOf returns the words of each line that has any, without comments.
func linesOf(root fs.FS, name string) (lines [][]string) {
	text, _ := fs.ReadFile(root, name)
	for line := range strings.Lines(string(text)) {
		line, _, _ = strings.Cut(line, "#")
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, words)
		}
	}
	return lines
}
