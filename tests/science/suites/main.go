// Command suites runs the test suites of numpy, pandas and matplotlib on the science pack, one
// run for each file. They come in the pack itself. run.sh fetches pytest and starts this.
//
// Tests that a suite skips or marks as slow, and those in skipped.txt, do not apply. Of the rest
// 99% must pass. When a run ends early, the tests that it did not finish count as failed.
package main

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
	"github.com/ijfw/ijfw-wasm/science"
)

const (
	requiredPercent = 99
	timeout         = 20 * time.Minute // for one file
	site            = "usr/lib/python3/dist-packages"
)

// The files that are run unless others are named: all of numpy's five main parts, and those parts of
// pandas and matplotlib that lean most on compiled code.
var usualFiles = []string{
	"numpy/_core/tests/*", "numpy/lib/tests/*", "numpy/linalg/tests/*", "numpy/fft/tests/*", "numpy/random/tests/*",
	"pandas/tests/test_algos.py", "pandas/tests/test_nanops.py", "pandas/tests/test_sorting.py", "pandas/tests/libs/*",
	"pandas/tests/tslibs/*", "pandas/tests/groupby/*", "pandas/tests/reshape/*", "pandas/tests/reshape/merge/*",
	"pandas/tests/window/*", "pandas/tests/resample/*", "pandas/tests/strings/*", "pandas/tests/series/methods/*",
	"pandas/tests/frame/methods/*",
	"matplotlib/tests/test_bezier.py", "matplotlib/tests/test_category.py", "matplotlib/tests/test_cbook.py",
	"matplotlib/tests/test_dates.py", "matplotlib/tests/test_ft2font.py", "matplotlib/tests/test_mlab.py",
	"matplotlib/tests/test_path.py", "matplotlib/tests/test_scale.py", "matplotlib/tests/test_ticker.py",
	"matplotlib/tests/test_transforms.py", "matplotlib/tests/test_triangulation.py",
}

var (
	//go:embed driver.py
	driver string
	//go:embed skipped.txt
	skipList string

	tools  = flag.String("tools", "", "the `folder` that holds pytest and hypothesis")
	logs   = flag.String("logs", os.TempDir(), "the `folder` that gets each file's outcomes and log")
	resume = flag.Bool("resume", false, "do not run again what passed according to the logs")
	train  = flag.Bool("train", false, "interpret everything, and log the counts for science/recipe/choose.py")
	every  = flag.Int("every", 1, "run only every `n`th test of each file")
)

type tally struct{ passed, failed, skipped, listed int }

func (t tally) String() string {
	return fmt.Sprintf("%d passed, %d failed, %d skipped, %d listed", t.passed, t.failed, t.skipped, t.listed)
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	patterns := flag.Args()
	if len(patterns) == 0 {
		patterns = usualFiles
	}
	if err := run(patterns); err != nil {
		log.Fatal("suites: ", err)
	}
}

func run(patterns []string) error {
	pack := science.Pack("")
	contents, err := pack.Open()
	if err != nil {
		return err
	}
	runner, err := ijfw.New(ijfw.WithPack(pack), ijfw.WithMaxTimeout(timeout))
	if err != nil {
		return err
	}
	defer func() { _ = runner.Close() }()
	var total tally
	for _, pattern := range patterns {
		names, err := fs.Glob(contents.Trees["/lib/science"], path.Join(site, pattern))
		if err != nil || len(names) == 0 {
			return fmt.Errorf("no file of the pack matches %q", pattern)
		}
		for _, name := range names {
			if isTest, _ := path.Match("test_*.py", path.Base(name)); !isTest {
				continue
			}
			t, err := runFile(runner, strings.TrimPrefix(name, site+"/"))
			if err != nil {
				return err
			}
			total = tally{total.passed + t.passed, total.failed + t.failed, total.skipped + t.skipped, total.listed + t.listed}
		}
	}
	percent := 100 * float64(total.passed) / float64(max(1, total.passed+total.failed))
	fmt.Printf("\n%s\n%.2f%% of the applicable tests passed; logs are in %s\n", total, percent, *logs)
	if percent < requiredPercent {
		return fmt.Errorf("fewer than %d%% passed", requiredPercent)
	}
	return nil
}

func runFile(runner *ijfw.Runner, file string) (tally, error) {
	stem := filepath.Join(*logs, strings.ReplaceAll(file, "/", "."))
	var earlier []byte
	if *resume {
		earlier, _ = os.ReadFile(stem + ".outcomes") // none counts as a failure
		if t := count(string(earlier)); t.failed == 0 {
			return t, nil
		}
	}
	counts := ""
	if *train {
		counts = "counts.json"
	}
	// The import chooses the image that has the package loaded.
	library, _, _ := strings.Cut(file, "/")
	var events strings.Builder // a result keeps only the start of the output
	res, err := runner.Run(context.Background(), ijfw.Request{
		Language:    ijfw.Python,
		Script:      "import " + library + "\n" + driver,
		Args:        append([]string{file, strconv.Itoa(*every), counts}, skipPatterns()...),
		Stdin:       bytes.NewReader(earlier),
		Stdout:      &events,
		ReturnFiles: *train,
		Policy: policy.Policy{
			PythonPaths: []string{*tools}, Timeout: timeout, Fuel: 1 << 50,
			Memory: 2 * policy.GiB, MaxOutput: 64 * policy.MiB,
		},
	})
	if err != nil {
		return tally{}, err
	}
	t := count(events.String())
	fmt.Printf("%-60s %s, %s in %s\n", file, t, res.Reason, res.Duration.Round(time.Second))
	if data := res.Files[counts]; data != nil {
		err = os.WriteFile(stem+".json", data, 0o600)
	}
	return t, errors.Join(err, os.WriteFile(stem+".outcomes", []byte(events.String()), 0o600), os.WriteFile(stem+".log", []byte(res.Stderr), 0o600))
}

// count reads what driver.py printed. A file that cannot be loaded is one failure.
func count(events string) tally {
	seen, collected := map[string]int{}, 1
	for line := range strings.Lines(events) {
		kind, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		seen[kind]++
		if kind == "collected" {
			collected, _ = strconv.Atoi(rest)
		}
	}
	t := tally{passed: seen["passed"], skipped: seen["skipped"], listed: seen["listed"]}
	t.failed = collected - t.passed - t.skipped - t.listed + seen["broken"]
	return t
}

func skipPatterns() (patterns []string) {
	for line := range strings.Lines(skipList) {
		if fields := strings.Fields(line); len(fields) > 0 && !strings.HasPrefix(line, "#") {
			patterns = append(patterns, fields[0])
		}
	}
	return patterns
}
