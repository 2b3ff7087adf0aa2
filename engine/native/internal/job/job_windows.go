package job

import (
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

const (
	messageMemoryLimit = 10  // JOB_OBJECT_MSG_JOB_MEMORY_LIMIT
	killedStatus       = 137 // as a shell reports SIGKILL
)

// Limits hold for the whole tree. Zero means no limit.
type Limits struct {
	Memory    int64 // bytes committed; an allocation beyond it fails
	Processes int   // alive at once; starting one more fails
}

// Job is a running process tree. Its methods are safe for concurrent use, and after Close.
type Job struct {
	mu       sync.Mutex
	handle   windows.Handle // zero once closed
	port     windows.Handle // receives the job's messages
	peak     int64
	exceeded bool
}

// completionPort is JOBOBJECT_ASSOCIATE_COMPLETION_PORT.
type completionPort struct {
	key  uintptr
	port windows.Handle
}

// Start starts cmd in a new job, which it joins before its first instruction. The
// caller waits for cmd and closes the job. Only this process holds the job, so its
// death ends the tree.
func Start(cmd *exec.Cmd, limits Limits) (*Job, error) {
	if limits.Memory < 0 || limits.Processes < 0 {
		return nil, fmt.Errorf("negative limit in %+v", limits)
	}
	handle, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, fmt.Errorf("create a Job Object: %w", err)
	}
	j := &Job{handle: handle}
	if err := j.configure(limits); err != nil {
		return nil, errors.Join(fmt.Errorf("limit the Job Object: %w", err), j.Close())
	}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = new(syscall.SysProcAttr)
	}
	cmd.SysProcAttr.CreationFlags |= windows.CREATE_SUSPENDED
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, j.Close())
	}
	if err := j.adopt(uint32(cmd.Process.Pid)); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return nil, errors.Join(fmt.Errorf("join the Job Object: %w", err), j.Close())
	}
	return j, nil
}

func (j *Job) configure(limits Limits) (err error) {
	var info windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	basic := &info.BasicLimitInformation
	basic.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
	if limits.Memory > 0 {
		basic.LimitFlags |= windows.JOB_OBJECT_LIMIT_JOB_MEMORY
		info.JobMemoryLimit = uintptr(limits.Memory)
	}
	if limits.Processes > 0 {
		basic.LimitFlags |= windows.JOB_OBJECT_LIMIT_ACTIVE_PROCESS
		basic.ActiveProcessLimit = uint32(limits.Processes)
	}
	if err := set(j.handle, windows.JobObjectExtendedLimitInformation, &info); err != nil {
		return err
	}
	if j.port, err = windows.CreateIoCompletionPort(windows.InvalidHandle, 0, 0, 1); err != nil {
		return err
	}
	return set(j.handle, windows.JobObjectAssociateCompletionPortInformation, &completionPort{port: j.port})
}

// adopt puts a suspended process into the job and lets it run. Package exec keeps no
// handle on the first thread, so the process is resumed as a whole.
func (j *Job) adopt(pid uint32) error {
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE|windows.PROCESS_SUSPEND_RESUME, false, pid)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(process)
	if err := windows.AssignProcessToJobObject(j.handle, process); err != nil {
		return err
	}
	resume := windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")
	if err := resume.Find(); err != nil {
		return err
	}
	if status, _, _ := resume.Call(uintptr(process)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

// Kill ends every process in the job.
func (j *Job) Kill() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.handle == 0 {
		return nil
	}
	return windows.TerminateJobObject(j.handle, killedStatus)
}

// Close ends every process in the job and releases it.
func (j *Job) Close() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.handle == 0 {
		return nil
	}
	j.refresh()
	err := windows.CloseHandle(j.handle)
	if j.port != 0 {
		err = errors.Join(err, windows.CloseHandle(j.port))
	}
	j.handle, j.port = 0, 0
	return err
}

// PeakMemory returns the most bytes that the tree has had committed at once.
func (j *Job) PeakMemory() int64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.refresh()
	return j.peak
}

// MemoryExceeded reports whether the memory limit has refused an allocation.
func (j *Job) MemoryExceeded() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.refresh()
	return j.exceeded
}

// refresh reads the job's counters and waiting messages. The caller holds mu.
func (j *Job) refresh() {
	if j.handle == 0 || j.port == 0 {
		return
	}
	var info windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	if query(j.handle, windows.JobObjectExtendedLimitInformation, &info) == nil {
		j.peak = int64(info.PeakJobMemoryUsed)
	}
	for message, ok := nextMessage(j.port); ok; message, ok = nextMessage(j.port) {
		j.exceeded = j.exceeded || message == messageMemoryLimit
	}
}

func nextMessage(port windows.Handle) (message uint32, ok bool) {
	// A job puts a process id where the call expects a pointer, so that must not
	// land in a variable that the collector reads as one.
	var key, pid uintptr
	err := windows.GetQueuedCompletionStatus(port, &message, &key, (**windows.Overlapped)(unsafe.Pointer(&pid)), 0)
	return message, err == nil
}

// set and query pin info, because the calls take its address as a number.
func set[T any](job windows.Handle, class uint32, info *T) error {
	var pin runtime.Pinner
	pin.Pin(info)
	defer pin.Unpin()
	_, err := windows.SetInformationJobObject(job, class, uintptr(unsafe.Pointer(info)), uint32(unsafe.Sizeof(*info)))
	return err
}

func query[T any](job windows.Handle, class int32, info *T) error {
	var pin runtime.Pinner
	pin.Pin(info)
	defer pin.Unpin()
	return windows.QueryInformationJobObject(job, class, uintptr(unsafe.Pointer(info)), uint32(unsafe.Sizeof(*info)), nil)
}
