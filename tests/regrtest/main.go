// Command regrtest runs CPython's regression suite on the wasm engine, one run
// for each test module. guest/test-python.sh fetches the suite and starts it.
//
// Tests that the suite skips by itself, and those in skipped.txt, do not apply.
// Of the rest 95% must pass. When a module crashes, times out or fails to load,
// all of its tests count as failed.
package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

const requiredPercent = 95

//go:embed driver.py
var driver string

type suite struct {
	dir     string // holds the package "test", and gets logs/
	timeout time.Duration
	runner  *ijfw.Runner
}

func main() {
	log.SetFlags(0)
	var s suite
	flag.StringVar(&s.dir, "dir", "", "a writable `folder` that holds CPython's Lib/test as test")
	flag.DurationVar(&s.timeout, "timeout", 5*time.Minute, "the limit for each module")
	resume := flag.Bool("resume", false, "keep the earlier results of modules that had no failure")
	flag.Parse()
	if err := s.run(flag.Args(), *resume); err != nil {
		log.Fatal("regrtest: ", err)
	}
}

func (s *suite) run(modules []string, resume bool) (err error) {
	if len(modules) == 0 {
		if modules, err = s.modules(); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(s.logPath(""), 0o750); err != nil {
		return err
	}
	if s.runner, err = ijfw.New(); err != nil {
		return err
	}
	defer func() { _ = s.runner.Close() }()
	var total tally
	for _, module := range modules {
		counts, known := s.recall(module)
		if !resume || !known || counts.Failed > 0 {
			if counts, err = s.runModule(module); err != nil {
				return err
			}
		}
		fmt.Printf("%-32s %s\n", module, counts)
		total.add(counts)
	}
	percent := 100 * float64(total.Passed) / float64(max(1, total.Passed+total.Failed))
	fmt.Printf("\n%d modules: %s\n%.2f%% of the applicable tests passed; logs are in %s\n", len(modules), total, percent, s.logPath(""))
	if percent < requiredPercent {
		return fmt.Errorf("fewer than %d%% passed", requiredPercent)
	}
	return nil
}

func (s *suite) modules() (names []string, err error) {
	entries, err := os.ReadDir(filepath.Join(s.dir, "test"))
	for _, entry := range entries {
		name, isSource := strings.CutSuffix(entry.Name(), ".py")
		if strings.HasPrefix(name, "test_") && (isSource || entry.IsDir()) {
			names = append(names, name)
		}
	}
	return names, err
}

func (s *suite) logPath(name string) string { return filepath.Join(s.dir, "logs", name) }

func (s *suite) recall(module string) (counts tally, known bool) {
	data, err := os.ReadFile(s.logPath(module + ".json"))
	return counts, err == nil && json.Unmarshal(data, &counts) == nil
}

func (s *suite) runModule(module string) (tally, error) {
	written := countInSource(filepath.Join(s.dir, "test", module))
	if isListed(module) {
		return tally{Listed: written}, nil
	}
	var events strings.Builder
	res, err := s.runner.Run(context.Background(), ijfw.Request{
		Language: ijfw.Python,
		Script:   driver,
		Args:     append([]string{module}, skipPatterns()...),
		Stdout:   &events,
		Policy: policy.Policy{
			PythonPaths: []string{s.dir}, AllowedPaths: []string{s.dir},
			Timeout: s.timeout, Memory: policy.GiB, Disk: 16 * policy.GiB, // some tests make sparse files
		},
	})
	if err != nil {
		return tally{}, err
	}
	counts := count(events.String(), written)
	if counts.Broken != "" {
		counts.Broken += fmt.Sprintf(" (%s)", res.Reason)
	}
	saved, err := json.Marshal(counts)
	if err == nil {
		err = os.WriteFile(s.logPath(module+".json"), saved, 0o600)
	}
	if err == nil {
		err = os.WriteFile(s.logPath(module+".log"), []byte(res.Stderr), 0o600)
	}
	return counts, err
}
