package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/wasmactor/wasmactor/internal/durable"
)

// Convert turns a stopped standalone host's directory into that of the cluster
// host with that name. Its journal is set aside, to be copied into the cluster
// that this host founds. Convert can be repeated after a crash.
func Convert(path, name string) error {
	if err := CheckName(name); err != nil {
		return err
	}
	if _, err := os.Stat((&Dir{Path: path}).stampPath()); err != nil {
		return fmt.Errorf("%s is not a host's data directory: %w; give the one that the standalone host ran on", path, err)
	}
	d, err := lock(path)
	if err != nil {
		return err
	}
	return errors.Join(d.convert(name), d.Close())
}

func (d *Dir) convert(name string) error {
	if err := d.readStamp(); err != nil {
		return err
	}
	if s := d.stamp; s.Mode == clustered {
		if s.Name != name || !s.Converting && !d.HasSetAside() {
			return fmt.Errorf("the data directory %s already belongs to the cluster host %q; start it with --name %[2]s", d.Path, s.Name)
		}
		return d.finishConverting()
	}
	if _, err := os.Stat(d.Journal()); err != nil {
		return fmt.Errorf("there is no journal to convert: %w; restore it, or start the cluster host on an empty directory", err)
	}
	if err := d.Upgrade(Format); err != nil {
		return err
	}
	if err := durable.SyncFolders(d.Journal()); err != nil { // Only a standalone host can mend a stream that is half deleted.
		return err
	}
	return d.becomeFounder(name)
}

func (d *Dir) becomeFounder(name string) error {
	if err := d.writeStamp(stamp{Format: Format, Mode: clustered, Name: name, Converting: true}); err != nil {
		return err
	}
	return d.finishConverting()
}

func (d *Dir) finishConverting() error {
	s := d.stamp
	if !s.Converting {
		return nil
	}
	if err := os.Rename(d.Journal(), d.SetAside()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := durable.SyncFolder(d.Path); err != nil {
		return err
	}
	s.Converting = false
	return d.writeStamp(s)
}

// SetAside is where [Convert] puts the standalone journal.
func (d *Dir) SetAside() string { return filepath.Join(d.Path, "journal.standalone") }

// HasSetAside reports whether a standalone journal may be there.
func (d *Dir) HasSetAside() bool {
	_, err := os.Stat(d.SetAside())
	return !errors.Is(err, fs.ErrNotExist)
}

// DropSetAside deletes the standalone journal, once the cluster has all of it.
func (d *Dir) DropSetAside() error {
	return errors.Join(os.RemoveAll(d.Witnesses()), os.RemoveAll(d.SetAside()))
}
