package ijfw_test

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	ijfw "github.com/ijfw/ijfw-wasm"
)

func TestEnginesSayThatProcIsMissing(t *testing.T) {
	const inside = "IJFW_TEST_WITHOUT_PROC"
	if os.Getenv(inside) == "" {
		cmd := exec.CommandContext(t.Context(), "/proc/self/exe", "-test.v", "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), inside+"=1")
		cmd.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		}
		switch out, err := cmd.CombinedOutput(); {
		case cmd.ProcessState == nil || strings.Contains(string(out), "--- SKIP"):
			t.Skipf("needs a user namespace that can mount: %v %s", err, out)
		case err != nil:
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	if err := syscall.Mount("none", "/proc", "tmpfs", 0, ""); err != nil {
		t.Skip(err)
	}
	runner, err := ijfw.New()
	if err != nil {
		t.Fatal(err)
	}
	defer runner.Close()
	for _, kind := range []ijfw.Engine{ijfw.EngineGoja, ijfw.EngineNative} {
		_, err := runner.Run(t.Context(), ijfw.Request{Language: ijfw.JavaScript, Engine: kind, Script: "1"})
		if err == nil || !strings.Contains(err.Error(), "/proc is not mounted") {
			t.Errorf("%s: %v", kind, err)
		}
	}
}
