package journal

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/cespare/xxhash/v2"
)

// witnesses is a folder that notes outside JetStream how far each stream
// reaches. JetStream silently cuts a log at a damaged block, and a shorter chain
// of hashes is still a valid one. A note is never synced: it may lag after a
// power cut, but never leads. A cluster has other copies instead, and no folder.
type witnesses string

type witness struct{ file *os.File }

// seq returns what was last noted, or 0 if the note did not survive.
func (ws witnesses) seq(stream string) uint64 {
	if ws == "" {
		return 0
	}
	note, _ := os.ReadFile(filepath.Join(string(ws), stream))
	if len(note) < 16 || xxhash.Sum64(note[:8]) != binary.BigEndian.Uint64(note[8:]) {
		return 0
	}
	return binary.BigEndian.Uint64(note)
}

func (ws witnesses) open(stream string) (witness, error) {
	if ws == "" {
		return witness{}, nil
	}
	if err := os.MkdirAll(string(ws), 0o700); err != nil {
		return witness{}, err
	}
	file, err := os.OpenFile(filepath.Join(string(ws), stream), os.O_RDWR|os.O_CREATE, 0o600)
	return witness{file}, err
}

// drop empties the note durably first, so that it cannot outlast its stream.
func (ws witnesses) drop(stream string) error {
	if ws == "" {
		return nil
	}
	file, err := os.OpenFile(filepath.Join(string(ws), stream), os.O_WRONLY|os.O_TRUNC, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close(), os.RemoveAll(file.Name()))
}

func (w witness) note(seq uint64) error {
	if w.file == nil {
		return nil
	}
	var note [16]byte
	binary.BigEndian.PutUint64(note[:], seq)
	binary.BigEndian.PutUint64(note[8:], xxhash.Sum64(note[:8]))
	_, err := w.file.WriteAt(note[:], 0)
	return err
}

func (w witness) close() error {
	if w.file == nil {
		return nil
	}
	return w.file.Close()
}
