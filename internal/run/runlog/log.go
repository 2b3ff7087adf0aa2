// Package runlog keeps each run's output in <root>/<session>/compute/<run>.log.
package runlog

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

const (
	computeDir = "compute"
	maxSession = 128
)

// Log is one run's log. A failure to write it never stops the run.
type Log struct {
	path  string
	file  *os.File
	alone bool // no other run shares the session folder
	err   error

	mu      sync.Mutex // for writing
	midLine bool

	root   Root
	size   int64
	closed func() // if set, tells a [Keeper]
}

// Open starts a log under the first root that can be written. An empty session
// gets a random name.
func Open(roots []Root, session string, grantWarnings []string) (*Log, error) {
	alone := session == ""
	session = sessionFolder(session)
	name := runID() + ".log"
	if len(roots) == 0 {
		return nil, errors.New("the run has no log, as every log root is inside a grant: set IJFW_COMPUTE_LOG_ROOT")
	}
	var failures []string
	for _, root := range roots {
		file, err := create(root, session, name)
		for try := 0; errors.Is(err, fs.ErrNotExist) && try < 3; try++ { // pruning removes a folder while it is empty
			file, err = create(root, session, name)
		}
		if err != nil {
			failures = append(failures, fmt.Sprintf("%s: %v", root.Path(), hostfs.Cause(err)))
			continue
		}
		log := &Log{path: filepath.Join(root.Path(), session, computeDir, name), file: file, alone: alone, root: root}
		for _, warning := range grantWarnings {
			_, _ = fmt.Fprintf(log, "[allowlist-warning] %s\n", strings.ReplaceAll(warning, "\n", `\n`))
		}
		return log, nil
	}
	return nil, fmt.Errorf("the run has no log, as no log root is writable (%s): set IJFW_COMPUTE_LOG_ROOT",
		strings.Join(failures, "; "))
}

func runID() string {
	return fmt.Sprintf("%s-%08x", strconv.FormatInt(time.Now().UnixMilli(), 36), rand.Uint32())
}

func create(root Root, session, name string) (*os.File, error) {
	dir, err := root.make(session, computeDir)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

// RandomSession returns a session id for those who have given none.
func RandomSession() string { return fmt.Sprintf("%016x", rand.Uint64()) }

// sessionFolder turns an id into one path segment that is safe on every OS. An
// id that had to change gains a hash, so that different ids stay apart.
func sessionFolder(id string) string {
	if id == "" {
		return RandomSession()
	}
	safe := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '-' || r == '.' {
			return r
		}
		return '_'
	}, id)
	if safe == id && len(id) <= maxSession && strings.Trim(id, ".") == id && filepath.IsLocal(id) {
		return id
	}
	safe = strings.ReplaceAll(safe[:min(len(safe), maxSession)], ".", "_")
	sum := sha256.Sum256([]byte(id))
	return fmt.Sprintf("%s-%x", safe, sum[:4])
}

// NoteSandbox records that the run is degraded or has the network, if so.
func (l *Log) NoteSandbox(kind string, degraded, network bool) {
	if degraded || network {
		_, _ = fmt.Fprintf(l, "[ijfw compute] sandbox=%s degraded=%t network=%t\n", cmp.Or(kind, "none"), degraded, network)
	}
}

// Path returns the log's absolute path.
func (l *Log) Path() string { return l.path }

// Root returns the root that the log is under.
func (l *Log) Root() string { return filepath.Dir(filepath.Dir(filepath.Dir(l.path))) }

// Write appends p, unless an earlier write failed.
func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.write(p)
}

// Note appends a line of the host's own, which starts a line even amid the script's output.
func (l *Log) Note(line string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.midLine {
		line = "\n" + line
	}
	_, _ = l.write([]byte(line + "\n"))
}

func (l *Log) write(p []byte) (n int, err error) {
	if l.err == nil && len(p) > 0 {
		l.midLine = p[len(p)-1] != '\n'
		n, l.err = l.file.Write(p)
		l.size += int64(n)
	}
	return n, l.err
}

// Close ends the log. An error means that it is incomplete.
func (l *Log) Close() error {
	if err := l.file.Close(); l.err == nil {
		l.err = err
	}
	if l.closed != nil {
		l.closed()
	}
	if l.err != nil {
		return fmt.Errorf("the log %s is incomplete: %w", l.path, hostfs.Cause(l.err))
	}
	return nil
}

// Discard removes the log of a run that never started.
func (l *Log) Discard() {
	_ = l.Close()
	_ = os.Remove(l.path)
	if dir := filepath.Dir(l.path); l.alone && os.Remove(dir) == nil {
		_ = os.Remove(filepath.Dir(dir))
	}
}

// SavePatch puts a run's patch beside its log, with which it is cleaned away.
func SavePatch(logPath, patch string) (path string, err error) {
	if logPath == "" {
		return "", errors.New("the run has no log to keep it with")
	}
	path = strings.TrimSuffix(logPath, ".log") + ".patch"
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", hostfs.Cause(err)
	}
	_, err = file.WriteString(patch)
	if err = cmp.Or(err, file.Close()); err != nil {
		_ = os.Remove(path)
		return "", hostfs.Cause(err)
	}
	return path, nil
}
