// Package datadir opens a host's data directory, once at a time, and refuses
// one that this host would misread.
package datadir

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/gofrs/flock"
)

// Format is the version of everything that the directory must keep.
const Format = 1

const (
	stampFile  = "format.json"
	standalone = "standalone"
)

// stamp holds the mode and name because JetStream, started as anything other
// than what it was, deletes or ignores its streams.
type stamp struct {
	Format int    `json:"format"`
	Mode   string `json:"mode"`
	Name   string `json:"name"`
}

// Dir is a data directory that this process has to itself.
type Dir struct {
	Path string
	Name string // The embedded server's.
	lock *flock.Flock
}

// Open locks the directory, creating it if need be.
func Open(path string) (*Dir, error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, fmt.Errorf("cannot use %s as the data directory: %w", path, err)
	}
	d := &Dir{Path: path, lock: flock.New(filepath.Join(path, "lock"))}
	locked, err := d.lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock the data directory %s: %w", path, err)
	}
	if !locked {
		return nil, fmt.Errorf("the data directory %s is in use by another host; stop that one or choose another directory", path)
	}
	if err := d.checkStamp(); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// Journal is JetStream's folder.
func (d *Dir) Journal() string { return filepath.Join(d.Path, "journal") }

// Witness is the file that says how far the journal reaches.
func (d *Dir) Witness() string { return filepath.Join(d.Path, "journal.end") }

// State is Pebble's folder.
func (d *Dir) State() string { return filepath.Join(d.Path, "state") }

// Close lets another host have the directory.
func (d *Dir) Close() error { return d.lock.Close() }

func (d *Dir) checkStamp() error {
	path := filepath.Join(d.Path, stampFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return d.writeStamp(path)
	}
	var s stamp
	if err == nil {
		err = json.Unmarshal(text, &s)
	}
	switch {
	case err != nil:
		return fmt.Errorf("cannot read %s: %w; restore it from a copy of the directory", path, err)
	case s.Format > Format:
		return fmt.Errorf("the data directory %s has format %d, newer than this wasmactord's %d; upgrade wasmactord", d.Path, s.Format, Format)
	case s.Format != Format || s.Mode != standalone || s.Name == "":
		return fmt.Errorf("%s does not describe a standalone host of format %d; restore it from a copy of the directory", path, Format)
	}
	d.Name = s.Name
	return nil
}

func (d *Dir) writeStamp(path string) error {
	// The host deletes a state folder that it cannot read, so it must be its own.
	for _, taken := range []string{d.Journal(), d.State()} {
		if entries, _ := os.ReadDir(taken); len(entries) > 0 {
			return fmt.Errorf("%s exists but %s does not; restore that file, or choose an empty directory", taken, path)
		}
	}
	d.Name = standalone
	text, err := json.Marshal(stamp{Format: Format, Mode: standalone, Name: d.Name})
	if err != nil {
		return err
	}
	draft, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = draft.Write(append(text, '\n'))
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return err
	}
	return errors.Join(syncDir(d.Path), syncDir(filepath.Dir(filepath.Clean(d.Path))))
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil || runtime.GOOS == "windows" {
		// Nothing more can be done for a folder that we may only pass through.
		_ = dir.Close()
		return nil
	}
	return errors.Join(dir.Sync(), dir.Close())
}
