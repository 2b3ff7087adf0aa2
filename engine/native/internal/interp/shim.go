package interp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// behindShim returns the interpreter that a shim of the system or of a version manager would start,
// or path itself if that is no shim.
func (f *Finder) behindShim(ctx context.Context, s Search, path string) (string, error) {
	if isStoreStub(path) {
		return "", errors.New("it only opens the Microsoft Store")
	}
	binary, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	root, name := prefixOf(binary), filepath.Base(path)
	inShims := filepath.Base(filepath.Dir(binary)) == "shims"
	text := head(binary)
	switch base := strings.TrimSuffix(filepath.Base(binary), ".exe"); {
	case inShims && strings.Contains(text, "PYENV_ROOT"):
		return selected(root, filepath.Base(binary), os.Getenv("PYENV_VERSION"), s.Project, ".python-version")
	case inShims && strings.Contains(text, "NODENV_ROOT"):
		return selected(root, filepath.Base(binary), os.Getenv("NODENV_VERSION"), s.Project, ".node-version")
	case inShims && strings.Contains(text, "asdf"):
		return f.ask(ctx, s, path, name, filepath.Join(root, "bin", "asdf"), "asdf")
	case base == "volta-shim":
		return f.ask(ctx, s, path, name, filepath.Join(filepath.Dir(binary), "volta"), "volta")
	case base == "mise":
		return f.ask(ctx, s, path, name, binary)
	case isXcrunShim(binary, text):
		return developerTool(s.Untrusted, base)
	}
	return path, nil
}

// isStoreStub reports whether path is the alias that Windows puts on PATH in Python's place.
// A Python from the Store has the same alias, and beside it a folder named after its package.
func isStoreStub(path string) bool {
	dir := filepath.Dir(path)
	return strings.HasSuffix(strings.ToLower(filepath.ToSlash(dir)), "/microsoft/windowsapps") &&
		strings.HasPrefix(strings.ToLower(filepath.Base(path)), "python") &&
		matches(dir, "PythonSoftwareFoundation.Python*") == nil
}

// isXcrunShim reports whether the file, which starts with text, is one of the small programs in
// macOS's /usr/bin that start a developer tool. They need caches that no sandbox grants.
func isXcrunShim(path, text string) bool {
	const universal, thin, largest = "\xca\xfe\xba\xbe", "\xcf\xfa\xed\xfe", 1 << 20
	if !strings.HasPrefix(text, universal) && !strings.HasPrefix(text, thin) {
		return false
	}
	return strings.Contains(prefixOfFile(path, largest), "/usr/lib/libxcselect.dylib")
}

// developerTool looks for a tool where xcode-select(1) would.
func developerTool(untrusted Untrusted, name string) (string, error) {
	chosen := os.Getenv("DEVELOPER_DIR") // an Xcode, or the folder inside it
	for _, dir := range []string{
		filepath.Join(chosen, "Contents", "Developer"), chosen, "/var/select/developer_dir", "/var/db/xcode_select_link",
		"/Applications/Xcode.app/Contents/Developer", "/Library/Developer/CommandLineTools",
	} {
		if found := executables(filepath.Join(dir, "usr", "bin", name)); filepath.IsAbs(dir) && found != nil && !untrusted.Holds(found[0]) {
			return found[0], nil
		}
	}
	return "", errors.New("it stands for a developer tool that is not installed, which xcode-select --install would add")
}

// selected reads the choice of pyenv or nodenv from their files, which is far
// quicker than asking. Only the name of an installed version counts, never a path.
func selected(root, name, fromEnv, project, versionFile string) (string, error) {
	choices := strings.Split(fromEnv, ":")
	if project != "" {
		choices = append(choices, strings.Fields(head(filepath.Join(project, versionFile)))...)
	}
	choices = append(choices, strings.Fields(head(filepath.Join(root, "version")))...)
	versions := filepath.Join(root, "versions")
	for _, choice := range choices {
		if choice == "system" {
			break
		}
		if choice == "" || choice[0] == '.' || strings.ContainsAny(choice, `/\*?[`) {
			continue
		}
		// "3.12" means the latest 3.12.x.
		later := matches(versions, choice+".*")
		slices.SortFunc(later, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(b, a)) })
		for _, dir := range append([]string{filepath.Join(versions, choice)}, later...) {
			if found := executables(filepath.Join(dir, "bin", name)); found != nil {
				return found[0], nil
			}
		}
	}
	return "", fmt.Errorf("no version selected in %s has %s", root, name)
}

// ask runs "which" in the first of the managers that exists. It does so away from
// the project, whose settings could otherwise name programs to run.
func (f *Finder) ask(ctx context.Context, s Search, shim, name string, managers ...string) (string, error) {
	if s.Untrusted.Holds(shim) {
		return "", errors.New("it is a shim inside the project or a writable path")
	}
	if answer, ok := f.answers.Load(shim); ok && exists(answer.(string)) {
		return answer.(string), nil
	}
	for _, manager := range managers {
		program, err := s.Untrusted.Program(manager)
		if err != nil {
			continue
		}
		ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
		defer cancel()
		cmd := exec.CommandContext(ctx, program, "which", name)
		cmd.Dir, cmd.WaitDelay = filepath.VolumeName(program)+string(filepath.Separator), time.Second
		path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
			return !filepath.IsAbs(dir) || s.Untrusted.Holds(dir)
		})
		cmd.Env = append(cmd.Environ(), "PATH="+strings.Join(path, string(filepath.ListSeparator)))
		out, err := cmd.Output()
		if err != nil {
			return "", fmt.Errorf("%s which %s: %w", program, name, err)
		}
		answer := strings.TrimSpace(string(out))
		if !filepath.IsAbs(answer) || answer == shim || executables(answer) == nil {
			return "", fmt.Errorf("%s which %s gave %q, which is no interpreter", program, name, answer)
		}
		f.answers.Store(shim, answer)
		return answer, nil
	}
	return "", fmt.Errorf("it is a shim of %s, which was not found", filepath.Base(managers[0]))
}
