// Command packages installs real packages from their registries, and compares
// the main job of each on the wasm engine with the host's own interpreter.
//
//	go run ./tests/packages [-dir FOLDER] [PATTERN...]
//
// Each folder of testdata is a project in one language, and its files named
// job_* are the jobs. A job passes if it succeeds on both, prints the same, and
// gets no warning. A PATTERN such as 'python/*' or '*/job_click*' picks jobs.
package main

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

const jobTimeout = 5 * time.Minute

//go:embed all:testdata
var projects embed.FS

// A language says how to install a project's packages and how to run a job without the sandbox.
// Both commands start with the project's folder in place of PROJECT.
type language struct {
	folder    string
	engine    ijfw.Language
	list      string // the file that names the packages; they are installed again when it changes
	install   []string
	reference []string
}

var languages = []language{{
	folder:    "python",
	engine:    ijfw.Python,
	list:      "packages.txt",
	install:   strings.Fields("micromamba create --yes --quiet --override-channels -c conda-forge --prefix PROJECT/.venv --file PROJECT/packages.txt"),
	reference: []string{"PROJECT/.venv/bin/python3", "-B"},
}, {
	folder:    "javascript",
	engine:    ijfw.JavaScript,
	list:      "package-lock.json",
	install:   strings.Fields("npm ci --ignore-scripts --no-audit --no-fund"),
	reference: []string{"node", "--no-warnings"},
}}

func main() {
	log.SetFlags(0)
	cache, _ := os.UserCacheDir()
	dir := flag.String("dir", filepath.Join(cache, "ijfw-wasm-packages"), "the `folder` that keeps the installed projects")
	flag.Parse()
	if err := run(*dir, flag.Args()); err != nil {
		log.Fatal("packages: ", err)
	}
}

func run(dir string, patterns []string) (err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	runner, err := ijfw.New()
	if err != nil {
		return err
	}
	defer func() { _ = runner.Close() }()
	site, err := serveWeb(dir)
	if err != nil {
		return err
	}
	passed, failed := 0, 0
	for _, lang := range languages {
		jobs := lang.jobs(patterns)
		if len(jobs) == 0 {
			continue
		}
		project := filepath.Join(dir, lang.folder)
		if err := lang.prepare(project); err != nil {
			return err
		}
		for _, job := range jobs {
			if err := lang.compare(runner, site, project, filepath.Join(project, job)); err != nil {
				failed++
				fmt.Printf("FAIL %s/%s: %v\n", lang.folder, job, err)
			} else {
				passed++
				fmt.Printf("ok   %s/%s\n", lang.folder, job)
			}
		}
	}
	fmt.Printf("\n%d passed, %d failed\n", passed, failed)
	if failed > 0 || passed == 0 {
		return errors.New("not every job passed, or none was picked")
	}
	return nil
}

func (l language) jobs(patterns []string) (names []string) {
	all, _ := fs.Glob(projects, path.Join("testdata", l.folder, "job_*"))
	for _, file := range all {
		picks := func(pattern string) bool {
			matched, _ := path.Match(path.Join("testdata", pattern), file)
			return matched
		}
		if len(patterns) == 0 || slices.ContainsFunc(patterns, picks) {
			names = append(names, path.Base(file))
		}
	}
	return names
}

// prepare writes the project's files, and installs its packages unless they are there.
func (l language) prepare(project string) error {
	files, err := fs.Sub(projects, path.Join("testdata", l.folder))
	if err != nil {
		return err
	}
	wanted, err := fs.ReadFile(files, l.list)
	if err != nil {
		return err
	}
	stamp := filepath.Join(project, ".installed")
	installed, _ := os.ReadFile(stamp)
	current := bytes.Equal(installed, wanted)
	stale := []string{"."}
	if current {
		stale, _ = fs.Glob(files, "*")
	}
	for _, name := range stale {
		err = errors.Join(err, os.RemoveAll(filepath.Join(project, name)))
	}
	if err = errors.Join(err, os.CopyFS(project, files)); err != nil || current {
		return err
	}
	log.Printf("installing the packages of %s", project)
	if out, err := command(context.Background(), l.install, project).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", l.install[0], err, out)
	}
	return os.WriteFile(stamp, wanted, 0o600)
}

func command(ctx context.Context, words []string, project string) *exec.Cmd {
	words = slices.Clone(words)
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, "PROJECT", project)
	}
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Dir = project
	return cmd
}

// expected returns what a job prints outside the sandbox, where it also starts in an empty folder.
func (l language) expected(project, job string, env []string) (string, error) {
	scratch, err := os.MkdirTemp("", "job")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	ctx, cancel := context.WithTimeout(context.Background(), jobTimeout)
	defer cancel()
	var stderr strings.Builder
	cmd := command(ctx, l.reference, project)
	cmd.Args, cmd.Dir, cmd.Stderr = append(cmd.Args, job), scratch, &stderr
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + scratch, "IJFW_PROJECT_ROOT=" + project, "LANG=C.UTF-8", "TZ=UTC"}
	cmd.Env = append(cmd.Env, env...)
	out, err := cmd.Output()
	if err != nil || len(out) == 0 {
		return "", errors.Join(fmt.Errorf("it fails or prints nothing on the host too:\n%s%s", out, &stderr), err)
	}
	return string(out), nil
}

func (l language) compare(runner *ijfw.Runner, site *web, project, job string) error {
	p := policy.Policy{ProjectRoot: project, Timeout: jobTimeout, Env: map[string]string{"LANG": "C.UTF-8", "TZ": "UTC"}}
	want, err := l.expected(project, job, site.offer(job, &p))
	if err != nil {
		return err
	}
	source, err := os.ReadFile(job)
	if err != nil {
		return err
	}
	res, err := runner.Run(context.Background(), ijfw.Request{
		Language: l.engine,
		Script:   string(source),
		FileName: job,
		Policy:   p,
	})
	switch {
	case err != nil:
		return err
	case !res.OK() || len(res.Warnings) > 0:
		return fmt.Errorf("%s with code %d, and the warnings %q\n%s%s", res.Reason, res.ExitCode, res.Warnings, res.Stdout, res.Stderr)
	case res.Stdout != want:
		return firstDifference(res.Stdout, want)
	}
	return nil
}

func firstDifference(got, want string) error {
	ours, theirs := append(strings.Split(got, "\n"), "(the end)"), append(strings.Split(want, "\n"), "(the end)")
	line := 0
	for line < min(len(ours), len(theirs))-1 && ours[line] == theirs[line] {
		line++
	}
	return fmt.Errorf("line %d differs\n  wasm: %s\n  host: %s", line+1, ours[line], theirs[line])
}
