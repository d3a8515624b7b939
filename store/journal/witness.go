package journal

import (
	"encoding/binary"
	"os"

	"github.com/cespare/xxhash/v2"
)

// witness notes outside JetStream how far the log reaches. JetStream silently
// cuts a log at a damaged block, and a shorter chain of hashes is still a valid
// one. The note is never synced: it may lag after a power cut, but never leads.
type witness struct{ file *os.File }

func openWitness(path string) (witness, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	return witness{file}, err
}

// seq returns what was last noted, or 0 if the note did not survive.
func (w witness) seq() uint64 {
	var note [16]byte
	if _, err := w.file.ReadAt(note[:], 0); err != nil || xxhash.Sum64(note[:8]) != binary.BigEndian.Uint64(note[8:]) {
		return 0
	}
	return binary.BigEndian.Uint64(note[:])
}

func (w witness) note(seq uint64) error {
	var note [16]byte
	binary.BigEndian.PutUint64(note[:], seq)
	binary.BigEndian.PutUint64(note[8:], xxhash.Sum64(note[:8]))
	_, err := w.file.WriteAt(note[:], 0)
	return err
}
