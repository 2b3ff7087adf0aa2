package manual

import (
	"fmt"
	"net/url"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

var (
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

// links returns the page's relative links, with their paths from the repository's root.
func (p page) links(t *testing.T) []*url.URL {
	var found []*url.URL
	for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(p.prose, ""), -1) {
		target, err := url.Parse(match[1])
		must(t, err)
		switch {
		case target.IsAbs():
			continue
		case target.Path == "":
			target.Path = p.path
		default:
			target.Path = path.Join(path.Dir(p.path), target.Path)
		}
		found = append(found, target)
	}
	return found
}

// anchors returns the names that GitHub gives the page's headings.
func (p page) anchors() map[string]bool {
	names := map[string]bool{}
	for _, match := range heading.FindAllStringSubmatch(p.prose, -1) {
		title := strings.ToLower(link.ReplaceAllString(match[1], ""))
		plain := strings.ReplaceAll(punctuation.ReplaceAllString(title, ""), " ", "-")
		name := plain
		for n := 1; names[name]; n++ {
			name = fmt.Sprintf("%s-%d", plain, n)
		}
		names[name] = true
	}
	return names
}

func TestLinksResolve(t *testing.T) {
	for _, name := range files(t, ".md") {
		for _, target := range readPage(t, name).links(t) {
			if _, err := os.Stat(path.Join(root, target.Path)); err != nil {
				t.Errorf("%s links to %s, which does not exist", name, target.Path)
			} else if target.Fragment != "" && path.Ext(target.Path) == ".md" && !readPage(t, target.Path).anchors()[target.Fragment] {
				t.Errorf("%s links to #%s, which is no heading of %s", name, target.Fragment, target.Path)
			}
		}
	}
}

func TestEveryPageIsListed(t *testing.T) {
	listed := map[string]bool{}
	for _, name := range []string{"docs/README.md", "CONTRIBUTING.md"} {
		for _, target := range readPage(t, name).links(t) {
			listed[target.Path] = true
		}
	}
	for _, name := range files(t, ".md") {
		if strings.HasPrefix(name, "docs/") && !listed[name] {
			t.Errorf("neither docs/README.md nor CONTRIBUTING.md links to %s", name)
		}
	}
}

func TestCitedTestsExist(t *testing.T) {
	const testName = `((?:Test|Benchmark|Fuzz|Example)[A-Z_]\w*)`
	declaration, citation := regexp.MustCompile(`(?m)^func `+testName+`\(`), regexp.MustCompile(`\b`+testName)
	declared := map[string]bool{}
	for _, name := range files(t, "_test.go") {
		for _, match := range declaration.FindAllStringSubmatch(read(t, name), -1) {
			declared[match[1]] = true
		}
	}
	for _, name := range files(t, ".md") {
		p := readPage(t, name)
		code := codeSpan.FindAllString(p.prose, -1)
		for _, b := range p.blocks {
			if b.language == "sh" {
				code = append(code, b.text)
			}
		}
		for _, cited := range citation.FindAllString(strings.Join(code, "\n"), -1) {
			if !declared[cited] {
				t.Errorf("%s names %s, which no Go test file declares", name, cited)
			}
		}
	}
}
