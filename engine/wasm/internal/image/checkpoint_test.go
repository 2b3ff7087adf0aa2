package image

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

// Each way of keeping a checkpoint is compared with a plain slice, over random
// writes, growth, saves and restores.
func TestCheckpointsRestoreEveryByte(t *testing.T) {
	const start, imageSize, limit = 2 * PageSize, 40 * PageSize, 200 * PageSize
	for _, way := range []string{"scanned", "read", "copied", "file lost"} {
		t.Run(way, func(t *testing.T) {
			seed := rand.NewChaCha8([32]byte{})
			random := rand.New(seed)
			snapshot := &Snapshot{Start: start, Data: make([]byte, imageSize-start)}
			_, _ = seed.Read(snapshot.Data)
			img := FromSnapshot(snapshot)
			defer img.Close()
			switch {
			case way == "copied":
				img.pages.close()
				img.pages = nil
			case img.pages == nil:
				t.Skip("needs Linux's page map")
			case way == "read":
				img.pages = withoutScan(img.pages)
			}
			m, err := img.NewMemory(limit)
			if err != nil {
				t.Fatal(err)
			}
			defer m.Release()
			m.Reallocate(imageSize)
			c, err := m.NewCheckpoint()
			if err != nil {
				t.Fatal(err)
			}
			defer c.Close()
			if _, inFile := c.store.(*backingFile); inFile == (way == "copied") {
				t.Fatalf("the store is a %T", c.store)
			}

			saved := bytes.Clone(m.Bytes()[start:])
			for step := range 80 {
				if size := len(m.Bytes()); random.IntN(8) == 0 && size+8*PageSize <= limit {
					if added := m.Reallocate(uint64(size + (1+random.IntN(8))*PageSize))[size:]; len(bytes.Trim(added, "\x00")) > 0 {
						t.Fatalf("step %d: new memory is not empty", step)
					}
				}
				mem := m.Bytes()
				for range []int{0, 3, 100, 2000}[random.IntN(4)] {
					mem[random.IntN(len(mem))]++
				}
				failing := way == "file lost" && step == 30
				if failing {
					for at := start; at < len(mem); at += 4096 { // too many to be stored through the view
						mem[at]++
					}
					_ = c.store.(*backingFile).file.Close()
				}
				if failing || random.IntN(3) > 0 {
					saved = bytes.Clone(mem[start:])
					err = c.Save()
				} else {
					err = c.Restore()
				}
				if _, copied := c.store.(*plainCopy); failing && !copied {
					t.Fatal("a file that cannot be written is still the store")
				}
				if err != nil || !bytes.Equal(m.Bytes()[start:], saved) {
					t.Fatalf("step %d: the memory is not as saved (%v)", step, err)
				}
			}
		})
	}
}
