package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

const (
	// resultsEntry is the folder of all results. Its number is the version of their format.
	resultsEntry = "results-1"

	// ledgerFile grows by a byte for each block that any process stores, so that
	// all of them know when to sweep without listing the folder.
	ledgerFile = "ledger"
	blockSize  = 16 << 10

	// The most that results take up on disk, and in memory when there is no cache.
	maxStored = 512 << 20
	maxKept   = 64 << 20
)

// Key is the digest of everything that a result depends on.
type Key [sha256.Size]byte

// Results keeps many small things that are slow to compute, a file for each. Any
// of them may be lost at any time. It is safe for concurrent use, also by several processes.
type Results struct {
	root  string
	limit int64
	dir   func() string // empty if the cache cannot be used

	mu       sync.Mutex
	kept     map[Key][]byte
	keptSize int
}

// NewResults returns the results in the cache at root, which it has yet to touch.
// If root is empty or unusable, they are kept in memory.
func NewResults(root string) *Results {
	r := &Results{root: root, limit: maxStored, kept: map[Key][]byte{}}
	r.dir = sync.OnceValue(func() string {
		if root == "" {
			return ""
		}
		c, err := Open(root)
		if err != nil {
			return ""
		}
		dir := filepath.Join(c.dir, resultsEntry)
		noteUse(dir)
		return dir
	})
	return r
}

// Get returns a result, which the caller must not change, or nil if it is missing or
// damaged, or reading it would take more than limit bytes.
func (r *Results) Get(key Key, limit int64) []byte {
	r.mu.Lock()
	data := r.kept[key]
	r.mu.Unlock()
	if data != nil || r.dir() == "" {
		return data
	}
	f, err := os.Open(r.path(key))
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil || info.Size() < crc32.Size || info.Size() > min(limit, r.limit) {
		return nil
	}
	stored := make([]byte, info.Size())
	if _, err := io.ReadFull(f, stored); err != nil {
		return nil
	}
	data = stored[:len(stored)-crc32.Size]
	if binary.LittleEndian.Uint32(stored[len(data):]) != checksum(key, data) {
		return nil
	}
	if time.Since(info.ModTime()) > useInterval {
		_ = os.Chtimes(f.Name(), time.Time{}, time.Now())
	}
	return data
}

// Put keeps a result, unless it would take more than a quarter of the room. The caller must not change it.
func (r *Results) Put(key Key, data []byte) {
	if r.dir() != "" && (int64(len(data)) > r.limit/4 || r.store(key, data) == nil) {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.kept[key] != nil || len(data) > maxKept/4 {
		return
	}
	r.keptSize += blocks(len(data)) * blockSize
	for other, old := range r.kept { // in random order
		if r.keptSize <= maxKept {
			break
		}
		r.keptSize -= blocks(len(old)) * blockSize
		delete(r.kept, other)
	}
	r.kept[key] = data
}

func (r *Results) path(key Key) string { return filepath.Join(r.dir(), hex.EncodeToString(key[:])) }

// checksum covers the key too, so that a file is worthless under another's name.
func checksum(key Key, data []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(key[:]), crc32.IEEETable, data)
}

func blocks(size int) int { return size/blockSize + 1 }

func (r *Results) store(key Key, data []byte) error {
	f, err := os.CreateTemp(r.dir(), "*"+partialSuffix)
	if errors.Is(err, fs.ErrNotExist) { // this is the first, or Clean has been here
		if _, err = Open(r.root); err == nil {
			_ = os.Mkdir(r.dir(), 0o700)
			f, err = os.CreateTemp(r.dir(), "*"+partialSuffix)
		}
	}
	if err != nil {
		return err
	}
	if err = r.makeRoom(len(data) + crc32.Size); err == nil {
		_, err = f.Write(data)
	}
	if err == nil {
		err = binary.Write(f, binary.LittleEndian, checksum(key, data))
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), r.path(key))
	}
	if err != nil {
		_ = os.Remove(f.Name())
	}
	return err
}

// makeRoom notes size more bytes in the ledger. When it shows that the room left by
// the last sweep is used up, the results that were used longest ago are removed.
func (r *Results) makeRoom(size int) error {
	name, spare := filepath.Join(r.dir(), ledgerFile), r.limit/8
	ledger, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = ledger.Write(make([]byte, blocks(size)))
	info, failure := ledger.Stat()
	if err = errors.Join(err, failure, ledger.Close()); err != nil || info.Size()*blockSize <= spare {
		return err
	}
	if err := os.Truncate(name, 0); err != nil {
		return err
	}
	r.sweep(r.limit - spare - int64(blocks(size)*blockSize))
	return nil
}

// sweep leaves the results used last that fit in room.
func (r *Results) sweep(room int64) {
	entries, _ := os.ReadDir(r.dir())
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && entry.Name() != ledgerFile {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range files {
		if room -= int64(blocks(int(info.Size())) * blockSize); room < 0 || time.Since(info.ModTime()) > maxIdle {
			_ = os.Remove(filepath.Join(r.dir(), info.Name()))
		}
	}
}
