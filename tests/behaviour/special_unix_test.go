//go:build unix

package behaviour

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	ijfw "github.com/ijfw/ijfw-wasm"
)

func TestSpecialFilesDoNotHangARun(t *testing.T) {
	script := both{
		python: `
import os
for name in sorted(os.listdir("/project")):
    for mode in "r", "a":
        try:
            open("/project/" + name, mode).close()
            print(name, mode)
        except PermissionError:
            pass`,
		js: `
const fs = require("fs");
for (const name of fs.readdirSync("/project")) {
  for (const mode of ["r", "a"]) {
    try {
      fs.closeSync(fs.openSync("/project/" + name, mode));
      console.log(name, mode);
    } catch (error) {
      if (error.code !== "EACCES") throw error;
    }
  }
}`,
	}
	for name, create := range map[string]func(t *testing.T, path string){
		"fifo": func(t *testing.T, path string) { must(t, syscall.Mkfifo(path, 0o666)) },
		"device": func(t *testing.T, path string) {
			null, err := os.Stat(os.DevNull)
			must(t, err)
			if err := syscall.Mknod(path, syscall.S_IFCHR|0o666, int(null.Sys().(*syscall.Stat_t).Rdev)); err != nil {
				t.Skipf("needs the right to make a device: %v", err)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			project := folder(t, "plain", "")
			create(t, filepath.Join(project, "special"))
			must(t, os.Symlink("special", filepath.Join(project, "link")))
			script.each(t, func(t *testing.T, req ijfw.Request) {
				req.Policy.ProjectRoot, req.Policy.AllowedPaths = project, []string{project}
				wantOutput(t, req, "plain r\nplain a\n")
			})
		})
	}
}
