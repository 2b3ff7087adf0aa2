//go:build unix

package fleet

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/internal/wire"
)

func TestTenThousandRequestsSurviveKillsAndRestarts(t *testing.T) {
	s := newSite(t)
	workers := []*process{s.worker(), s.worker(), s.worker()}
	b := s.batch()
	const rounds, each = 4, 2500
	answered, repeated := map[int]bool{}, 0
	for round := range rounds {
		go func() {
			for id := round * each; id < (round+1)*each; id++ {
				switch {
				case id%500 == 0:
					b.send(`"id": %d, "script": "import sys; print(%[1]d * len(sys.stdin.read()) // 100000)", "stdin": %q`, id, strings.Repeat("x", 700_000))
				case id%50 == 0:
					b.send(`"id": %d, "script": "import time; time.sleep(0.05); print(%[1]d * 7)"`, id)
				default:
					b.send(`"id": %d, "language": "js", "script": "console.log(%[1]d * 7)"`, id)
				}
			}
		}()
		for n := range each {
			kill := func() { workers[round%3].stop(syscall.SIGKILL) }
			if n == 500 {
				switch round {
				case 0:
					kill()
				case 1:
					s.restart(syscall.SIGTERM, kill)
				case 2:
					s.restart(syscall.SIGKILL, kill)
				case 3:
					kill()
					s.restart(syscall.SIGKILL, func() { must(t, os.RemoveAll(filepath.Join(s.store, "jetstream"))) })
				}
				workers[round%3] = s.worker()
			}
			l := b.next(t)
			if answered[l.ID] || l.Stdout != fmt.Sprintln(l.ID*7) {
				t.Fatalf("answer %d of round %d is %+v", n, round, l)
			}
			answered[l.ID] = true
			repeated += len(l.Warnings)
		}
	}
	b.finish(t)
	t.Logf("%d answers, of which %d came from a second run", len(answered), repeated)
}

// stuck starts a job that prints a line, and then sleeps if its worker has HANG set.
func stuck(t *testing.T, g service.Doer, first, fields string) (<-chan ending, *transcript) {
	t.Helper()
	j, printed := job(t, fields), &transcript{}
	j.Script = "import os, time\n" + first + "\nprint('started')\ntime.sleep(999 * ('HANG' in os.environ))\nprint('ended')"
	j.Stdout, j.CallTool = printed, func(context.Context, string, []json.RawMessage) (any, error) { return nil, nil }
	ended := begin(t, g, j)
	printed.await(t, "started\n")
	return ended, printed
}

func TestOnlyARunWithoutEffectsIsRepeated(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	out := t.TempDir()
	flags := []string{"-j", "16", "--allow-path", out, "--allow-host", "api.example.com"}
	doomed := s.worker(append(flags, "--env", "HANG=1")...)
	g := s.gateway(soon, patience)

	const pure, tool = `"allowedPaths": [], "allowHosts": []`, `, "tools": [{"name": "pay"}]`
	write := func(name string) string {
		return fmt.Sprintf("with open(%q, 'a') as f: f.write('x')", filepath.Join(out, name))
	}
	plain, plainStream := stuck(t, g, "", pure)
	uncalled, _ := stuck(t, g, "", pure+tool)
	opener, _ := stuck(t, g, "", pure+`, "session": "new"`)
	allowed, allowedStream := stuck(t, g, write("twice"), `"repeatable": true`)
	writer, _ := stuck(t, g, write("once"), `"allowHosts": []`)
	reacher, _ := stuck(t, g, "", `"allowedPaths": []`)
	caller, _ := stuck(t, g, "import host; host.pay()", pure+tool)
	differs, _ := stuck(t, g, "print('HANG' in os.environ)", pure)
	do(t, g, job(t, count+`, "session": "idle"`)).gives(t, "1")
	do(t, g, job(t, count+`, "session": "closed"`)).gives(t, "1")
	do(t, g, job(t, count+`, "session": "running"`)).gives(t, "1")
	running, _ := stuck(t, g, "", `"session": "running", "repeatable": true`)

	doomed.stop(syscall.SIGKILL)
	s.worker(flags...)
	idle, closed := begin(t, g, job(t, count+`, "session": "idle"`)), begin(t, g, job(t, `"closeSession": "closed"`))
	for _, ended := range []<-chan ending{plain, uncalled, opener, allowed} {
		e := <-ended
		if e.gives(t, "started\nended\n"); !strings.Contains(fmt.Sprint(e.Warnings), "run again") {
			t.Errorf("the warnings are %q", e.Warnings)
		}
	}
	if plainStream.String() != "started\nended\n" || allowedStream.String() != "started\nstarted\nended\n" {
		t.Errorf("the streams are %q and %q", plainStream, allowedStream)
	}
	(<-writer).fails(t, wire.CodeWorkerLost, "not run again")
	(<-reacher).fails(t, wire.CodeWorkerLost, "not run again")
	(<-caller).fails(t, wire.CodeWorkerLost, "called a tool")
	(<-differs).fails(t, wire.CodeWorkerLost, "other output")
	for name, want := range map[string]string{"once": "x", "twice": "xx"} {
		if got, err := os.ReadFile(filepath.Join(out, name)); string(got) != want {
			t.Errorf("%s holds %q (%v)", name, got, err)
		}
	}

	(<-running).fails(t, ijfw.ErrSessionClosed, "may have run in part")
	(<-idle).fails(t, ijfw.ErrSessionClosed, "is lost with its worker")
	must(t, (<-closed).err)
	for _, name := range []string{"running", "idle", "closed"} {
		do(t, g, job(t, count+`, "session": "`+name+`"`)).gives(t, "1")
	}
}

func TestARunIsRepeatedOnlyTwice(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	worker := s.worker("--env", "HANG=1")
	ended, printed := stuck(t, s.gateway(soon, patience), "", `"repeatable": true`)
	for runs := 1; runs <= 3; runs++ {
		printed.await(t, strings.Repeat("started\n", runs))
		worker.stop(syscall.SIGKILL)
		worker = s.worker("--env", "HANG=1")
	}
	(<-ended).fails(t, wire.CodeWorkerLost, "lost 3 times")
}

func TestAWorkerThatWasTakenForDeadBringsNoSessionBack(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	worker, g := s.worker(), s.gateway(soon, patience)
	do(t, g, job(t, count+`, "session": "a"`)).gives(t, "1")
	must(t, worker.Process.Signal(syscall.SIGSTOP))
	s.awaitStopped(g)
	do(t, g, job(t, count+`, "session": "a"`)).fails(t, ijfw.ErrSessionClosed, "was not run")
	must(t, worker.Process.Signal(syscall.SIGCONT))
	do(t, g, job(t, count+`, "session": "a"`)).gives(t, "1")
}

// awaitStopped returns when no worker answers.
func (s *site) awaitStopped(g interface{ Ready(context.Context) error }) {
	s.t.Helper()
	if !eventually(func() bool { return g.Ready(s.t.Context()) != nil }) {
		s.t.Fatal("a worker still answers")
	}
}

// held starts a job that has an effect, and ends when release is called.
func held(t *testing.T, g service.Doer, fields string) (_ <-chan ending, printed *transcript, release func()) {
	t.Helper()
	j := job(t, `"script": "import host; print('before'); print(host.wait())", "tools": [{"name": "wait"}]`+fields)
	called, released := make(chan struct{}), make(chan struct{})
	printed = &transcript{}
	j.Stdout, j.CallTool = printed, func(context.Context, string, []json.RawMessage) (any, error) {
		close(called) // which panics at a second call
		<-released
		return "after", nil
	}
	ended := begin(t, g, j)
	select {
	case <-called:
	case e := <-ended:
		t.Fatalf("got %+v", e)
	}
	return ended, printed, func() { close(released) }
}

func TestRunsAndSessionsRideOutARestartOfNATS(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.worker()
	g := s.gateway(5*soon, patience)
	do(t, g, job(t, count+`, "session": "a"`)).gives(t, "1")
	ended, printed, release := held(t, g, "")
	var fresh, next <-chan ending
	s.restart(syscall.SIGTERM, func() {
		s.awaitStopped(g)
		release()
		fresh, next = begin(t, g, job(t, `"script": "print(1)"`)), begin(t, g, job(t, count+`, "session": "a"`))
	})
	(<-fresh).gives(t, "1\n")
	(<-next).gives(t, "2")
	if (<-ended).gives(t, "before\nafter\n"); printed.String() != "before\nafter\n" {
		t.Errorf("streamed %q", printed)
	}
}

func TestAWorkerDrains(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	worker, g := s.worker("--drain", "3m", "--env", "NAME=old"), s.gateway(5*soon, patience)
	ended, _, release := held(t, g, "")
	must(t, worker.Process.Signal(syscall.SIGTERM))
	s.awaitStopped(g)
	later := begin(t, g, job(t, `"script": "import os; print(os.environ['NAME'])"`))
	release()
	(<-ended).gives(t, "before\nafter\n")
	if <-worker.ended; !worker.ProcessState.Success() {
		t.Errorf("the worker ended with %v", worker.ProcessState)
	}

	// What outlasts the drain runs elsewhere.
	worker = s.worker("--drain", "1ms", "--env", "NAME=new", "--env", "HANG=1")
	(<-later).gives(t, "new\n")
	ended, _ = stuck(t, s.gateway(soon, patience), "", "")
	if status := worker.stop(syscall.SIGTERM); status != 0 {
		t.Errorf("the worker ended with %d", status)
	}
	s.worker()
	(<-ended).gives(t, "started\nended\n")
}

func TestNothingRunsOnForAGatewayThatIsGone(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			out := t.TempDir()
			s.worker("-j", "1", "--allow-path", out)
			b := s.batch("--nats-silence", soon.String(), "-j", "101")
			b.send(`"script": "import time; print(1); time.sleep(999)", "stream": true`)
			b.next(t)
			for range 100 {
				b.send(`"script": "open('%s/ran', 'w')"`, out)
			}
			_, queue := s.stream(queueStream)
			s.awaitState(queue, func(state jetstream.StreamState) bool { return state.LastSeq >= 101 })
			must(t, b.Process.Signal(signal))

			do(t, s.gateway(patience, patience), job(t, `"script": "print(2)"`)).gives(t, "2\n")
			if left, err := os.ReadDir(out); err != nil || len(left) > 0 {
				t.Errorf("a request ran without its caller: %v (%v)", left, err)
			}
		})
	}
}

func TestAClusterRidesOutTheLossOfAServer(t *testing.T) {
	if os.Getenv("IJFW_TEST_LONG") == "" {
		t.Skip("IJFW_TEST_LONG is not set, and this waits for a cluster's elections")
	}
	var routes, urls []string
	for range 3 {
		routes = append(routes, fmt.Sprintf("127.0.0.1:%d", freePort()))
	}
	var sites []*site
	for i, route := range routes {
		sites = append(sites, newSite(t, fmt.Sprintf(`server_name: n%d, cluster {name: c, listen: %q, routes: ["nats://%s"]}`, i, route, strings.Join(routes, `", "nats://`))))
		urls = append(urls, sites[i].url)
	}
	s := *sites[0]
	s.url = strings.Join(urls, ",")
	s.worker("--nats-replicas", "3")
	b := s.batch()
	for i, each := range sites {
		for n := range 40 {
			if n == 20 {
				each.server.stop(syscall.SIGKILL)
			}
			b.send(`%s, "session": "a"`, count)
			b.send(`"id": 1, "script": "print(1)"`)
			if first, second := b.next(t), b.next(t); first.Stdout+second.Stdout != "1\n" || first.Value+second.Value != fmt.Sprint(i*40+n+1) {
				t.Fatalf("got %+v and %+v", first, second)
			}
		}
		if !each.startServer() {
			t.Fatal("nats-server does not start again")
		}
	}
	b.finish(t)
}
