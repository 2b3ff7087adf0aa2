package wire

import (
	"io/fs"
	"strings"
	"testing"
)

func TestFilesStayInTheScratchFolder(t *testing.T) {
	for files, fault := range map[string]string{
		`{"a/b.csv":"hi"}`:                   "",
		`{"./a/b.csv":{"base64":"aGk="}}`:    "",
		`{"/scratch/a/b.csv":"hi","c":""}`:   "",
		`{"../a":""}`:                        `the name "../a"`,
		`{"/etc/a":""}`:                      `the name "/etc/a"`,
		`{"a\\b":""}`:                        "give a path in the scratch folder",
		`{"":""}`:                            "give a path in the scratch folder",
		`{"a":"","a/b":""}`:                  "both as a file and as a folder",
		`{"a":"","./a":""}`:                  "twice",
		`{"a":"","a":""}`:                    "twice",
		`{"a":1}`:                            `files "a" must be text`,
		`{"a":null}`:                         "must be text",
		`{"a":{"base64":"aGk=","mode":"x"}}`: "must be text",
		`{"a":{"base64":"!"}}`:               "not standard base64",
		`[]`:                                 "files must be an object",
	} {
		r, err := Parse([]byte(`{"files":` + files + `}`))
		var tree fs.FS
		if err == nil {
			tree, err = r.Files.FS()
		}
		if wantFault(t, files, err, fault); err == nil {
			if data, err := fs.ReadFile(tree, "a/b.csv"); string(data) != "hi" {
				t.Errorf("%s holds %q, %v", files, data, err)
			}
		}
	}
	many := Files{}
	for i := range maxFiles + 1 {
		if _, err := many.FS(); err != nil && i == maxFiles {
			t.Error(err)
		}
		many[strings.Repeat("a", i+1)] = nil
	}
	_, err := many.FS()
	wantFault(t, "many files", err, "1000 is the most")
}
