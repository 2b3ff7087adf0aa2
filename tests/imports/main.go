// Command imports measures what the cache of compiled imports gains, as processor
// time over that of python3 and node, in turns.
//
//	go run ./tests/imports -binary ./ijfw-wasm -python python3.13 -packages DIR -node-project DIR
//
// The first folder must hold sympy and mpmath, and is copied. The second must have
// typescript and eslint in its node_modules. Either may be left out.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// warmRuns is how many runs a warm runner's time is averaged over.
const warmRuns = 3

var (
	binary      = flag.String("binary", "ijfw-wasm", "the `command` to measure")
	before      = flag.String("before", "", "another `build` to measure beside it")
	python      = flag.String("python", "python3.13", "the native `interpreter`")
	packages    = flag.String("packages", "", "a `folder` with sympy and mpmath")
	nodeProject = flag.String("node-project", "", "a `folder` with typescript and eslint in its node_modules")
	rounds      = flag.Int("rounds", 5, "how many `times` to measure each")
)

type measure struct {
	name string
	take func() (time.Duration, error)
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	if *packages == "" && *nodeProject == "" || *rounds < 1 {
		return errors.New("give -packages or -node-project, and at least one round")
	}
	work, err := os.MkdirTemp("", "ijfw-imports")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()

	if *packages != "" {
		plain, compiled := filepath.Join(work, "plain"), filepath.Join(work, "compiled")
		if err := cmp.Or(copyPackages(plain), copyPackages(compiled)); err != nil {
			return err
		}
		// -I has it write .pyc files whatever the environment says, and -S keeps other packages out.
		native := measure{"python3, with .pyc files", func() (time.Duration, error) {
			return spent(exec.Command(*python, "-I", "-S", "-c", "import sys; sys.path.append(sys.argv[1]); import sympy", compiled))
		}}
		compare(native, work, plain, "python", "import sympy")
	}
	for _, name := range []string{"typescript", "eslint"} {
		if script := "require('" + name + "')"; *nodeProject != "" {
			compare(measure{"node", func() (time.Duration, error) {
				cmd := exec.Command("node", "-e", script)
				cmd.Dir = *nodeProject
				return spent(cmd)
			}}, work, *nodeProject, "js", script)
		}
	}
	return nil
}

// copyPackages copies sympy and mpmath without their .pyc files.
func copyPackages(to string) error {
	for _, name := range []string{"sympy", "mpmath"} {
		if err := os.CopyFS(filepath.Join(to, name), os.DirFS(filepath.Join(*packages, name))); err != nil {
			return err
		}
	}
	return filepath.WalkDir(to, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != "__pycache__" {
			return err
		}
		return cmp.Or(os.RemoveAll(path), fs.SkipDir)
	})
}

// failedAnswer finds a failure in the output of batch, whose own status does not show it.
var failedAnswer = regexp.MustCompile(`"exitCode":[^0]|"error":`)

func spent(cmd *exec.Cmd) (time.Duration, error) {
	out, err := cmd.CombinedOutput()
	if err == nil && failedAnswer.Match(out) {
		err = errors.New("a run failed")
	}
	if err != nil {
		return 0, fmt.Errorf("%w: %.300q", err, out)
	}
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), nil
}

func compare(native measure, work, project, language, script string) {
	cache := filepath.Join(work, "cache")
	invoke := func(program, stdin, verb string, args ...string) (time.Duration, error) {
		cmd := exec.Command(program, append([]string{verb, "--no-log", "--timeout", "2m", "--project", project, "--lang", language}, args...)...)
		cmd.Env, cmd.Stdin = append(os.Environ(), "IJFW_WASM_CACHE="+cache), strings.NewReader(stdin)
		return spent(cmd)
	}
	once := func() (time.Duration, error) { return invoke(*binary, "", "run", "-c", script) }
	batch := func(runs int) (time.Duration, error) {
		return invoke(*binary, strings.Repeat(fmt.Sprintf("{\"script\": %q}\n", script), runs), "batch", "--jobs", "1")
	}
	measures := []measure{
		native,
		{"the command, first run", func() (time.Duration, error) {
			results, _ := filepath.Glob(filepath.Join(cache, "*", "results-*"))
			for _, dir := range results {
				_ = os.RemoveAll(dir)
			}
			return once()
		}},
		{"the command, second run", once},
		{"a warm runner", func() (time.Duration, error) {
			start, err := batch(2) // by which it has its own copy of the image
			more, failure := batch(2 + warmRuns)
			return (more - start) / warmRuns, cmp.Or(err, failure)
		}},
	}
	if *before != "" {
		measures = append(measures, measure{"the other build", func() (time.Duration, error) { return invoke(*before, "", "run", "-c", script) }})
	}

	times, errs := make([][]time.Duration, len(measures)), make([]error, len(measures))
	for range *rounds + 1 {
		for i, m := range measures {
			if errs[i] == nil {
				took, err := m.take()
				times[i], errs[i] = append(times[i], took), err
			}
		}
	}
	fmt.Println(script)
	for i, m := range measures {
		if err := cmp.Or(errs[i], errs[0]); err != nil {
			fmt.Printf("  %-26s failed: %v\n", m.name, err)
			continue
		}
		took := median(times[i][1:]) // the first round prepares
		fmt.Printf("  %-26s %6d ms  %5.2f×\n", m.name, took.Milliseconds(), took.Seconds()/median(times[0][1:]).Seconds())
	}
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}
