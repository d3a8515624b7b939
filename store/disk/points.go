package disk

import (
	"bytes"

	"github.com/cespare/xxhash/v2"
	"github.com/cockroachdb/pebble/v2"
)

const (
	// Keys that start alike, with a table and the actor whose rows they are, are mostly read in order.
	runPrefix = 9
	runs      = 64
	// After so many keys in order a run steps from row to row, which takes a dearer seek to begin.
	worthStepping = 16
)

// points serves every Get. Unlike Pebble's Get, an iterator uses the bottom level's filters, so a miss does not get
// slower as the data grows. Each table has several, so that each deep mailbox is likely to have its own.
type points map[[2]byte]*run

type run struct {
	*pebble.Iterator
	limit    []byte // Just past the last key that was sought. It keeps the iterator out of a drained mailbox's tombstones.
	inOrder  int
	stepping bool
}

func (p points) runOf(db *pebble.DB, key []byte) (*run, error) {
	table := key[0]
	name := [2]byte{table, byte(xxhash.Sum64(key[:min(len(key), runPrefix)]) % runs)}
	if p[name] == nil {
		opts := pebble.IterOptions{UseL6Filters: true, LowerBound: []byte{table}}
		if table < 0xff {
			opts.UpperBound = []byte{table + 1}
		}
		it, err := db.NewIter(&opts)
		if err != nil {
			return nil, err
		}
		p[name] = &run{Iterator: it}
	}
	return p[name], nil
}

// find moves to the key, if it is there.
func (r *run) find(key []byte) (found bool) {
	ahead := bytes.Compare(key, r.limit) >= 0
	r.limit = append(append(r.limit[:0], key...), 0)
	at := func(state pebble.IterValidityState) bool {
		return state == pebble.IterValid && bytes.Equal(r.Key(), key)
	}
	switch {
	case r.stepping && ahead && at(r.NextWithLimit(r.limit)):
		r.inOrder++
		return true
	case r.inOrder >= worthStepping:
		r.inOrder, r.stepping = 0, at(r.SeekGEWithLimit(key, r.limit))
		return r.stepping
	}
	found, r.stepping = r.SeekPrefixGE(key), false
	if r.inOrder++; !found || !ahead {
		r.inOrder = 0
	}
	return found
}

func (p points) close() {
	for _, r := range p {
		_ = r.Close() // Get has returned any error already.
	}
	clear(p)
}
