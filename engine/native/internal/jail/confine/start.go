//go:build linux && (amd64 || arm64)

package confine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/ijfw/ijfw-wasm/internal/reexec"
)

// Descriptors below passedFiles belong to the command. The child gets two more.
const (
	passedFiles = 5
	rulesetFD   = passedFiles
	brokerFD    = passedFiles + 1

	statusFailed = 125
)

func init() {
	handle(brokerRole, runBroker)
	handle(childRole, runChild)
	handle(initRole, runInit)
	handle(sealRole, runSeal)
	handle(sealChildRole, runSealChild)
}

func handle(role string, run func(args []string) (int, error)) {
	reexec.Handle(role, func(args []string) int {
		runtime.LockOSThread()
		status, err := run(args)
		if err != nil {
			fmt.Fprintf(os.Stderr, "%s: %v\n", role, err)
			return statusFailed
		}
		return status
	})
}

// runBroker starts the child, stays outside its confinement, and ends when it does.
func runBroker(args []string) (int, error) {
	files := inheritedFiles()
	c, _, err := decode(args)
	if err != nil {
		return 0, err
	}
	// Orphans must stay descendants, which is how the broker knows the jail's processes.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return 0, fmt.Errorf("adopt orphans: %w", err)
	}
	rules, err := newRuleset(c.ABI, allRights)
	if err != nil {
		return 0, err
	}
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, fmt.Errorf("make a socket pair: %w", err)
	}
	pid, err := syscall.ForkExec("/proc/self/exe", append(os.Args[:1:1], reexec.Args(childRole, args...)...), &syscall.ProcAttr{
		Dir:   c.Dir,
		Env:   os.Environ(),
		Files: append(files, uintptr(rules.fd), uintptr(pair[1])),
		Sys:   &syscall.SysProcAttr{Setsid: true, Pdeathsig: unix.SIGKILL},
	})
	if err != nil {
		return 0, fmt.Errorf("start in %q: %w", c.Dir, err)
	}
	unix.Close(pair[1])
	closeExtraFiles(files)

	// The child waits for the rules, some of which need its process id.
	if err := rules.grant(c, pid); err != nil {
		return 0, err
	}
	if _, err := unix.Write(pair[0], []byte{0}); err != nil {
		return 0, fmt.Errorf("release the child: %w", err)
	}
	// Without a listener the child has failed, and says why itself.
	if listener, ok := receiveFile(pair[0]); ok {
		go func() {
			fmt.Fprintf(os.Stderr, "%s: %v\n", brokerRole, serve(listener, c))
			os.Exit(statusFailed)
		}()
	}
	defer endChildren()
	return reapUntil(pid)
}

// endChildren kills what is left of the jail, which no PID namespace ends. It matters
// when the supervisor has been killed. An id is safe to signal until its child is reaped.
func endChildren() {
	for {
		lists, _ := filepath.Glob("/proc/self/task/*/children")
		var children []int
		for _, list := range lists {
			text, _ := os.ReadFile(list)
			for field := range strings.FieldsSeq(string(text)) {
				if pid, err := strconv.Atoi(field); err == nil && unix.Kill(pid, unix.SIGKILL) == nil {
					children = append(children, pid)
				}
			}
		}
		if len(children) == 0 {
			return
		}
		for _, pid := range children {
			_, _ = unix.Wait4(pid, nil, unix.WALL, nil)
		}
	}
}

// runChild confines itself, hands its listener to the broker and becomes the command.
func runChild(args []string) (int, error) {
	c, argv, err := decode(args)
	if err != nil {
		return 0, err
	}
	program := jailFilter(c)
	if err := closeOnExecFrom(passedFiles); err != nil {
		return 0, err
	}
	if err := dropPrivileges(); err != nil {
		return 0, err
	}
	if n, _ := unix.Read(brokerFD, make([]byte, 1)); n != 1 {
		return 0, errors.New("the broker ended before the rules were ready")
	}
	if err := (&ruleset{fd: rulesetFD}).enforce(); err != nil {
		return 0, err
	}
	// Since Linux 5.19 a signal need not interrupt a call that the broker is serving.
	listener, err := program.install(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	if errors.Is(err, unix.EINVAL) {
		listener, err = program.install(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER)
	}
	if err != nil {
		return 0, err
	}
	if err := unix.Sendmsg(brokerFD, []byte{0}, unix.UnixRights(listener), nil, 0); err != nil {
		return 0, fmt.Errorf("hand over the seccomp listener: %w", err)
	}
	return 0, become(argv)
}

// become replaces this process, and returns only on failure.
func become(argv []string) error {
	return fmt.Errorf("run %q: %w", argv[0], syscall.Exec(argv[0], argv, os.Environ()))
}

func runInit(argv []string) (int, error) {
	if len(argv) == 0 {
		return 0, errors.New("no command to run")
	}
	// No filter binds this process, so the command must not get at its memory or files.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return 0, fmt.Errorf("hide from the command: %w", err)
	}
	files := inheritedFiles()
	pid, err := syscall.ForkExec(argv[0], argv, &syscall.ProcAttr{Env: os.Environ(), Files: files})
	if err != nil {
		return 0, fmt.Errorf("run %q: %w", argv[0], err)
	}
	closeExtraFiles(files)
	return reapUntil(pid)
}

// noFile stands for a descriptor that a child finds closed.
const noFile = ^uintptr(0)

// inheritedFiles lists the command's descriptors. One that closes on exec was opened
// by the Go runtime, in a place that the caller left empty.
func inheritedFiles() []uintptr {
	files := make([]uintptr, passedFiles)
	for fd := range uintptr(passedFiles) {
		files[fd] = fd
		if flags, err := unix.FcntlInt(fd, unix.F_GETFD, 0); err != nil || flags&unix.FD_CLOEXEC != 0 {
			files[fd] = noFile
		}
	}
	return files
}

// closeExtraFiles lets the caller see the end of those pipes once the command closes them.
func closeExtraFiles(files []uintptr) {
	for _, fd := range files[3:passedFiles] {
		if fd != noFile {
			unix.Close(int(fd))
		}
	}
}

func closeOnExecFrom(first uint) error {
	if err := unix.CloseRange(first, ^uint(0), unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return fmt.Errorf("close inherited descriptors: %w", err)
	}
	return nil
}

func receiveFile(socket int) (fd int, ok bool) {
	control := make([]byte, unix.CmsgSpace(4))
	_, n, _, _, err := unix.Recvmsg(socket, make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	if err != nil {
		return -1, false
	}
	messages, err := unix.ParseSocketControlMessage(control[:n])
	if err != nil || len(messages) != 1 {
		return -1, false
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil || len(fds) != 1 {
		return -1, false
	}
	return fds[0], true
}

// reapUntil collects children until pid ends, and returns its status as a shell would.
func reapUntil(pid int) (int, error) {
	for {
		var status unix.WaitStatus
		switch ended, err := unix.Wait4(-1, &status, unix.WALL, nil); {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return 0, fmt.Errorf("wait for the command: %w", err)
		case ended == pid && status.Signaled():
			return 128 + int(status.Signal()), nil
		case ended == pid:
			return status.ExitStatus(), nil
		}
	}
}
