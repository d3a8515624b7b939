package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/wasmactor/wasmactor/internal/durable"
)

// leftovers are what a directory that holds nothing may have in it.
var leftovers = []string{"lock", "format.json.new", "lost+found"}

// CheckEmpty says why a path cannot be restored into. One whose restore was interrupted can.
func CheckEmpty(path string) error {
	found, err := os.ReadDir(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot use %s as the data directory: %w", path, err)
	}
	if errors.Is((&Dir{Path: path}).readStamp(), errRestoring) {
		return nil
	}
	for _, f := range found {
		if !slices.Contains(leftovers, f.Name()) {
			return fmt.Errorf("the directory %s is not empty: it holds %s; restore into a new or empty one", path, f.Name())
		}
	}
	return nil
}

// Restore lets fill write a standalone journal into an empty directory, which no host opens
// until all of that is on disk. With a name, the directory is then as [Convert] leaves it;
// with none, it is for whichever host opens it first.
func Restore(path, name string, fill func(*Dir) error) error {
	if err := CheckEmpty(path); err != nil {
		return err
	}
	_, missing := os.Lstat(path)
	if err := durable.MkdirAll(path); err != nil {
		return fmt.Errorf("cannot use %s as the data directory: %w", path, err)
	}
	d, err := lock(path)
	if err != nil {
		return err
	}
	if err := CheckEmpty(path); err != nil { // A host may have come and gone before the lock.
		return errors.Join(err, d.Close())
	}
	d.Name = standalone
	if err = d.restore(name, fill); err == nil {
		return d.Close()
	}
	err = errors.Join(err, d.abandon(), d.Close())
	if _ = os.Remove(d.lock.Path()); missing != nil {
		_ = os.Remove(path) // If it stays, the error says why.
	}
	return err
}

func (d *Dir) restore(name string, fill func(*Dir) error) error {
	if err := d.writeStamp(stamp{Format: Format, Mode: restoring, Name: standalone}); err != nil {
		return err
	}
	if err := d.removeData(); err != nil {
		return err
	}
	if err := fill(d); err != nil {
		return err
	}
	if err := errors.Join(durable.SyncTree(d.Journal()), durable.SyncFolder(d.Path), durable.SyncFolder(filepath.Dir(filepath.Clean(d.Path)))); err != nil {
		return err
	}
	if name != "" {
		return d.becomeFounder(name)
	}
	return d.writeStamp(stamp{Format: Format, Mode: standalone, Name: standalone, Restored: true})
}

// adopt gives a restored directory to its first host. A cluster's needs no asking, since the backup is the way back.
func (d *Dir) adopt(name string) error {
	if name != "" {
		return d.becomeFounder(name)
	}
	s := d.stamp
	s.Restored = false
	return d.writeStamp(s)
}

func (d *Dir) removeData() error {
	return errors.Join(os.RemoveAll(d.Journal()), os.RemoveAll(d.State()), d.DropSetAside())
}

// abandon removes the stamp last, so that what is left at any time is still refused.
func (d *Dir) abandon() error {
	if d.stamp.Mode != restoring {
		return nil // Nothing was written, or all was.
	}
	if err := d.removeData(); err != nil {
		return err
	}
	return os.Remove(d.stampPath())
}
