package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// OpenToExamine opens a directory of any mode without writing to it. No host can start on it until it is closed.
func OpenToExamine(path string) (*Dir, error) {
	d := &Dir{Path: path, lock: flock.New(filepath.Join(path, "lock"), flock.SetFlag(os.O_RDONLY))}
	switch free, err := d.lock.TryRLock(); {
	case errors.Is(err, fs.ErrNotExist): // A host makes the file before it does anything else.
	case err != nil:
		return nil, fmt.Errorf("cannot lock the data directory %s: %w", path, err)
	case !free:
		return nil, fmt.Errorf("the data directory %s is in use by a host; stop that first, or make a backup and verify that", path)
	}
	err := d.readStamp()
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s is not a data directory, since it has no format.json; give the one that a host ran on", path)
		if taken := d.taken(); taken != "" {
			err = fmt.Errorf("%s exists but %s does not; restore that file from a copy of the directory", taken, d.stampPath())
		}
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	d.Name, d.Clustered = d.stamp.Name, d.stamp.Mode == clustered
	return d, nil
}

// Format is the one that the directory is stamped with.
func (d *Dir) Format() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.stamp.Format
}

// Converting reports whether [Dir.Journal] may still be a standalone host's.
func (d *Dir) Converting() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.stamp.Converting
}
