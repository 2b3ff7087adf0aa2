package manual

import (
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"
)

const root = "../.."

// A page is a Markdown file, split into fenced blocks and the prose around them.
type page struct {
	path   string // from the repository's root, with slashes
	prose  string
	blocks []block
}

type block struct {
	line     int
	language string
	text     string
	lead     string // the prose since the block before
	opening  bool   // it comes before the page's first section
}

func readPage(t *testing.T, name string) page {
	t.Helper()
	return parsePage(name, read(t, name))
}

func parsePage(name, text string) page {
	p := page{path: name}
	var open *block
	lead, opening := "", true
	for i, line := range strings.SplitAfter(text, "\n") {
		language, fence := strings.CutPrefix(strings.TrimSpace(line), "```")
		switch {
		case fence && open == nil:
			open = &block{line: i + 1, language: language, lead: strings.TrimSpace(lead), opening: opening}
		case fence:
			p.blocks = append(p.blocks, *open)
			open, lead = nil, ""
		case open != nil:
			open.text += line
		default:
			p.prose += line
			lead += line
			opening = opening && !strings.HasPrefix(line, "## ")
		}
	}
	return p
}

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(path.Join(root, name))
	must(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// files lists the repository's own files whose names end in suffix.
func files(t *testing.T, suffix string) []string {
	t.Helper()
	var names []string
	must(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		base := entry.Name()
		if entry.IsDir() && (base[0] == '.' || base == "node_modules" || base == "testdata" || name == "assets" || name == "internal/licenses/texts") {
			return fs.SkipDir
		}
		if !entry.IsDir() && strings.HasSuffix(base, suffix) {
			names = append(names, name)
		}
		return nil
	}))
	return names
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
