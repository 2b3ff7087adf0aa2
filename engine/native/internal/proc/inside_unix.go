//go:build unix

package proc

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/ijfw/ijfw-wasm/internal/reexec"
)

// wait is the waiter's main function. Its argument is this executable.
func wait(args []string) int {
	shield()
	supervisor := os.NewFile(fdPlan, "supervisor")
	var plan Plan
	if err := receive(supervisor, &plan); err != nil {
		return fail(fmt.Errorf("the wrapper did not pass on its descriptors: %w", err))
	}
	r, w, err := os.Pipe()
	if err != nil {
		return fail(err)
	}
	pid, err := syscall.ForkExec(args[0], append(args[:1:1], reexec.Args(roleLauncher)...), &syscall.ProcAttr{
		Files: []uintptr{0, 1, 2, fdProgress, r.Fd()},
		Sys:   &syscall.SysProcAttr{Setsid: true}, // a signal to the script's group stays there
	})
	if _ = r.Close(); err != nil {
		return fail(err)
	}
	_ = send(w, &plan)
	_ = w.Close()
	go func() {
		for order := []byte{0}; ; {
			if _, err := supervisor.Read(order); err != nil {
				_ = unix.Kill(-pid, unix.SIGKILL)
				return
			}
			target := pid
			if order[0]&toGroup != 0 {
				target = -pid
			}
			_ = unix.Kill(target, unix.Signal(order[0]&^(orderSignal|toGroup)))
		}
	}()

	var status unix.WaitStatus
	var usage unix.Rusage
	for ended := 0; ended != pid; { // as a namespace's first process, it inherits orphans
		if ended, err = unix.Wait4(-1, &status, 0, &usage); err != nil && !errors.Is(err, unix.EINTR) {
			return fail(err)
		}
	}
	_ = unix.Kill(-pid, unix.SIGKILL)
	exit := exitOf(status)
	exit.PeakMemory = usage.Maxrss * maxrssUnit
	_ = send(supervisor, &exit)
	return 0
}

// launch is the launcher's main function. It returns only on failure, or after a trial.
func launch([]string) int {
	runtime.LockOSThread()
	debug.SetGCPercent(-1) // the runtime may get neither memory nor threads under the limits
	var plan Plan
	input := os.NewFile(fdPlan, "plan")
	if err := errors.Join(receive(input, &plan), input.Close()); err != nil {
		return fail(err)
	}
	if err := os.Chdir(plan.Dir); err != nil {
		return fail(err)
	}
	limits, err := limitsFor(&plan)
	if err != nil {
		return fail(err)
	}
	if plan.Spec != nil {
		if err := harden(plan.Spec); err != nil {
			return fail(err)
		}
		if err := checkConfined(&plan); err != nil {
			return fail(err)
		}
	}
	if plan.Program {
		if err := redirect(&plan); err != nil {
			return fail(err)
		}
	}
	if _, err := unix.Write(fdProgress, []byte("C")); err != nil {
		return fail(err)
	}
	if len(plan.Argv) == 0 {
		return 0
	}
	if err = execute(&plan, limits); plan.Program {
		const cannotExecute = 126 // as a shell has it
		fmt.Fprintf(os.Stderr, "%s: %v\n", plan.Argv[0], err)
		return cannotExecute
	}
	return fail(fmt.Errorf("executing it: %w", err))
}

// redirect gives a program the descriptors that its plan asks for, and none of ours.
func redirect(plan *Plan) error {
	unix.CloseOnExec(fdProgress)
	if plan.NoStdin {
		null, err := unix.Open(os.DevNull, unix.O_RDONLY|unix.O_CLOEXEC, 0)
		if err == nil {
			err = unix.Dup2(null, 0)
		}
		if err != nil {
			return err
		}
	}
	if plan.OneOutput {
		return unix.Dup2(1, 2)
	}
	return nil
}

// checkConfined makes every run a trial of its wrapper.
func checkConfined(plan *Plan) error {
	if _, err := os.ReadFile(plan.Canary); err == nil {
		return errors.New("it confines nothing: a file outside the grants could be read")
	}
	if os.Mkdir(filepath.Join(plan.Sealed, "canary"), 0o700) == nil {
		return errors.New("a read-only folder could be changed")
	}
	// Firejail passes over a grant that it dislikes.
	for _, path := range slices.Concat(plan.Spec.ReadOnly, plan.Spec.Writable) {
		if errors.Is(unix.Access(path, unix.F_OK), unix.ENOENT) {
			return fmt.Errorf("it does not show %s", path)
		}
	}
	for _, path := range plan.Spec.Masked {
		// Firejail puts an empty file in its place, which root can open.
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
			if file, err := os.Open(path); err == nil {
				return errors.Join(fmt.Errorf("it does not hide %s", path), file.Close())
			}
		}
	}
	for _, path := range plan.Spec.Writable {
		if errors.Is(unix.Access(path, unix.W_OK), unix.EROFS) {
			return fmt.Errorf("%s stays read-only", path)
		}
	}
	return nil
}

func fail(err error) int {
	fmt.Fprintln(os.Stderr, err)
	return 1
}

// markListed sets close-on-exec on the descriptors above 2 that dir lists.
func markListed(dir string) {
	for _, name := range names(dir) {
		if fd, _ := strconv.Atoi(name); fd > 2 {
			unix.CloseOnExec(fd)
		}
	}
}

func names(dir string) []string {
	folder, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer folder.Close()
	entries, _ := folder.Readdirnames(-1)
	return entries
}
