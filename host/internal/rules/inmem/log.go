// Package inmem stands in for all that the engine puts around a partition: the
// journal's stream, the disk and the Wasm instances. The rules stay the real
// ones. It has no clock or goroutine, so its user chooses what happens when.
package inmem

import (
	"errors"

	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/record"
	"github.com/wasmactor/wasmactor/store/state"
)

// ErrDeposed reports that a log no longer ends where its writer left it.
var ErrDeposed = errors.New("another owner has written to the journal")

// Log is a journal's records.
type Log [][]byte

// Append is a [record.AppendFunc].
func (l *Log) Append(seq uint64, b []byte) error {
	if seq != uint64(len(*l))+1 {
		return ErrDeposed
	}
	*l = append(*l, b)
	return nil
}

// Replay returns the state that a disk and the rest of a range's log add up to, and the log's end.
func (l *Log) Replay(disk state.Disk, span entry.Range) (*state.State, record.Mark, error) {
	s, from, err := state.Open(disk)
	if err != nil {
		return nil, from, err
	}
	if s.Closed() && s.Range() != span { // The disk is a sealed parent's, and so is its mark.
		from = record.Mark{}
	}
	reader := record.Reader{Mark: from}
	for _, b := range (*l)[from.Seq:] {
		commit, err := reader.Next(reader.Mark.Seq+1, b)
		if err == nil && commit != nil {
			err = s.Replay(commit)
		}
		if err != nil {
			return nil, from, err
		}
	}
	return s, reader.Mark, nil
}
