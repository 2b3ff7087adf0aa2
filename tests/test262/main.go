// Command test262 runs ECMAScript's conformance suite on the wasm engine and on
// QuickJS without our patches, and prints the tests on which they differ.
// guest/test-quickjs.sh builds that QuickJS and starts this.
//
// It fails if a test that passes without our changes does not pass with them.
// A test runs once, in sloppy mode unless it asks for strict.
package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"io/fs"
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

//go:embed driver.js
var driver string

type suite struct {
	dir        string
	unpatched  string
	skip       *regexp.Regexp
	onlyLosses bool
	timeout    time.Duration

	files   fs.FS
	project string // a copy of the tests, in which they are ES modules to whoever imports them
	runner  *ijfw.Runner

	inapplicable, ran, passed, lost, gained int
}

func main() {
	log.SetFlags(0)
	var s suite
	flag.StringVar(&s.dir, "dir", "", "the `folder` of test262, which holds harness and test")
	flag.StringVar(&s.unpatched, "unpatched", "", "the `program` run-test262, built from QuickJS without our patches")
	flag.Func("skip", "leave out the tests whose paths match this `pattern`", func(text string) (err error) {
		s.skip, err = regexp.Compile(text)
		return err
	})
	flag.BoolVar(&s.onlyLosses, "losses", false, "try unpatched QuickJS only on the tests that we fail")
	flag.DurationVar(&s.timeout, "timeout", 5*time.Minute, "the limit for each test")
	flag.Parse()
	if err := s.run(flag.Args()); err != nil {
		log.Fatal("test262: ", err)
	}
}

// run takes files and folders under test, and none means all.
func (s *suite) run(chosen []string) (err error) {
	s.files = os.DirFS(s.dir)
	if _, err := fs.Stat(s.files, "harness/assert.js"); err != nil {
		return fmt.Errorf("-dir must name a checkout of https://github.com/tc39/test262: %w", err)
	}
	if _, err := exec.LookPath(s.unpatched); err != nil {
		return fmt.Errorf("-unpatched must name QuickJS's run-test262: %w", err)
	}
	if s.project, err = os.MkdirTemp("", "test262"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(s.project) }()
	if err := os.WriteFile(filepath.Join(s.project, "package.json"), []byte(`{"type": "module"}`), 0o600); err != nil {
		return err
	}
	if s.runner, err = ijfw.New(); err != nil {
		return err
	}
	defer func() { _ = s.runner.Close() }()
	if len(chosen) == 0 {
		chosen = []string{"."}
	}
	for _, name := range chosen {
		if err := fs.WalkDir(s.files, path.Join("test", name), s.visit); err != nil {
			return err
		}
	}
	fmt.Printf("%d tests do not apply; of the other %d we pass %d: %d lost", s.inapplicable, s.ran, s.passed, s.lost)
	if !s.onlyLosses {
		fmt.Printf(", %d gained", s.gained)
	}
	fmt.Println()
	if s.lost > 0 {
		return errors.New("our changes fail tests that unpatched QuickJS passes")
	}
	return nil
}

// needsTestHost finds the use of threads and of document.all, which run-test262 adds to QuickJS for the suite's sake.
var needsTestHost = regexp.MustCompile(`\$262\.agent|IsHTMLDDA|atomicsHelper\.js`)

func (s *suite) visit(name string, entry fs.DirEntry, err error) error {
	if err != nil || entry.IsDir() || path.Ext(name) != ".js" || strings.Contains(name, "_FIXTURE") || (s.skip != nil && s.skip.MatchString(name)) {
		return err
	}
	source, err := fs.ReadFile(s.files, name)
	if err != nil {
		return err
	}
	if needsTestHost.Match(source) {
		s.inapplicable++
		return nil
	}
	t, err := s.prepare(name, source)
	if err != nil {
		return err
	}
	output, ok, err := s.runOurs(t)
	if err != nil {
		return err
	}
	s.ran++
	ok = t.passes(output, ok)
	if ok {
		s.passed++
	}
	switch {
	case ok && s.onlyLosses, ok == t.passes(s.runUnpatched(t)):
	case ok:
		s.gained++
		fmt.Println("gained", name)
	default:
		s.lost++
		first, _, _ := strings.Cut(output, "\n")
		fmt.Printf("LOST   %s: %.200s\n", name, first)
	}
	return nil
}

type test struct {
	name   string
	flags  []string
	throws string // the type of error that it must end with, if any
}

var (
	header   = regexp.MustCompile(`(?s)/\*---(.*?)---\*/`)
	flags    = regexp.MustCompile(`(?m)^\s*flags:\s*(\[[^\]]*|(?:-.*\s*)+)`)
	includes = regexp.MustCompile(`(?m)^\s*includes:\s*(\[[^\]]*|(?:-.*\s*)+)`)
	negative = regexp.MustCompile(`(?s)negative:.*?type:\s*(\w+)`)
	words    = regexp.MustCompile(`\w[\w./-]*`)
)

func listed(field *regexp.Regexp, text string) []string {
	if match := field.FindStringSubmatch(text); match != nil {
		return words.FindAllString(match[1], -1)
	}
	return nil
}

func (t test) has(flag string) bool { return slices.Contains(t.flags, flag) }

func (t test) passes(output string, ended bool) bool {
	if t.throws != "" {
		return !ended && strings.Contains(output, t.throws)
	}
	return ended && (!t.has("async") || strings.Contains(output, "Test262:AsyncTestComplete"))
}

// prepare writes the test into the project, after its harness and beside the files that it may import.
func (s *suite) prepare(name string, source []byte) (test, error) {
	head := string(header.Find(source))
	t := test{name: name, flags: listed(flags, head), throws: strings.Join(listed(negative, head), "")}
	var text []byte
	if t.has("onlyStrict") {
		text = []byte("'use strict';\n")
	}
	harness := append([]string{"assert.js", "sta.js"}, listed(includes, head)...)
	if t.has("async") {
		harness = append(harness, "doneprintHandle.js")
	}
	if t.has("raw") {
		harness = nil
	}
	for _, file := range harness {
		part, err := fs.ReadFile(s.files, "harness/"+file)
		if err != nil {
			return t, err
		}
		text = append(append(text, part...), '\n')
	}
	folder := filepath.Join(s.project, path.Dir(name))
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return t, err
	}
	for _, match := range imported.FindAllSubmatch(source, -1) {
		s.copyImport(path.Join(path.Dir(name), string(match[1])))
	}
	return t, os.WriteFile(filepath.Join(s.project, name), append(text, source...), 0o600)
}

var imported = regexp.MustCompile(`['"](\.\.?/[\w./-]+)['"]`)

// copyImport copies a file and those that it names. A test may name one that is missing on purpose.
func (s *suite) copyImport(name string) {
	target := filepath.Join(s.project, name)
	source, err := fs.ReadFile(s.files, name)
	if _, absent := os.Stat(target); err != nil || absent == nil {
		return
	}
	if os.MkdirAll(filepath.Dir(target), 0o750) != nil || os.WriteFile(target, source, 0o600) != nil {
		return
	}
	for _, match := range imported.FindAllSubmatch(source, -1) {
		s.copyImport(path.Join(path.Dir(name), string(match[1])))
	}
}

func (s *suite) runOurs(t test) (output string, ended bool, err error) {
	res, err := s.runner.Run(context.Background(), ijfw.Request{
		Language: ijfw.JavaScript,
		Script:   driver,
		Args:     append([]string{"/project/" + t.name}, t.flags...),
		Policy: policy.Policy{
			ProjectRoot: s.project, Timeout: s.timeout, Memory: policy.GiB,
			Env: map[string]string{"TZ": "America/Los_Angeles"}, // as run-test262 sets it
		},
	})
	if err != nil {
		return "", false, err
	}
	return res.Stdout + res.Stderr + string(res.Reason), res.ExitCode == 0, nil
}

func (s *suite) runUnpatched(t test) (output string, ended bool) {
	ctx, cancel := context.WithTimeout(context.Background(), s.timeout)
	defer cancel()
	args := []string{"-N", filepath.Join(s.project, t.name)}
	if t.has("module") {
		args = append([]string{"--module"}, args...)
	}
	text, err := exec.CommandContext(ctx, s.unpatched, args...).CombinedOutput() //nolint:gosec // the user names it
	return string(text), err == nil
}
