// Command nodesuite runs Node's own tests of seven modules on the wasm engine.
// run.sh fetches the tests and starts it. Arguments are patterns for the names
// of the tests to run, such as 'test-fs-read*'.
//
// A test counts if the node on PATH passes it without skipping it. Here it must
// do the same, and 90% of all that count must. failing.txt says why each of the
// others fails.
package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

const (
	requiredPercent = 90
	nodeTimeout     = 2 * time.Minute // what Node's own runner allows
	passedMark      = "passed"
)

var (
	//go:embed driver.js
	driver string
	//go:embed helpers.js
	helpers string
)

var (
	flagsLine   = regexp.MustCompile(`(?m)^// Flags:(.*)$`)
	skippedLine = regexp.MustCompile(`(?m)^1\.\.0 # Skipped`)
)

type suite struct {
	dir         string // holds test/, and gets logs/
	timeout     time.Duration
	resume      bool
	nodeVersion string
	runner      *ijfw.Runner
}

func main() {
	log.SetFlags(0)
	var s suite
	flag.StringVar(&s.dir, "dir", "", "a writable `folder` that holds Node's test folder")
	flag.DurationVar(&s.timeout, "timeout", nodeTimeout, "the limit for each test")
	flag.BoolVar(&s.resume, "resume", false, "keep the earlier results of tests that passed or are known to fail")
	flag.Parse()
	if err := s.run(flag.Args()); err != nil {
		log.Fatal("nodesuite: ", err)
	}
}

func (s *suite) run(patterns []string) error {
	names, err := s.tests(patterns)
	if err != nil {
		return err
	}
	version, err := exec.CommandContext(context.Background(), "node", "--version").Output()
	if err != nil {
		return fmt.Errorf("node says which tests count: %w", err)
	}
	s.nodeVersion = strings.TrimSpace(string(version))
	if s.runner, err = ijfw.New(); err != nil {
		return err
	}
	defer func() { _ = s.runner.Close() }()
	score := scoreboard{}
	for _, name := range names {
		counts, err := remember(s.logPath("node-"+s.nodeVersion, name), func(string) bool { return true }, func() (string, error) { return s.onNode(name) })
		if err != nil {
			return err
		}
		if !counts {
			continue
		}
		_, known := failing[name]
		keep := func(outcome string) bool { return s.resume && (outcome == passedMark || known) }
		passed, err := remember(s.logPath("wasm", name), keep, func() (string, error) { return s.onWasm(name) })
		if err != nil {
			return err
		}
		score.add(name, passed)
		if passed && known {
			fmt.Println("listed in failing.txt, but passes:", name)
		} else if !passed && !known {
			fmt.Println("FAIL", name)
		}
	}
	total := score.total()
	fmt.Printf("\nOf %d tests, node %s passes %d.\n\n%s\nLogs are in %s\n", len(names), s.nodeVersion, total.counted, score, s.logPath())
	if total.rate() < requiredPercent {
		return fmt.Errorf("fewer than %d%% passed", requiredPercent)
	}
	return nil
}

func (s *suite) tests(patterns []string) (names []string, err error) {
	entries, err := os.ReadDir(filepath.Join(s.dir, "test", "parallel"))
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		matches := func(pattern string) bool {
			matched, _ := path.Match(pattern, entry.Name())
			return matched
		}
		if moduleOf(entry.Name()) != "" && (len(patterns) == 0 || slices.ContainsFunc(patterns, matches)) {
			names = append(names, entry.Name())
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("no test matches %q", patterns)
	}
	return names, nil
}

func (s *suite) logPath(parts ...string) string {
	return filepath.Join(s.dir, "logs", filepath.Join(parts...))
}

// remember reports whether a test passed. Its outcome is kept in file, and it
// runs only if there is none that is good to keep.
func remember(file string, keep func(outcome string) bool, run func() (string, error)) (bool, error) {
	if saved, err := os.ReadFile(file); err == nil && keep(string(saved)) {
		return string(saved) == passedMark, nil
	}
	outcome, err := run()
	if err == nil {
		err = os.MkdirAll(filepath.Dir(file), 0o750)
	}
	if err == nil {
		err = os.WriteFile(file, []byte(outcome), 0o600)
	}
	return outcome == passedMark, err
}

// outcomeOf gives passedMark, or else what the test printed.
func outcomeOf(succeeded bool, output string) string {
	if succeeded && !skippedLine.MatchString(output) {
		return passedMark
	}
	return output + "\n"
}

func (s *suite) onNode(name string) (string, error) {
	file := filepath.Join(s.dir, "test", "parallel", name)
	source, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	var args []string
	if line := flagsLine.FindSubmatch(source); line != nil {
		args = strings.Fields(string(line[1]))
	}
	ctx, cancel := context.WithTimeout(context.Background(), nodeTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "node", append(args, file)...)
	cmd.Dir, cmd.WaitDelay = s.dir, time.Second
	output, err := cmd.CombinedOutput()
	if failure := new(exec.Error); errors.As(err, &failure) {
		return "", err
	}
	return outcomeOf(err == nil, string(output)), nil
}

func (s *suite) onWasm(name string) (string, error) {
	res, err := s.runner.Run(context.Background(), ijfw.Request{
		Language: ijfw.JavaScript,
		Script:   helpers + driver,
		Args:     []string{"/project/test/parallel/" + name},
		Policy: policy.Policy{
			ProjectRoot: s.dir, Cwd: policy.CwdProject, Overlay: true,
			AllowRun:  []string{"touch", "date"},
			ReadPaths: []string{"/proc/sys/kernel/hostname"}, // a file whose size is given as 0
			Env:       map[string]string{"NODE_TEST_DIR": "/scratch", "NODE_SKIP_FLAG_CHECK": "1"},
			Timeout:   s.timeout, Memory: 2 * policy.GiB, Disk: 16 * policy.GiB, // some tests make sparse files
		},
	})
	if err != nil {
		return "", err
	}
	return outcomeOf(res.OK(), res.Stdout+res.Stderr+string(res.Reason)), nil
}
