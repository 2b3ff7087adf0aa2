//go:build linux

package native

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/policy"
)

func mounts(kind policy.Sandbox) bool { return kind == policy.Bwrap || kind == policy.Nsjail }

func TestEachWrapperGivesTheViewsOrSaysWhyNot(t *testing.T) {
	eachWrapper(t, func(t *testing.T, kind policy.Sandbox) {
		project := folder(t, "a.txt", "text", "out/keep", "", "logs/file", "")
		j := python(`
import glob, os
print(glob.glob("/project/*.txt"), open(os.environ["IJFW_PROJECT_ROOT"] + "/a.txt").read())
if os.path.isdir("/project"):
    open("made", "w").close()
    os.rename("made", "/scratch/moved")
    open("/project/out/new", "w").close()
    print(os.getcwd(), os.listdir(os.environ["HOME"]), os.listdir("/project/logs"), os.access("/project/a.txt", os.W_OK))
`).under(kind)
		j.Policy.ProjectRoot, j.Policy.AllowedPaths, j.Protected = project, []string{project + "/out"}, []string{project + "/logs"}
		res := j.run(t)
		warnings := strings.Join(res.Warnings, "\n")
		if !mounts(kind) {
			if res.stdout != "[] text\n" || !strings.Contains(warnings, "names /project") || !strings.Contains(warnings, string(kind)+" cannot mount") {
				t.Errorf("got %+v", res)
			}
			j.Source = []byte(`print("my/project", "/projects", "~/scratch")`)
			if res := j.run(t); res.Warnings != nil {
				t.Errorf("a script that names neither path got %q", res.Warnings)
			}
			return
		}
		if _, err := os.Stat(project + "/out/new"); err != nil || warnings != "" || res.stdout != "['/project/a.txt'] text\n/scratch ['moved'] [] False\n" {
			t.Errorf("got %+v, %v", res, err)
		}
	})
}

// readsOf prints which of its arguments can be read, in the project under each of its names.
const readsOf = `
import os, sys
def reads(path):
    try: return bool(open(path).read())
    except OSError: return False
roots = [root for root in (os.environ["IJFW_PROJECT_ROOT"], "/" + "project") if os.path.isdir(root)]
print(*(name for name in sys.argv[1:] if any(reads(root + "/" + name) for root in roots)))
`

func TestEachWrapperHides(t *testing.T) {
	eachWrapper(t, func(t *testing.T, kind policy.Sandbox) {
		names := []string{".env", "deep/er/key.pem", "public.pem", "secrets/a", "secrets/granted/b", "target", "shown"}
		project := folder(t)
		for _, name := range names {
			must(t, os.MkdirAll(project+"/"+name[:strings.LastIndex(name, "/")+1], 0o755))
			must(t, os.WriteFile(project+"/"+name, []byte("text"), 0o644))
		}
		must(t, os.Symlink(".env", project+"/to-hidden"))
		must(t, os.Symlink("target", project+"/hidden-link"))
		j := python(readsOf).under(kind)
		j.Args = append(names, "to-hidden", "hidden-link")
		j.Policy.ProjectRoot, j.Policy.ReadPaths = project, []string{project + "/secrets/granted"}
		j.prints(t, strings.Join(j.Args, " ")+"\n")
		j.Policy.Hide = []string{".env", "*.pem", "!public.pem", "/secrets/", "hidden-link"}
		j.prints(t, "public.pem shown\n")
		if mounts(kind) {
			j.Source = []byte(`import os; print(os.access("/project/secrets", os.R_OK), os.access("/project/deep", os.R_OK))`)
			j.prints(t, "False True\n")
		}
	})
}

func TestEachWrapperKeepsAHiddenFileInPlace(t *testing.T) {
	eachWrapper(t, func(t *testing.T, kind policy.Sandbox) {
		project := folder(t, "config/prod/key", "text", "other/file", "")
		j := python(`
import os
os.chdir(os.environ["IJFW_PROJECT_ROOT"])
for name in "config/prod/key", "config/prod", "config", "other":
    try: os.rename(name, name + "2"); print(name)
    except OSError: pass
open("config/new", "w").close()
`).under(kind)
		j.Policy.ProjectRoot, j.Policy.AllowedPaths, j.Policy.Hide = project, []string{project}, []string{"/config/prod/key"}
		if !mounts(kind) {
			j.refused(t, engine.CodeUnsupported, "allow a narrower path")
		} else {
			j.prints(t, "other\n")
		}
	})
}

func TestHidingHasACap(t *testing.T) {
	var files []string
	for i := range maxMasks + 1 {
		files = append(files, fmt.Sprintf("keys/%d.pem", i), "")
	}
	j := python("print(1)")
	j.Policy.ProjectRoot, j.Policy.Hide = folder(t, files...), []string{"*.pem"}
	j.refused(t, engine.CodeUnsupported, "more than 500 paths")
	j.Policy.Hide = []string{"*.pem", "keys"}
	if found, err := hiddenPaths(t.Context(), &j.Request); err != nil || !slices.Equal(found, []string{j.Policy.ProjectRoot + "/keys"}) {
		t.Errorf("got %q, %v", found, err)
	}
}

func TestProgramsNeedAFullWrapper(t *testing.T) {
	open := func(e *Engine) error {
		return withRequest(nil, func(req *engine.Request) error {
			req.Policy.AllowRun, req.Policy.AllowDegraded = []string{"sh"}, true
			programs, _, err := e.OpenPrograms(t.Context(), req)
			if err == nil {
				programs.Close()
			}
			return err
		})
	}
	if err := open(New(Config{})); errors.Is(err, engine.CodeSandboxUnavailable) {
		t.Skip(err)
	} else {
		must(t, err)
	}
	e := New(Config{})
	for i := range e.wrappers {
		e.wrappers[i].Gap = func() string { return "it leaves the network open" }
	}
	if err := open(e); !errors.Is(err, engine.CodeSandboxUnavailable) || !strings.Contains(err.Error(), "leaves the network open") {
		t.Errorf("got %v", err)
	}
}

func TestEachWrapperHidesAShortName(t *testing.T) {
	project, image := folder(t), folder(t, "image", strings.Repeat("\x00", 4<<20))+"/image"
	for _, args := range [][]string{{"mkntfs", "-FQq", image}, {"ntfs-3g", image, project}} {
		if out, err := exec.Command(args[0], args[1:]...).CombinedOutput(); err != nil {
			t.Skipf("needs ntfs-3g and the right to mount: %v: %s", err, out)
		}
	}
	t.Cleanup(func() { must(t, exec.Command("umount", project).Run()) })
	must(t, errors.Join(os.WriteFile(project+"/.env", []byte("text"), 0o644), os.WriteFile(project+"/shown", []byte("text"), 0o644)))
	must(t, syscall.Setxattr(project+"/.env", "system.ntfs_dos_name", []byte("ENV~1"), 0))
	eachWrapper(t, func(t *testing.T, kind policy.Sandbox) {
		j := python(readsOf).under(kind)
		j.Args, j.Policy.ProjectRoot = []string{".env", "ENV~1", "shown"}, project
		j.prints(t, ".env ENV~1 shown\n")
		if j.Policy.Hide = []string{".env"}; kind == policy.Landlock {
			j.prints(t, "shown\n")
		} else {
			j.refused(t, engine.CodeUnsupported, "other names")
		}
	})
}
