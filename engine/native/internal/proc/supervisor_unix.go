//go:build unix

package proc

import (
	"io/fs"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/ijfw/ijfw-wasm/internal/run/rundir"
	"golang.org/x/sys/unix"
)

const (
	// watchEvery is the least time between two looks at the tree.
	watchEvery = 20 * time.Millisecond

	// tidyTime is how long a wrapper has to tidy up and leave once the script has ended.
	tidyTime = 100 * time.Millisecond
)

// supervise is the supervisor's main function.
func supervise([]string) int {
	shield()
	control, answer := os.NewFile(fdPlan, "plan"), os.NewFile(fdExit, "exit")
	var plan Plan
	if receive(control, &plan) != nil {
		return 1
	}
	stop, hostLives := make(chan struct{}, 1), make(chan bool)
	signals := make(chan byte, 64)
	go func() {
		for order := []byte{0}; ; {
			_, err := control.Read(order)
			if err == nil && order[0] >= orderSignal {
				select {
				case signals <- order[0]:
				default: // as signals that are pending merge
				}
				continue
			}
			select {
			case stop <- struct{}{}:
			default:
			}
			if err != nil || order[0] == orderRelease {
				hostLives <- err == nil
				return
			}
		}
	}()

	exit, err := runTree(&plan, stop, signals, func(memory int64) {
		if plan.Program {
			_ = send(answer, &Exit{PeakMemory: memory, running: true})
		}
	})
	if err != nil {
		exit = Exit{Signal: "SIGKILL", Failure: err.Error()}
	}
	for fd := range fdProgress + 1 { // the host reads these to their end
		_ = unix.Close(fd)
	}
	_ = send(answer, &exit)
	if !<-hostLives {
		rundir.Abandon(plan.Folders)
	}
	return 0
}

// shield keeps a helper's descriptors from its children, and common signals from
// ending it. They are caught, since children would inherit their being ignored.
func shield() {
	closeOnExec()
	hideFromPeers()
	signal.Notify(make(chan os.Signal, 1), unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGPIPE)
}

// runTree starts the wrapper, and returns once all that came of it has ended.
func runTree(plan *Plan, stop <-chan struct{}, signals <-chan byte, measured func(memory int64)) (exit Exit, err error) {
	if err := adoptOrphans(); err != nil {
		return exit, err
	}
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return exit, err
	}
	unix.CloseOnExec(pair[0])
	unix.CloseOnExec(pair[1])
	waiter := os.NewFile(uintptr(pair[0]), "waiter")
	group := newCgroup(plan)
	defer group.remove()
	root, err := group.spawn(plan.Command, &syscall.ProcAttr{
		Env:   []string{"PATH=/usr/bin:/bin"},
		Files: []uintptr{0, 1, 2, fdProgress, uintptr(pair[1])},
		Sys:   &syscall.SysProcAttr{Setsid: true},
	})
	if _ = unix.Close(pair[1]); err != nil {
		return exit, &fs.PathError{Op: "start", Path: plan.Command[0], Err: err}
	}

	reported := make(chan *Exit, 1)
	go func(reported chan<- *Exit) {
		var exit Exit
		if send(waiter, plan) == nil && receive(waiter, &exit) == nil {
			reported <- &exit
		}
		close(reported)
	}(reported)
	wrapperEnded, allEnded := make(chan unix.WaitStatus, 1), make(chan struct{})
	go reap(root, wrapperEnded, allEnded)

	var family tree
	var limit Limit
	var peak int64
	var tidied <-chan time.Time
	var report *Exit
	var wrapperLeft bool
	exit.Signal = "SIGKILL"
	look := time.NewTimer(watchEvery)
	for running := true; running; {
		running = false
		select {
		case <-stop:
		case <-tidied:
		case order := <-signals:
			_, _ = unix.SendmsgN(pair[0], []byte{order}, nil, nil, unix.MSG_DONTWAIT)
			running = true
		case status := <-wrapperEnded:
			wrapperLeft = true
			if exit = exitOf(status); exit.Code > 128 && unix.SignalName(unix.Signal(exit.Code-128)) != "" {
				exit = Exit{Signal: unix.SignalName(unix.Signal(exit.Code - 128))}
			}
		case report = <-reported:
			reported, tidied, running = nil, time.After(tidyTime), true
		case <-look.C:
			began := time.Now()
			var used int64
			used, limit = family.measure(plan.Memory)
			measured(used)
			peak, running = max(peak, used), limit == ""
			look.Reset(max(watchEvery, min(10*time.Since(began), 10*watchEvery)))
		}
	}
	select {
	case report = <-reported:
		reported = nil
	default:
	}
	group.kill()
	family.end(allEnded)
	if reported != nil {
		// Killing takes several steps. A script that leaves in between, because a fork
		// was refused or its child died, has been killed all the same.
		if report = <-reported; report != nil && !wrapperLeft {
			report.Code, report.Signal = 0, "SIGKILL"
		}
	}
	if report != nil {
		exit = *report
	}
	if limit == "" && (exit.Code != 0 || exit.Signal != "") && group.ranOutOfMemory() {
		limit = LimitMemory
	}
	return Exit{Code: exit.Code, Signal: exit.Signal, Limit: limit, PeakMemory: max(peak, exit.PeakMemory)}, nil
}

// reap collects children, adopted ones too, until there are none.
func reap(root int, rootEnded chan<- unix.WaitStatus, allEnded chan<- struct{}) {
	defer close(allEnded)
	for {
		var status unix.WaitStatus
		switch pid, err := unix.Wait4(-1, &status, 0, nil); {
		case err == unix.EINTR:
		case err != nil:
			return
		case pid == root:
			rootEnded <- status
			root = 0
		}
	}
}

func exitOf(status unix.WaitStatus) Exit {
	if !status.Signaled() {
		return Exit{Code: status.ExitStatus()}
	}
	if name := unix.SignalName(status.Signal()); name != "" {
		return Exit{Signal: name}
	}
	return Exit{Signal: status.Signal().String()}
}
