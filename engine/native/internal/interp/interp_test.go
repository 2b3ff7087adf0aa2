//go:build unix

package interp

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ijfw/ijfw-wasm/engine"
)

// layout holds a file, or with "->" a link, at each path. @ stands for its root.
var layout = map[string]string{
	"home/.ssh/key":                                   "",
	"home/bin/python3":                                "",
	"home/.local/bin/python3":                         "",
	"home/.local/lib/python3.12/os.py":                "",
	"home/.pyenv/shims/python3":                       "#!/bin/sh\nexport PYENV_ROOT=@/home/.pyenv\nexit 1\n",
	"home/.pyenv/version":                             "3.9\n",
	"home/.pyenv/versions/3.9.2/bin/python3":          "",
	"home/.pyenv/versions/3.9.10/bin/python3":         "",
	"home/.pyenv/versions/3.9.10/lib/python3/os.py":   "",
	"home/.asdf/shims/node":                           "#!/bin/sh\nexec asdf exec node\n",
	"home/.asdf/bin/asdf":                             "#!/bin/sh\n[ \"$PWD\" = / ] && echo @/nvm/bin/$2\n",
	"home/.volta/bin/node":                            "->volta-shim",
	"home/.volta/bin/volta-shim":                      "",
	"home/.volta/bin/volta":                           "#!/bin/sh\necho @/nvm/bin/$2\n",
	"home/.wayland/runtime/python/bin/python3":        "",
	"nvm/bin/node":                                    "",
	"nvm/include/node/node.h":                         "",
	"conda/bin/python":                                "",
	"conda/lib/python3.13/os.py":                      "",
	"two/bin/python":                                  "",
	"two/lib/python2.7/os.py":                         "",
	"usr/local/bin/node":                              "",
	"usr/local/include/node/node.h":                   "",
	"usr/local/var/postgres/data":                     "",
	"mac/bin/python3":                                 "\xca\xfe\xba\xbe" + strings.Repeat("\x00", 16<<10) + "/usr/lib/libxcselect.dylib",
	"Xcode-26.app/Contents/Developer/usr/bin/python3": "->@/conda/bin/python",
	"stub/Microsoft/WindowsApps/python3":              "",
	"store/Microsoft/WindowsApps/python3":             "",
	"store/Microsoft/WindowsApps/PythonSoftwareFoundation.Python.3.13_qbz5n2kfra8p0/python3": "",
	"project/.python-version":   "../../../project/.venv\n",
	"project/.venv/bin/python3": "->@/conda/bin/python",
	"project/.venv/pyvenv.cfg":  "home = @/home/.ssh/bin\n",
}

func TestFind(t *testing.T) {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	expand := strings.NewReplacer("@", root).Replace
	for name, content := range layout {
		path := filepath.Join(root, name)
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if target, ok := strings.CutPrefix(expand(content), "->"); ok {
			err = errors.Join(err, os.Symlink(target, path))
		} else {
			err = errors.Join(err, os.WriteFile(path, []byte(target), 0o755))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(root)
	for _, c := range []struct {
		name, env        string
		node, unconfined bool
		want             string // the path and then the other needs, or an error code
	}{
		{name: "pyenv", env: "PATH=@/home/.pyenv/shims", want: "@/home/.pyenv/versions/3.9.10/bin/python3 @/home/.pyenv/versions/3.9.10"},
		{name: "pyenv variable", env: "PATH=@/home/.pyenv/shims PYENV_VERSION=3.9.2", want: "@/home/.pyenv/versions/3.9.2/bin/python3"},
		{name: "home", env: "PATH=@/home/bin", want: "@/home/bin/python3"},
		{name: "local", env: "PATH=@/home/.local/bin", want: "@/home/.local/bin/python3 @/home/.local/lib/python3.12"},
		{name: "conda after Python 2", env: "PATH=@/two/bin:@/conda/bin", want: "@/conda/bin/python @/conda"},
		{name: "only Python 2", env: "PATH=@/two/bin", want: "PYTHON_NOT_ON_PATH"},
		{name: "relative entry", env: "PATH=conda/bin", want: "PYTHON_NOT_ON_PATH"},
		{name: "venv", env: "PATH=@/project/.venv/bin", want: "@/project/.venv/bin/python3 @/project/.venv @/conda"},
		{name: "venv unconfined", env: "PATH=@/project/.venv/bin", unconfined: true, want: "PYTHON_NOT_ON_PATH"},
		{name: "wayland", env: "PATH=@/conda/bin IJFW_HOST=wayland", want: "@/home/.wayland/runtime/python/bin/python3"},
		{name: "wayland missing", env: "PATH=@/conda/bin IJFW_HOST=wayland WAYLAND_HOME=@/two", want: "PYTHON_BUNDLED_MISSING"},
		{name: "wayland relative", env: "IJFW_HOST=wayland WAYLAND_HOME=home/.wayland", want: "PYTHON_HOST_PATH_INVALID"},
		{name: "nvm", node: true, env: "PATH=@/nvm/bin", want: "@/nvm/bin/node @/nvm"},
		{name: "asdf", node: true, env: "PATH=@/home/.asdf/shims", want: "@/nvm/bin/node @/nvm"},
		{name: "volta", node: true, env: "PATH=@/home/.volta/bin", want: "@/nvm/bin/node @/nvm"},
		{name: "a prefix with other packages' data", node: true, env: "PATH=@/usr/local/bin", want: "@/usr/local/bin/node"},
		{name: "xcrun", env: "PATH=@/mac/bin DEVELOPER_DIR=@/Xcode-26.app", want: "@/Xcode-26.app/Contents/Developer/usr/bin/python3 @/conda"},
		{name: "the Store's stub", env: "PATH=@/stub/Microsoft/WindowsApps:@/conda/bin", want: "@/conda/bin/python @/conda"},
		{name: "the Store's Python", env: "PATH=@/store/Microsoft/WindowsApps:@/conda/bin", want: "@/store/Microsoft/WindowsApps/python3"},
		{name: "no node", node: true, env: "PATH=@/conda/bin", want: "NODE_NOT_ON_PATH"},
	} {
		t.Run(c.name, func(t *testing.T) {
			for entry := range strings.FieldsSeq("HOME=@/home PYENV_VERSION= IJFW_HOST= WAYLAND_HOME= " + c.env) {
				name, value, _ := strings.Cut(entry, "=")
				t.Setenv(name, expand(value))
			}
			s := Search{Language: engine.Python, Project: root + "/project", Untrusted: Untrusted{root + "/project"}, Confined: !c.unconfined}
			if c.node {
				s.Language = engine.JavaScript
			}
			found, err := new(Finder).Find(t.Context(), s)
			if errors.Is(err, engine.Code(c.want)) {
				return
			}
			var want []string
			for path := range strings.FieldsSeq(c.want) {
				want = append(want, expand(path))
			}
			if err != nil || found.Path != want[0] || !slices.Equal(found.Needs, want) {
				t.Errorf("want %s, got %+v, %v", c.want, found, err)
			}
		})
	}
}
