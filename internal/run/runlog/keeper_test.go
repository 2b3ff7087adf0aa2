package runlog

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func watched(t *testing.T, k *Keeper, root Root, session string, size int) *Log {
	t.Helper()
	log, err := Open([]Root{root}, session, nil)
	if err != nil {
		t.Fatal(err)
	}
	k.Watch(log)
	_, _ = log.Write(make([]byte, size))
	return log
}

func present(log *Log) bool {
	_, err := os.Stat(log.Path())
	return err == nil
}

func TestLogsStayWithinTheirSize(t *testing.T) {
	const most = 64 * block
	for _, session := range []string{"", "shared"} {
		for limit, wantPruned := range map[int64]bool{most: true, 0: false} {
			root := Root{base: t.TempDir()}
			k := NewKeeper(0, limit)
			running := watched(t, k, root, session, 1)
			var logs []*Log
			for range 200 {
				logs = append(logs, watched(t, k, root, session, 10))
				_ = logs[len(logs)-1].Close()
			}
			k.Close()
			entries, _ := filepath.Glob(filepath.Join(root.base, "*", "*", "*"))
			folders, _ := filepath.Glob(filepath.Join(root.base, "*"))
			// The log that is still being written comes on top.
			used := int64(len(entries)+2*len(folders)-3) * block
			if present(logs[0]) == wantPruned || !present(logs[199]) || !present(running) || wantPruned && (used > most || used < most/2) {
				t.Errorf("session %q, limit %d: %d logs take %d bytes", session, limit, len(entries), used)
			}
			_ = running.Close()
		}
	}
}

func TestOldLogsGoAndNothingElse(t *testing.T) {
	root := Root{base: t.TempDir()}
	old, recent := watched(t, nil, root, "s", 1), watched(t, nil, root, "s", 1)
	_, _ = old.Close(), recent.Close()
	other := filepath.Join(filepath.Dir(old.Path()), "notes.log")
	if err := os.WriteFile(other, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{old.Path(), other} {
		if err := os.Chtimes(path, time.Time{}, time.Now().Add(-2*time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	k := NewKeeper(time.Hour, 0)
	_ = watched(t, k, root, "", 1).Close()
	k.Close()
	if _, err := os.Stat(other); present(old) || !present(recent) || err != nil {
		t.Errorf("old %t, recent %t, other file %v", present(old), present(recent), err)
	}
}
