package disk

import (
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// Pebble repeats a failed flush or compaction at once and for ever, and meanwhile stalls writes with no way out.
const (
	setbackPause = 500 * time.Millisecond
	// setbackLasts outlasts the pause and the next try.
	setbackLasts = 2 * time.Second
	// lookEvery is how much of a table is written between two looks at the free space.
	lookEvery = 256 << 10
)

type setback struct {
	err error
	at  time.Time
}

// setbacks are the failures of a database's background work.
type setbacks struct {
	last atomic.Pointer[setback]
	// fatal is a failure to write the manifest, after which Pebble must change nothing more.
	fatal atomic.Pointer[error]
}

func (s *setbacks) note(err error, log *slog.Logger) {
	if s.current() == nil {
		log.Error("the state folder cannot be written, which is tried again", "cause", err.Error()) // Without its stack.
	}
	s.last.Store(&setback{err, time.Now()})
}

func (s *setbacks) current() error {
	if last := s.last.Load(); last != nil && time.Since(last.at) < setbackLasts {
		return last.err
	}
	return nil
}

// pause comes before background work, and returns an error if there is to be no more.
func (s *setbacks) pause() error {
	if last := s.last.Load(); last != nil {
		time.Sleep(setbackPause - time.Since(last.at))
	}
	if err := s.fatal.Load(); err != nil {
		return *err
	}
	return nil
}

// Setback is why flushes or compactions keep failing, if they do.
func (d *DB) Setback() error { return d.setbacks.current() }

// wouldStall returns an error if a write could wait for work that is failing. It needs d.using.
func (d *DB) wouldStall() error {
	if err := d.Setback(); err != nil {
		if m := d.db.Metrics(); m.MemTable.Size > (stopMemtables-2)*d.memtable || m.Levels[0].Sublevels >= stopLayers-stopMemtables {
			return fmt.Errorf("writing %s: %w", d.dir, err)
		}
	}
	return nil
}

// carefulFS paces the tries after a setback, and keeps tables from taking the space that the journal needs.
type carefulFS struct {
	vfs.FS
	setbacks *setbacks
}

func (fs carefulFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if err := fs.setbacks.pause(); err != nil {
		return nil, err
	}
	file, err := fs.FS.Create(name, category)
	if err != nil || !strings.HasSuffix(name, ".sst") && !strings.HasSuffix(name, ".blob") {
		return file, err
	}
	return &sparingFile{File: file, dir: filepath.Dir(name)}, nil
}

type sparingFile struct {
	vfs.File
	dir     string
	allowed int
}

func (f *sparingFile) Write(b []byte) (int, error) {
	if f.allowed < len(b) {
		if err := Leaves(f.dir, ForJournal, uint64(len(b))); err != nil {
			return 0, err
		}
		f.allowed = len(b) + lookEvery
	}
	f.allowed -= len(b)
	return f.File.Write(b)
}
