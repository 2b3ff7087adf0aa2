package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const inNamespace = "IJFW_TEST_IN_MOUNT_NAMESPACE"

// enterMountNamespace reports whether the test has its own mounts. If not, it
// has run the test again in a process that does.
func enterMountNamespace(t *testing.T) bool {
	if os.Getenv(inNamespace) != "" {
		return true
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), self, "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), inNamespace+"=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}
	out, err := cmd.CombinedOutput()
	switch {
	case cmd.ProcessState == nil || (err == nil && strings.Contains(string(out), "--- SKIP")):
		t.Skipf("needs a user namespace that can mount a tmpfs: %v\n%s", err, out)
	case err != nil:
		t.Errorf("%v\n%s", err, out)
	}
	return false
}

// smallDisk mounts a tmpfs of 256 KiB.
func smallDisk(t *testing.T, flags uintptr) string {
	dir := t.TempDir()
	if err := syscall.Mount("tmpfs", dir, "tmpfs", flags, "size=256k,mode=0700"); err != nil {
		t.Skipf("cannot mount a tmpfs: %v", err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
	return dir
}

func TestAFullOrReadOnlyDisk(t *testing.T) {
	if !enterMountNamespace(t) {
		return
	}
	big := strings.Repeat("x", 1<<19)
	const prelude = `const fs = require("fs"), big = "x".repeat(1 << 19);`

	t.Run("read-only cache", func(t *testing.T) {
		m := newMachine(t)
		m.env["IJFW_WASM_CACHE"] = smallDisk(t, syscall.MS_RDONLY)
		m.wantAnswer("cannot use the cache", "read-only file system")
	})
	t.Run("cache", func(t *testing.T) {
		m := newMachine(t)
		m.env["IJFW_WASM_CACHE"] = smallDisk(t, 0)
		m.wantAnswer("cannot use the cache", "no space left")
		if left := m.glob("IJFW_WASM_CACHE", "*/*/*"); left != nil {
			t.Errorf("left %q", left)
		}
	})
	t.Run("log", func(t *testing.T) {
		m := newMachine(t)
		m.env["IJFW_COMPUTE_LOG_ROOT"] = smallDisk(t, 0)
		m.wantAnswer()
		m.want(m.run(prelude+"console.log(big)"), big+"\n", "is incomplete", "no space left")
	})
	t.Run("scratch", func(t *testing.T) {
		m := newMachine(t)
		m.env["TMPDIR"] = smallDisk(t, 0)
		m.want(m.run(prelude+`try { fs.writeFileSync("f", big) } catch (e) { console.log(e.code) }`), "ENOSPC\n")
		m.want(m.run(prelude+`fs.writeFileSync("f", big.slice(0, 1 << 17))`), "")
		if left := m.glob("TMPDIR", "*"); left != nil {
			t.Errorf("left %q", left)
		}
	})
	t.Run("out", func(t *testing.T) {
		m := newMachine(t)
		out := smallDisk(t, 0)
		m.want(m.run(prelude+`fs.writeFileSync("big", big); fs.writeFileSync("small", "x")`, "--out", out), "", "no space left", "they remain in")
		if copied, _ := filepath.Glob(out + "/*"); len(copied) != 1 || filepath.Base(copied[0]) != "small" {
			t.Errorf("the out folder holds %q", copied)
		}
		m.check(m.command("clean", "--keep-cache").Run())
		kept := m.glob("TMPDIR", "*/*/scratch/big")
		if len(kept) != 1 {
			t.Fatalf("kept %q", kept)
		}
		if data, err := os.ReadFile(kept[0]); string(data) != big {
			t.Errorf("kept %d bytes: %v", len(data), err)
		}
		for text, want := range map[string]int{"big": statusCannotRun, "'small'": 0} {
			cmd := m.command("run", "--out", smallDisk(t, 0), "--lang", "js", "-c", prelude+`fs.writeFileSync("f", `+text+`)`)
			if err := cmd.Run(); cmd.ProcessState.ExitCode() != want {
				t.Errorf("keeping %s ended with %v, want status %d", text, err, want)
			}
		}
	})
}
