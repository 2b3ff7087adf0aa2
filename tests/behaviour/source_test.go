package behaviour

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

func TestScriptsAsPeopleSaveThem(t *testing.T) {
	// Each prints a literal that spans two lines, then fails on its fourth.
	scripts := map[string]string{
		".py":  "# coding: utf-8\nprint(ascii('''é\n€'''))\nraise ValueError('voilà')\n",
		".js":  "// a comment\nconsole.log(escape(`é\n€`));\nthrow new Error('voilà');\n",
		".mjs": "import 'node:fs';\nconsole.log(escape(`é\n€`));\nthrow new Error('voilà');\n",
	}
	encoded := func(e encoding.Encoding, text string) string {
		s, err := e.NewEncoder().String(text)
		must(t, err)
		return s
	}
	for ext, clean := range scripts {
		_, rest, _ := strings.Cut(clean, "\n")
		crlf := strings.ReplaceAll(clean, "\n", "\r\n")
		forms := map[string]string{
			"clean":              clean,
			"bom":                "\ufeff" + clean,
			"crlf":               crlf,
			"shebang":            "#!/usr/bin/env thing\n" + rest,
			"bom and shebang":    "\ufeff#!/usr/bin/env thing\r\n" + rest,
			"powershell":         encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), crlf),
			"utf-16be":           encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), clean),
			"utf-16 without bom": encoded(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), clean),
			"utf-32":             encoded(utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), clean),
		}
		want := "%E9%0A%u20AC\n"
		if ext == ".py" {
			want = `'\xe9\n\u20ac'` + "\n"
			declared := "# -*- coding: cp1252 -*-\n" + rest
			forms["coding line"] = encoded(charmap.Windows1252, declared)
			forms["stale coding line"] = encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), declared)
		}
		for form, script := range forms {
			for _, name := range []string{"job" + ext, "mes scripts/résumé 1" + strings.ToUpper(ext)} {
				project := folder(t, name, script)
				res := run(t, ijfw.Request{Script: script, FileName: filepath.Join(project, name), Policy: policy.Policy{ProjectRoot: project}})
				if res.Stdout != want || res.ExitCode != 1 || !strings.Contains(res.Stderr, "Error('voilà')") || !strings.Contains(res.Stderr, "4") {
					t.Errorf("%s, %s: %s", name, form, describe(res))
				}
			}
		}
	}
}

func TestBinaryFilesAreRefused(t *testing.T) {
	for _, name := range []string{"docs/site/logo.png", "archive/invoices.zip", "logs/access.1.log.gz", "data/depot.sqlite"} {
		_, err := runner.Run(t.Context(), ijfw.Request{Script: read(t, "testdata/project", name), FileName: "job.py"})
		if !errors.Is(err, ijfw.ErrBadRequest) || !strings.Contains(err.Error(), `"job.py" is a binary file`) {
			t.Errorf("%s: %v", name, err)
		}
	}
	wantOutput(t, js("console.log('a\x00b\x01'.length)"), "4\n")
}
