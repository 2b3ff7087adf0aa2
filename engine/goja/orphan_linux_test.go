package goja_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/ijfw/ijfw-wasm/engine/goja"
)

// childrenOf returns the process ids that any thread of a process has started.
func childrenOf(pid int) (children []string) {
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, file := range files {
		text, _ := os.ReadFile(file)
		children = append(children, strings.Fields(string(text))...)
	}
	return children
}

func TestChildIsBareAndDiesWithHost(t *testing.T) {
	const asHost = "IJFW_TEST_GOJA_HOST"
	if os.Getenv(asHost) != "" {
		req := request(`console.log(1); /^(a+)+\1$/.test("a".repeat(64) + "b")`)
		req.Output = &output{after: func() error { fmt.Println("running"); return nil }}
		run(t, goja.Config{}, req)
		return
	}
	host := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	host.Env = append(os.Environ(), asHost+"=1")
	stdout, err := host.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := host.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = host.Wait() })
	if line, err := bufio.NewReader(stdout).ReadString('\n'); line != "running\n" {
		t.Fatalf("the host said %q, %v", line, err)
	}
	children := childrenOf(host.Process.Pid)
	if len(children) != 1 {
		t.Skipf("/proc/PID/task/TID/children is missing: found %v", children)
	}
	if env, err := os.ReadFile("/proc/" + children[0] + "/environ"); err != nil || len(env) > 0 {
		t.Errorf("the child's environment has %d bytes, %v", len(env), err)
	}
	pid, _ := strconv.Atoi(children[0])
	child, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		t.Skipf("pidfd_open is missing: %v", err)
	}
	defer unix.Close(child)

	_ = host.Process.Kill()
	for {
		ended, err := unix.Poll([]unix.PollFd{{Fd: int32(child), Events: unix.POLLIN}}, 30_000)
		if ended == 0 && err == nil {
			_ = unix.PidfdSendSignal(child, unix.SIGKILL, nil, 0)
			t.Fatal("the child outlived its host")
		}
		if ended > 0 {
			return
		}
	}
}
