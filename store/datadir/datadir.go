// Package datadir opens a host's data directory, once at a time, and refuses
// one that this host would misread.
package datadir

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"sync"

	"github.com/gofrs/flock"

	"github.com/wasmactor/wasmactor/internal/durable"
)

// Dir is a data directory that this process has to itself.
type Dir struct {
	Path      string
	Name      string // The host's, which is "standalone" outside a cluster.
	Clustered bool
	lock      *flock.Flock

	mu    sync.Mutex
	stamp stamp
}

// Open locks the directory of the cluster host with that name, or of a
// standalone host if name is empty. It creates the directory if need be.
func Open(path, name string) (*Dir, error) {
	if name != "" {
		if err := CheckName(name); err != nil {
			return nil, err
		}
	}
	if err := durable.MkdirAll(path); err != nil {
		return nil, fmt.Errorf("cannot use %s as the data directory: %w", path, err)
	}
	d, err := lock(path)
	if err != nil {
		return nil, err
	}
	if err := d.open(name); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	d.closeState()
	return d, nil
}

// closeState keeps other users out of Pebble's files, which it makes readable to all. The directory itself may not be ours to change.
func (d *Dir) closeState() {
	// The host rebuilds a state folder that it cannot use, or says why not.
	if os.MkdirAll(d.State(), 0o700) == nil {
		_ = os.Chmod(d.State(), 0o700)
	}
}

func lock(path string) (*Dir, error) {
	d := &Dir{Path: path, lock: flock.New(filepath.Join(path, "lock"))}
	locked, err := d.lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock the data directory %s: %w", path, err)
	}
	if !locked {
		return nil, fmt.Errorf("the data directory %s is in use by another host; stop that one or choose another directory", path)
	}
	return d, nil
}

func (d *Dir) open(name string) error {
	d.Name, d.Clustered = cmp.Or(name, standalone), name != ""
	err := d.readStamp()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return d.create()
	case err != nil:
		return err
	case d.stamp.Restored:
		return d.adopt(name)
	case d.Clustered && d.stamp.Mode == standalone:
		return fmt.Errorf("the data directory %s is a standalone host's; to found a cluster with its data, run "+
			"`wasmactord cluster convert --data %[1]s --name %s` first, or else choose an empty directory", d.Path, name)
	case !d.Clustered && d.stamp.Mode == clustered:
		return fmt.Errorf("the data directory %s belongs to the cluster host %q, not to a standalone host; "+
			"start it with --name %[2]s, --cluster-listen and --peers, or choose another directory", d.Path, d.stamp.Name)
	case d.Clustered && d.stamp.Name != name:
		return fmt.Errorf("the data directory %s belongs to the cluster host %q, not %q; "+
			"start it with --name %[2]s, or choose an empty directory", d.Path, d.stamp.Name, name)
	}
	d.Name = d.stamp.Name
	if err := d.copyWitness(); err != nil {
		return err
	}
	return d.finishConverting()
}

func (d *Dir) create() error {
	// The host deletes a state folder that it cannot read, so it must be its own.
	if taken := d.taken(); taken != "" {
		return fmt.Errorf("%s exists but %s does not; restore that file, or choose an empty directory", taken, d.stampPath())
	}
	s := stamp{Format: Format, Mode: standalone, Name: d.Name}
	if d.Clustered {
		s.Mode = clustered
	}
	if err := d.writeStamp(s); err != nil {
		return err
	}
	return durable.SyncFolder(filepath.Dir(filepath.Clean(d.Path)))
}

// Release makes a directory that has never been in a cluster or held data free for another name or mode.
func (d *Dir) Release() error {
	if d.Membership().ID != "" || d.taken() != "" {
		return nil
	}
	return os.Remove(d.stampPath())
}

// taken returns a folder that holds data, or "".
func (d *Dir) taken() string {
	for _, folder := range []string{d.Journal(), d.State(), d.SetAside()} {
		if entries, _ := os.ReadDir(folder); len(entries) > 0 {
			return folder
		}
	}
	return ""
}

// onlyWitness is where format 1 noted the end of its one stream.
func (d *Dir) onlyWitness() string { return filepath.Join(d.Path, "journal.end") }

func (d *Dir) copyWitness() error {
	note, err := os.ReadFile(d.onlyWitness())
	if err != nil || d.stamp.Format > 1 {
		return nil // A note may always be missing.
	}
	if err := os.MkdirAll(d.Witnesses(), 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(d.Witnesses(), "P0"), note, 0o600)
}

// Upgrade stamps the directory with a format, unless it has a later one. Until then an older host can still use it, so
// call this once the journal is known to be readable, and before anything is added to its entries.
func (d *Dir) Upgrade(format int) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	s := d.stamp
	if s.Format >= format {
		return nil
	}
	s.Format = format
	if err := d.writeStamp(s); err != nil {
		return err
	}
	return os.RemoveAll(d.onlyWitness())
}

// A name is also part of NATS subjects, in which no token may be empty.
var validName = regexp.MustCompile(`^[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)*$`)

const maxName = 63

// CheckName says what is wrong with a cluster host's name.
func CheckName(name string) error {
	if len(name) > maxName || !validName.MatchString(name) {
		return fmt.Errorf("%q cannot be a host's name; use 1 to %d letters, digits, '-' and '_', with single dots between them", name, maxName)
	}
	return nil
}

// Journal is JetStream's folder.
func (d *Dir) Journal() string { return filepath.Join(d.Path, "journal") }

// Witnesses is the folder that says how far each of a standalone host's streams reaches.
func (d *Dir) Witnesses() string { return filepath.Join(d.Path, "journal.ends") }

// State is Pebble's folder.
func (d *Dir) State() string { return filepath.Join(d.Path, "state") }

// Close lets another host have the directory.
func (d *Dir) Close() error { return d.lock.Close() }
