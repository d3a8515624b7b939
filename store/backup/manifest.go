// Package backup is the format of a backup file, which docs/backup.md describes.
//
// A backup is each journal's records from its last checkpoint up to one cut, and
// the modules. An increment leaves out what its parent and that one's parents hold.
package backup

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/wasmactor/wasmactor/store/datadir"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/record"
)

// Format is the version of what the frames hold. The frames themselves never change.
const Format = 1

// Why a backup is refused.
var (
	ErrDamaged = errors.New("the backup is damaged")
	ErrNewer   = errors.New("the backup was made by a newer wasmactord; upgrade this one")
	ErrChain   = errors.New("give a full backup, and then each of its increments in the order in which they were made")
)

// Manifest starts a backup, and is all that is needed to make an increment of it. It holds no secrets.
type Manifest struct {
	Format     int       `json:"format"`
	DataFormat int       `json:"data_format"` // The [datadir.Format] of the records.
	ID         string    `json:"id"`
	Parent     string    `json:"parent,omitzero"` // Empty for a full backup.
	Time       time.Time `json:"time"`            // All that was acknowledged by then is in it.
	Streams    []Stream  `json:"streams"`
	// Modules are the hashes of those in this file, and Inherited of those in its parents.
	Modules   []string `json:"modules"`
	Inherited []string `json:"inherited_modules,omitzero"`
}

// Stream is the part of one journal that a backup holds: the records in (After, End].
type Stream struct {
	Name  string      `json:"name"`
	Range entry.Range `json:"range"`
	// Continues says that After is where the parent's part ends. Otherwise this part stands alone.
	Continues bool   `json:"continues,omitzero"`
	After     Mark   `json:"after"`
	End       Mark   `json:"end"`
	Position  uint64 `json:"position"` // Of the last entry.
}

// Mark is a [record.Mark] that outlasts tools whose JSON numbers are floats.
type Mark struct {
	Seq   uint64 `json:"seq"`
	Hash  uint64 `json:"hash,string"`
	Epoch uint64 `json:"epoch"`
	Nonce uint64 `json:"nonce,string"`
}

// Reader checks the records that follow m.
func (m Mark) Reader() *record.Reader { return &record.Reader{Mark: record.Mark(m)} }

// Stream returns a journal's part, or nil. A nil manifest has none.
func (m *Manifest) Stream(name string) *Stream {
	for i := 0; m != nil && i < len(m.Streams); i++ {
		if m.Streams[i].Name == name {
			return &m.Streams[i]
		}
	}
	return nil
}

// HasModule reports whether a module is in this backup or its parents. A nil manifest has none.
func (m *Manifest) HasModule(hash string) bool {
	return m != nil && (slices.Contains(m.Modules, hash) || slices.Contains(m.Inherited, hash))
}

// ReadManifest reads only the head of a backup.
func ReadManifest(r io.Reader) (*Manifest, error) { return newFrames(r).manifest() }

// ParseManifest reads a manifest's JSON.
func ParseManifest(text []byte) (*Manifest, error) {
	m := new(Manifest)
	switch err := json.Unmarshal(text, m); {
	case m.Format > Format || m.DataFormat > datadir.Format:
		return nil, fmt.Errorf("it has format %d, with data of format %d: %w", m.Format, m.DataFormat, ErrNewer)
	case err != nil:
		return nil, fmt.Errorf("its manifest cannot be read: %w", err)
	case m.Format < 1 || m.ID == "" || len(m.Streams) == 0:
		return nil, errors.New("its manifest lacks a format, an id or the streams")
	}
	named := map[string]bool{}
	for _, s := range m.Streams {
		if named[s.Name] {
			return nil, fmt.Errorf("%w: its manifest has %.80q twice", ErrDamaged, s.Name)
		}
		named[s.Name] = true
	}
	return m, nil
}

// follows says why m cannot come next in a chain that ends with last, or is empty.
func (m *Manifest) follows(last *Manifest) error {
	switch {
	case last == nil && m.Parent != "":
		return fmt.Errorf("it is an increment of the backup %s; %w", m.Parent, ErrChain)
	case last != nil && m.Parent == "":
		return fmt.Errorf("it is a full backup, and not an increment; %w", ErrChain)
	case last != nil && m.Parent != last.ID:
		return fmt.Errorf("it is an increment of the backup %s, and the one before it is %s; %w", m.Parent, last.ID, ErrChain)
	}
	for _, s := range m.Streams {
		if before := last.Stream(s.Name); s.Continues && (before == nil || before.End != s.After) {
			return fmt.Errorf("%w: its %s does not start where the one before ends", ErrDamaged, s.Name)
		}
	}
	for _, hash := range m.Inherited {
		if !last.HasModule(hash) {
			return fmt.Errorf("%w: the module %s is in none of the backups before it", ErrDamaged, hash)
		}
	}
	return nil
}
