package sandbox

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// maxCacheEntries bounds the disk that old builds hold: a Go guest compiles to
// some 15 MB, and a developer makes one on every save.
const maxCacheEntries = 64

const checksumFile = "checksum"

// cache gives each module a directory for wazero to fill. wazero's checksum
// leaves out the offsets that it jumps to, so the cache keeps its own.
type cache struct {
	dir   string
	locks [256]sync.Mutex // By the first byte of the hash.
}

type cacheEntry struct {
	dir    string
	unlock func()
}

// open locks the module's entry, so that one compilation serves all who wait.
func (c *cache) open(wasm []byte) cacheEntry {
	hash := sha256.Sum256(wasm)
	lock := &c.locks[hash[0]]
	lock.Lock()
	return cacheEntry{dir: filepath.Join(c.dir, hex.EncodeToString(hash[:])), unlock: lock.Unlock}
}

// has reports whether the module has been compiled, and is still there.
func (c *cache) has(wasm []byte) bool {
	if c.dir == "" {
		return false
	}
	entry := c.open(wasm)
	defer entry.unlock()
	_, err := os.Stat(filepath.Join(entry.dir, checksumFile))
	return err == nil
}

// prune removes the entries used longest ago.
func (c *cache) prune() error {
	files, err := os.ReadDir(c.dir)
	var entries []fs.FileInfo
	for _, f := range files {
		if hash, err := hex.DecodeString(f.Name()); err != nil || len(hash) != sha256.Size {
			continue
		}
		if info, err := f.Info(); err == nil {
			entries = append(entries, info)
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, old := range entries[min(len(entries), maxCacheEntries):] {
		err = errors.Join(err, os.RemoveAll(filepath.Join(c.dir, old.Name())))
	}
	return err
}

func (e cacheEntry) discard() error { return os.RemoveAll(e.dir) }

func (e cacheEntry) discardIfDamaged() error {
	if sum, err := e.checksum(); err == nil && e.sealedWith(sum) {
		return nil
	}
	return e.discard()
}

// seal vouches for the entry's content and marks it as just used.
func (e cacheEntry) seal() error {
	sum, err := e.checksum()
	if err != nil {
		return err
	}
	if !e.sealedWith(sum) {
		return os.WriteFile(filepath.Join(e.dir, checksumFile), sum, 0o600)
	}
	return os.Chtimes(e.dir, time.Time{}, time.Now())
}

func (e cacheEntry) sealedWith(sum []byte) bool {
	stored, err := os.ReadFile(filepath.Join(e.dir, checksumFile))
	return err == nil && bytes.Equal(stored, sum)
}

// checksum lists the entry's files, each with its size and CRC.
func (e cacheEntry) checksum() (sum []byte, err error) {
	err = filepath.WalkDir(e.dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || d.Name() == checksumFile {
			return err
		}
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		crc := crc32.NewIEEE()
		size, err := io.Copy(crc, f)
		sum = fmt.Appendf(sum, "%s %d %08x\n", d.Name(), size, crc.Sum32())
		return errors.Join(err, f.Close())
	})
	return sum, err
}
