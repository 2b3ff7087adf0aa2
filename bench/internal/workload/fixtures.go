package workload

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	logLines  = 200_000
	largeSize = 100_000_000
	customers = 10_000
	orders    = 100_000
	treeFiles = 5_000
)

// WriteFixtures writes into dir the files that a task reads, always with the same
// bytes. It returns what the task must print, which it works out as it writes.
func WriteFixtures(dir, task string) (want string, err error) {
	random := rand.New(rand.NewPCG(1, 2))
	switch task {
	case "logs":
		return writeLog(dir, random)
	case "csv-join", "sqlite":
		byCountry, _, err := writeTables(dir, random)
		return byCountry, err
	case "csv-group":
		_, byQuantity, err := writeTables(dir, random)
		return byQuantity, err
	case "tree-walk":
		return writeTree(dir, random)
	case "tsc", "eslint", "pytest":
		return writeProject(dir, task)
	case "hash":
		sum, err := writeLarge(dir, random)
		return sum + "\n", err
	case "gzip-file":
		sum, err := writeLarge(dir, random)
		return sum + " compressed\n", err
	case "print-lines":
		var lines []byte
		for i := range 1_000_000 {
			lines = fmt.Appendf(lines, "line %d\n", i)
		}
		return string(lines), nil
	}
	return "", fmt.Errorf("the task %s has no fixtures", task)
}

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

// logLine appends the i-th line of a web server's log.
func logLine(log []byte, random *rand.Rand, i int) (_ []byte, level, path string) {
	level = pick(random, "INFO", "INFO", "INFO", "INFO", "INFO", "DEBUG", "DEBUG", "WARN", "ERROR")
	path = fmt.Sprintf("/api/%s/%d", pick(random, "users", "orders", "items", "carts"), random.IntN(50))
	status := "200"
	if level == "ERROR" {
		status = pick(random, "500", "502", "503")
	}
	second := i / 20
	return fmt.Appendf(log, "2025-03-01T%02d:%02d:%02dZ %s method=%s path=%s status=%s took=%dms user=%d\n",
		second/3600%24, second/60%60, second%60, level, pick(random, "GET", "GET", "POST"), path, status,
		random.IntN(900), random.IntN(customers)), level, path
}

func writeLog(dir string, random *rand.Rand) (string, error) {
	var log []byte
	levels, failures := map[string]int{}, map[string]int{}
	for i := range logLines {
		var level, path string
		log, level, path = logLine(log, random, i)
		if levels[level]++; level == "ERROR" {
			failures[path]++
		}
	}
	worst := slices.MaxFunc(slices.Sorted(maps.Keys(failures)), func(a, b string) int { return failures[a] - failures[b] })
	return totals(levels) + fmt.Sprintln(worst, failures[worst]), os.WriteFile(filepath.Join(dir, "app.log"), log, 0o644)
}

func writeLarge(dir string, random *rand.Rand) (sum string, err error) {
	log := make([]byte, 0, largeSize+1024)
	for i := 0; len(log) < largeSize; i++ {
		log, _, _ = logLine(log, random, i)
	}
	log = log[:largeSize]
	return fmt.Sprintf("%x", sha256.Sum256(log)), os.WriteFile(filepath.Join(dir, "large.log"), log, 0o644)
}

func writeTables(dir string, random *rand.Rand) (byCountry, byQuantity string, err error) {
	people, countries := []byte("id,name,country\n"), make([]string, customers)
	for id := range countries {
		countries[id] = pick(random, "BR", "CA", "DE", "FR", "IN", "JP", "KE", "US")
		people = fmt.Appendf(people, "%d,Customer %d,%s\n", id, id, countries[id])
	}
	sales, revenue, prices := []byte("id,customer,quantity,cents\n"), map[string]int{}, map[string]int{}
	for id := range orders {
		customer, quantity, cents := random.IntN(customers), 1+random.IntN(9), 100+random.IntN(9900)
		sales = fmt.Appendf(sales, "%d,%d,%d,%d\n", id, customer, quantity, cents)
		revenue[countries[customer]] += quantity * cents
		prices[fmt.Sprint(quantity)] += cents
	}
	return totals(revenue), totals(prices), errors.Join(
		os.WriteFile(filepath.Join(dir, "customers.csv"), people, 0o644),
		os.WriteFile(filepath.Join(dir, "orders.csv"), sales, 0o644))
}

func writeTree(dir string, random *rand.Rand) (string, error) {
	size, marks := 0, 0
	for i := range treeFiles {
		folder := filepath.Join(dir, "tree", fmt.Sprint("module", i/500), fmt.Sprint("package", i/100), fmt.Sprint("part", i/20))
		extension, todos := pick(random, ".go", ".go", ".md", ".json"), random.IntN(3)
		text := append(bytes.Repeat([]byte("an ordinary line of a source file\n"), random.IntN(100)), strings.Repeat("// TODO\n", todos)...)
		if size += len(text); extension == ".go" {
			marks += todos
		}
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return "", err
		}
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprint("file", i, extension)), text, 0o644); err != nil {
			return "", err
		}
	}
	return fmt.Sprintln(treeFiles, size, marks), nil
}

// totals has a line for each key, in order.
func totals(counts map[string]int) (text string) {
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		text += fmt.Sprintln(key, counts[key])
	}
	return text
}
