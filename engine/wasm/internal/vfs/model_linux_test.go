package vfs

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// TestBehavesLikeLinux makes the same random calls on a mount and on a real
// folder, and compares every answer.
func TestBehavesLikeLinux(t *testing.T) {
	for seed := range uint64(30) {
		ours, theirs := t.TempDir(), t.TempDir()
		for _, dir := range []string{ours, theirs} {
			if err := os.Symlink("a", dir+"/l"); err != nil {
				t.Fatal(err)
			}
		}
		f := New(Config{Mounts: []Mount{HostFolder("/m", ours)}, Rules: Rules{Grants: []Grant{{ours, true}}}, Disk: 1 << 30})
		random := rand.New(rand.NewPCG(seed, 0))
		for step := range 400 {
			op, a, b := random.IntN(10), randomPath(random), randomPath(random)
			if got, want := callOurs(f, op, a, b), callLinux(op, theirs+"/"+a, theirs+"/"+b, b); got != want {
				t.Fatalf("seed %d, step %d: call %d on %q, %q gave %s, want %s", seed, step, op, a, b, got, want)
			}
		}
		if err := f.Close(); err != nil {
			t.Fatal(err)
		}
	}
}

func randomPath(random *rand.Rand) string {
	var names []string
	for range 1 + random.IntN(3) {
		names = append(names, []string{"a", "a", "b", "b", "l", "b/../a", "./b"}[random.IntN(7)])
	}
	return strings.Join(names, "/")
}

func callOurs(f *FS, op int, a, b string) string {
	switch op {
	case 0, 1:
		return fmt.Sprint(f.Mkdir("/m", a))
	case 2:
		return fmt.Sprint(f.Rmdir("/m", a))
	case 3:
		return fmt.Sprint(f.Unlink("/m", a))
	case 4:
		return fmt.Sprint(f.Rename("/m", a, "/m", b) == OK)
	case 5, 6:
		file, errno := f.Open("/m", a, Flags{Write: true, Create: true, Truncate: op == 5, Append: op == 6, Follow: true})
		if errno == OK {
			_, _, errno = file.WriteAt([]byte(b), 0)
			file.Close()
		}
		return fmt.Sprint(errno)
	case 7:
		entries, errno := f.List("/m/" + a)
		var names []string
		for _, e := range entries {
			names = append(names, e.Name)
		}
		return fmt.Sprint(names, errno)
	}
	st, errno := f.Stat("/m", a, op == 8)
	if st.Kind == Directory {
		st.Size = 0
	}
	return fmt.Sprint(st.Kind, st.Size, errno)
}

func callLinux(op int, a, b, data string) string {
	switch op {
	case 0, 1:
		return fmt.Sprint(errnoOf(syscall.Mkdir(a, 0o777)))
	case 2:
		return fmt.Sprint(errnoOf(syscall.Rmdir(a)))
	case 3:
		return fmt.Sprint(errnoOf(syscall.Unlink(a)))
	case 4: // with two faults, either error is right
		return fmt.Sprint(syscall.Rename(a, b) == nil)
	case 5, 6:
		file, err := os.OpenFile(a, os.O_WRONLY|os.O_CREATE|[]int{os.O_TRUNC, os.O_APPEND}[op-5], 0o666)
		if err == nil {
			_, err = file.WriteString(data)
			_ = file.Close()
		}
		return fmt.Sprint(errnoOf(err))
	case 7:
		entries, err := os.ReadDir(a)
		var names []string
		for _, e := range entries {
			names = append(names, e.Name())
		}
		slices.Sort(names)
		return fmt.Sprint(names, errnoOf(err))
	}
	info, err := []func(string) (os.FileInfo, error){os.Stat, os.Lstat}[op-8](a)
	switch {
	case err != nil:
		return fmt.Sprint(Unknown, 0, errnoOf(err))
	case info.IsDir():
		return fmt.Sprint(Directory, 0, OK)
	}
	return fmt.Sprint(kindOf(info.Mode()), info.Size(), OK)
}
