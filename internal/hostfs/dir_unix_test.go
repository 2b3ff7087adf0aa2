//go:build unix

package hostfs

import (
	"errors"
	"os"
	"testing"
)

func TestMakePrivateDir(t *testing.T) {
	parent, err := os.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer parent.Close()
	if err := errors.Join(parent.Mkdir("ours", 0o755), parent.Mkdir("theirs", 0o700), parent.Symlink("ours", "link")); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"new", "ours"} {
		dir, err := MakePrivateDir(parent, name)
		if err != nil {
			t.Fatal(err)
		}
		if info, err := dir.Stat("."); err != nil || info.Mode().Perm() != 0o700 {
			t.Errorf("%s: %v, %v", name, info, err)
		}
		dir.Close()
	}
	if _, err := MakePrivateDir(parent, "link"); err == nil {
		t.Error("followed a link")
	}
	t.Run("another user's", func(t *testing.T) {
		if err := parent.Chown("theirs", os.Geteuid()+1, -1); err != nil {
			t.Skipf("needs the right to change a folder's owner: %v", err)
		}
		if _, err := MakePrivateDir(parent, "theirs"); err == nil {
			t.Error("accepted it")
		}
	})
}

func TestWithin(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"/a", "/a"}: true, {"/a/b", "/a"}: true, {"/a", "/"}: true, {"/ab", "/a"}: false, {"/", "/a"}: false,
	} {
		if Within(pair[0], pair[1]) != want {
			t.Errorf("Within(%q, %q) is not %v", pair[0], pair[1], want)
		}
	}
}
