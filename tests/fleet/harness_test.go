//go:build unix

package fleet

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/internal/serve/fleet"
	"github.com/ijfw/ijfw-wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/internal/wire"
	"github.com/ijfw/ijfw-wasm/tests/testbinary"
)

const (
	patience = 3 * time.Minute // for what should take a moment
	soon     = 3 * time.Second // the silence in tests that wait for a worker to be missed
)

var binary string // empty without a nats-server

func TestMain(m *testing.M) {
	if _, err := exec.LookPath("nats-server"); err == nil {
		dir, err := os.MkdirTemp("", "fleet")
		if err == nil {
			defer os.RemoveAll(dir)
			binary, err = testbinary.Build(dir)
		}
		if err == nil { // once, and not in every worker at the same time
			warm := exec.Command(binary, "warm")
			warm.Env = testbinary.Env(dir)
			err = warm.Run()
		}
		if err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// transcript is output that a test can wait for.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (s *transcript) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *transcript) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

func (s *transcript) await(t testing.TB, text string) {
	t.Helper()
	if !eventually(func() bool { return strings.Contains(s.String(), text) }) {
		t.Fatalf("no %q in:\n%s", text, s)
	}
}

func eventually(done func() bool) bool {
	for began := time.Now(); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Since(began) > patience {
			return false
		}
	}
	return true
}

// process is killed when its test ends.
type process struct {
	*exec.Cmd
	log   transcript
	ended chan struct{}
}

func start(t testing.TB, cmd *exec.Cmd) *process {
	t.Helper()
	p := &process{Cmd: cmd, ended: make(chan struct{})}
	cmd.Stderr = &p.log
	must(t, cmd.Start())
	go func() { _ = cmd.Wait(); close(p.ended) }()
	t.Cleanup(func() {
		if p.stop(syscall.SIGKILL); t.Failed() {
			t.Logf("%s:\n%s", cmd, &p.log)
		}
	})
	return p
}

// stop returns the exit status.
func (p *process) stop(signal syscall.Signal) int {
	_ = p.Process.Signal(signal)
	<-p.ended
	return p.ProcessState.ExitCode()
}

// says waits for text, and reports false if the process ends first.
func (p *process) says(text string) bool {
	eventually(func() bool {
		select {
		case <-p.ended:
			return true
		default:
			return strings.Contains(p.log.String(), text)
		}
	})
	return strings.Contains(p.log.String(), text)
}

// site is a NATS server, and a folder in which its workers and gateways start.
type site struct {
	t      testing.TB
	server *process
	url    string
	store  string
	config string
	dir    string
	env    []string
}

// newSite takes lines for the server's configuration.
func newSite(t testing.TB, settings ...string) *site {
	t.Helper()
	if binary == "" {
		t.Skip("nats-server is not on PATH")
	}
	s := &site{t: t, store: t.TempDir(), config: filepath.Join(t.TempDir(), "nats.conf"), dir: t.TempDir(), env: testbinary.Env(t.TempDir())}
	for range 10 {
		port := freePort()
		s.url = fmt.Sprintf("nats://127.0.0.1:%d", port)
		text := fmt.Sprintf("listen: 127.0.0.1:%d\njetstream {store_dir: %q, max_file_store: 8GB}\n%s\n", port, s.store, strings.Join(settings, "\n"))
		must(t, os.WriteFile(s.config, []byte(text), 0o600))
		if s.startServer() {
			return s
		}
	}
	t.Fatal("nats-server does not start")
	return nil
}

// freePort may be wrong, and the server then fails to start. It keeps below the ports that the
// system hands out, so that nothing takes a server's while that restarts.
func freePort() int { return 20_000 + rand.IntN(10_000) }

func (s *site) startServer() bool {
	s.server = start(s.t, exec.Command("nats-server", "-c", s.config))
	return s.server.says("Server is ready")
}

func (s *site) restart(signal syscall.Signal, meanwhile func()) {
	s.t.Helper()
	s.server.stop(signal)
	if meanwhile(); !s.startServer() {
		s.t.Fatal("nats-server does not start again")
	}
}

func (s *site) command(args ...string) *exec.Cmd {
	cmd := exec.Command(binary, args...)
	cmd.Dir, cmd.Env = s.dir, s.env
	return cmd
}

// worker returns one that is ready.
func (s *site) worker(flags ...string) *process {
	s.t.Helper()
	p := start(s.t, s.command(append([]string{"worker", "--nats", s.url, "--no-log", "--timeout", "5m"}, flags...)...))
	if !p.says("working for the fleet") {
		s.t.Fatal("the worker does not start")
	}
	return p
}

func (s *site) gateway(silence, wait time.Duration) *fleet.Gateway {
	s.t.Helper()
	g, err := fleet.DialGateway(s.t.Context(), fleet.GatewayConfig{
		Config: fleet.Config{URL: s.url, Name: "default", Log: func(string, ...any) {}}, Language: ijfw.Python, Silence: silence, Wait: wait,
	})
	must(s.t, err)
	s.t.Cleanup(g.Close)
	return g
}

// stream looks at one of the fleet's, as an operator could.
func (s *site) stream(name string) (jetstream.JetStream, jetstream.Stream) {
	s.t.Helper()
	nc, err := nats.Connect(s.url)
	must(s.t, err)
	s.t.Cleanup(nc.Close)
	js, err := jetstream.New(nc, jetstream.WithDefaultTimeout(patience))
	must(s.t, err)
	stream, err := js.Stream(s.t.Context(), name)
	must(s.t, err)
	return js, stream
}

func (s *site) awaitState(stream jetstream.Stream, reached func(jetstream.StreamState) bool) {
	s.t.Helper()
	if !eventually(func() bool { info, err := stream.Info(s.t.Context()); return err == nil && reached(info.State) }) {
		s.t.Fatalf("the stream stays at %+v", stream.CachedInfo().State)
	}
}

const queueStream, objectStream, sessionStream = "ijfw-default-queue", "OBJ_ijfw-default-objects", "KV_ijfw-default-sessions"

// job takes a request without its braces.
func job(t testing.TB, fields string) *service.Job {
	t.Helper()
	request, err := wire.Parse([]byte("{" + fields + "}"))
	must(t, err)
	return &service.Job{Request: request}
}

// ending is what became of a job.
type ending struct {
	service.Outcome
	err error
}

func do(t testing.TB, g service.Doer, j *service.Job) (e ending) {
	e.Outcome, e.err = g.Do(t.Context(), j)
	return e
}

func begin(t testing.TB, g service.Doer, j *service.Job) <-chan ending {
	ended := make(chan ending, 1)
	go func() { ended <- do(t, g, j) }()
	return ended
}

// gives checks what a script printed, followed by its value.
func (e ending) gives(t testing.TB, want string) {
	t.Helper()
	if e.err != nil || !e.OK() || e.Stdout+e.Value != want {
		t.Fatalf("got %.300q (%s, %s, %v), not %.300q", e.Stdout+e.Value, e.Reason, e.Stderr, e.err, want)
	}
}

func (e ending) fails(t testing.TB, code ijfw.Code, words string) {
	t.Helper()
	if e.err == nil || wire.ErrorOf(e.err, "").Code != code || !strings.Contains(e.err.Error(), words) {
		t.Fatalf("got %v (%q), not %s with %q", e.err, e.Stdout+e.Value, code, words)
	}
}

// batch is a running "batch --nats".
type batch struct {
	*process
	in    io.WriteCloser
	lines chan line // closed at the end
}

type line struct {
	ID, Call                                int
	Event, Data, Stdout, Value, Code, Error string
	Reason                                  string
	Warnings                                []string
}

func (s *site) batch(flags ...string) *batch {
	s.t.Helper()
	cmd := s.command(append([]string{"batch", "--nats", s.url, "--lang", "python", "--nats-wait", patience.String()}, flags...)...)
	in, err := cmd.StdinPipe()
	must(s.t, err)
	out, stdout, err := os.Pipe()
	must(s.t, err)
	defer stdout.Close()
	cmd.Stdout = stdout
	b := &batch{start(s.t, cmd), in, make(chan line, 20_000)}
	go func() {
		defer out.Close()
		defer close(b.lines)
		for text := bufio.NewScanner(out); text.Scan(); {
			var l line
			if err := json.Unmarshal(text.Bytes(), &l); err != nil {
				l.Error = err.Error()
			}
			b.lines <- l
		}
	}()
	return b
}

func (b *batch) send(format string, args ...any) { _, _ = fmt.Fprintf(b.in, "{"+format+"}\n", args...) }

func (b *batch) next(t testing.TB) line {
	t.Helper()
	select {
	case l, ok := <-b.lines:
		if ok {
			return l
		}
	case <-time.After(patience):
	}
	t.Fatal("the batch says no more")
	return line{}
}

// finish checks that no line is left.
func (b *batch) finish(t testing.TB) {
	t.Helper()
	must(t, b.in.Close())
	for l := range b.lines {
		t.Errorf("an extra line: %+v", l)
	}
	if <-b.ended; !b.ProcessState.Success() {
		t.Errorf("the batch ended with %v", b.ProcessState)
	}
}
