//go:build linux

package jail

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func TestNsjailArguments(t *testing.T) {
	spec := &Spec{
		ReadOnly: []string{"/usr", "/w/project"}, Writable: []string{"/w/project/logs/run", "/w"},
		Masked: []string{"/w/project/logs"}, Dir: "/w", TempBytes: 268435456,
		Links: map[string]string{"/bin": "/usr/bin", "/usr/shown": "/usr/bin"},
	}
	want := `--mode o --really_quiet --keep_env --pass_fd 3 --pass_fd 4 --cwd /w
		--time_limit 0 --rlimit_as hard --rlimit_cpu hard --rlimit_fsize hard --nice_level 0
		--rlimit_nofile 256 --max_cpus 2 --iface_no_lo
		--symlink /usr/bin:/bin --mount none:/dev:tmpfs:size=65536,mode=755 --symlink /proc/self/fd:/dev/fd
		--bindmount_ro /dev/full --bindmount_ro /dev/null --bindmount_ro /dev/random
		--mount none:/dev/shm:tmpfs:size=268435456 --symlink /proc/self/fd/2:/dev/stderr
		--symlink /proc/self/fd/0:/dev/stdin --symlink /proc/self/fd/1:/dev/stdout
		--bindmount_ro /dev/urandom --bindmount_ro /dev/zero --bindmount_ro /self --bindmount_ro /usr
		--bindmount_ro /usr/local --bindmount /w --bindmount_ro /w/project --tmpfsmount /w/project/logs --bindmount /w/project/logs/run`
	for range 2 {
		args, err := nsjailArgs(spec, "/self", []string{"/usr/local"})
		if got := strings.Join(args, " "); err != nil || got != strings.Join(strings.Fields(want), " ") {
			t.Errorf("network %t: got %s, %v", spec.Network, got, err)
		}
		spec.Network, want = true, strings.Replace(want, "--iface_no_lo", "--disable_clone_newnet", 1)
	}
	spec.ReadOnly = []string{"/a:b"}
	if _, err := nsjailArgs(spec, "/self", []string{"/usr/local"}); err == nil || !strings.Contains(err.Error(), `"/a:b"`) {
		t.Errorf("a colon gave %v", err)
	}
}

func TestNsjailRepeatsGrantsAndMasksInAView(t *testing.T) {
	spec := &Spec{
		ReadOnly: []string{"/w"}, Writable: []string{"/w/out"}, Masked: []string{"/w/keys"}, Closed: []string{"/w/keys"},
		Views: map[string]string{"/project": "/w"},
	}
	const want = "--bindmount_ro /w:/project --mount none:/project/keys:tmpfs:size=4096,mode=0 --bindmount /w/out:/project/out " +
		"--bindmount_ro /w/volume:/project/volume"
	if args, err := nsjailArgs(spec, "/self", []string{"/w/volume"}); err != nil || !strings.Contains(strings.Join(args, " "), want) {
		t.Errorf("got %s, %v", args, err)
	}
}

func TestNsjailProtectsSubmounts(t *testing.T) {
	root := t.TempDir()
	var table string
	for _, name := range []string{"project/a volume", "project/out/volume", "project2"} {
		if err := os.MkdirAll(filepath.Join(root, name), 0o755); err != nil {
			t.Fatal(err)
		}
		table += "tmpfs " + strings.ReplaceAll(filepath.Join(root, name), " ", `\040`) + " tmpfs rw 0 0\n"
	}
	spec := &Spec{ReadOnly: []string{root + "/project"}, Writable: []string{root + "/project/out"}}
	if got := nsjailSubmounts(spec, table); len(got) != 1 || got[0] != root+"/project/a volume" {
		t.Errorf("got %q", got)
	}
}

func TestNsjailRuns(t *testing.T) {
	if _, err := exec.LookPath("nsjail"); err != nil {
		t.Skip("needs nsjail on PATH")
	}
	root := t.TempDir()
	for _, name := range []string{"project/masked", "project", "scratch", "outside"} {
		if err := os.MkdirAll(filepath.Join(root, name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(root, name, "file"), nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	server, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	connect := "echo >/dev/tcp/127.0.0.1/" + strconv.Itoa(server.Addr().(*net.TCPAddr).Port)
	spec := &Spec{
		ReadOnly: []string{root + "/project"}, Writable: []string{root + "/scratch"},
		Masked: []string{root + "/project/masked"}, Links: map[string]string{}, Dir: root + "/scratch",
	}
	for _, path := range []string{"/usr", "/bin", "/lib", "/lib64"} {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			spec.ReadOnly = append(spec.ReadOnly, target)
			if target != path {
				spec.Links[path] = target
			}
		}
	}
	for _, tc := range []struct {
		script  string
		network bool
		status  int
	}{
		{"cat ../project/file", false, 0},
		{"cat ../outside/file", false, 1},
		{"cat ../project/masked/file", false, 1},
		{"chmod 600 file && touch file /dev/shm/file && echo >/dev/null", false, 0},
		{"chmod 600 ../project/file", false, 1},
		{"touch ../project/file", false, 1},
		{connect, true, 0},
		{connect, false, 1},
		{"test $(ulimit -n) = 256 && test $(nproc) -le 2 && head -c 2000000 /dev/zero >big", false, 0},
		{"kill -9 $$", false, 137},
	} {
		spec.Network = tc.network
		line, err := Nsjail.Command(spec, []string{"/bin/bash", "-c", tc.script}, exec.LookPath)
		if err != nil {
			t.Fatal(err)
		}
		cmd := exec.Command(line[0], line[1:]...)
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != tc.status {
			t.Errorf("%+v: %v: %s", tc, cmd.ProcessState, out)
		}
	}
}
