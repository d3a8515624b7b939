package datadir

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"

	"github.com/wasmactor/wasmactor/internal/durable"
	"github.com/wasmactor/wasmactor/store/entry"
)

// Format is the version of everything that the directory must keep.
const Format = entry.DataFormat

// The modes.
const (
	standalone = "standalone"
	clustered  = "cluster"
	restoring  = "restoring" // Nothing in it is whole yet.
)

var errRestoring = errors.New("its restore has not finished; run `wasmactord restore` on it again, or delete it")

// stamp holds the mode and name because JetStream, started as anything other
// than what it was, deletes or ignores its streams.
type stamp struct {
	Format     int        `json:"format"`
	Mode       string     `json:"mode"`
	Name       string     `json:"name"`
	Converting bool       `json:"converting,omitzero"` // The journal folder may still be the standalone one.
	Restored   bool       `json:"restored,omitzero"`   // No host has opened it since, so its mode is still free.
	Cluster    Membership `json:"cluster,omitzero"`
}

// Membership is what a host must know of its cluster before it starts JetStream.
type Membership struct {
	ID       string   `json:"id,omitzero"`       // Random; empty until the host is first admitted.
	Founders int      `json:"founders,omitzero"` // How many hosts there were at first.
	Importer string   `json:"importer,omitzero"` // The founder that brought a standalone host's data.
	Founded  bool     `json:"founded,omitzero"`  // The founding is complete.
	Hosts    []string `json:"hosts,omitzero"`    // Every name heard of. Raft keeps only their hashes.
	Removed  []string `json:"removed,omitzero"`  // The hosts that were removed, in order.
	Joined   int      `json:"joined,omitzero"`   // How many of those removals came before this directory.
}

// Membership returns what the directory remembers. Its slices must not be changed.
func (d *Dir) Membership() Membership {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.stamp.Cluster
}

// Remember stores what change makes of the membership, durably.
func (d *Dir) Remember(change func(*Membership)) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	s := d.stamp
	if change(&s.Cluster); reflect.DeepEqual(s, d.stamp) {
		return nil
	}
	return d.writeStamp(s)
}

func (d *Dir) stampPath() string { return filepath.Join(d.Path, "format.json") }

func (d *Dir) readStamp() error {
	text, err := os.ReadFile(d.stampPath())
	s := &d.stamp
	if err == nil {
		err = json.Unmarshal(text, s)
	}
	switch {
	case s.Format > Format:
		return fmt.Errorf("the data directory %s has format %d, newer than this wasmactord's %d; upgrade wasmactord", d.Path, s.Format, Format)
	case err != nil:
		return fmt.Errorf("cannot read %s: %w; restore it from a copy of the directory", d.stampPath(), err)
	case s.Mode == restoring:
		return fmt.Errorf("the data directory %s cannot be used: %w", d.Path, errRestoring)
	case s.Format < 1 || s.Name == "" || s.Mode != standalone && (s.Mode != clustered || s.Format == 1):
		return fmt.Errorf("%s describes neither a standalone host nor a cluster's; restore it from a copy of the directory", d.stampPath())
	}
	return nil
}

func (d *Dir) writeStamp(s stamp) error {
	text, err := json.Marshal(s)
	if err != nil {
		return err
	}
	draft, err := os.OpenFile(d.stampPath()+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = draft.Write(append(text, '\n'))
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := durable.Rename(draft.Name(), d.stampPath()); err != nil {
		return err
	}
	d.stamp = s
	return nil
}
