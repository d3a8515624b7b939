package disk

import (
	"github.com/cespare/xxhash/v2"
	"github.com/cockroachdb/pebble/v2"
)

const (
	// Keys that start alike, with a table and the actor whose rows they are, are mostly read in order.
	runPrefix = 9
	runs      = 64
)

// points serves every Get. Unlike Pebble's Get, an iterator uses the bottom level's filters, so a miss does not get slower
// as the data grows. Each table has several, since a seek costs far less when it is just ahead of that iterator's last.
type points map[[2]byte]*pebble.Iterator

func (p points) near(db *pebble.DB, key []byte) (it *pebble.Iterator, err error) {
	table := key[0]
	run := [2]byte{table, byte(xxhash.Sum64(key[:min(len(key), runPrefix)]) % runs)}
	if it = p[run]; it == nil {
		opts := pebble.IterOptions{UseL6Filters: true, LowerBound: []byte{table}}
		if table < 0xff {
			opts.UpperBound = []byte{table + 1}
		}
		if it, err = db.NewIter(&opts); err == nil {
			p[run] = it
		}
	}
	return it, err
}

func (p points) close() {
	for _, it := range p {
		_ = it.Close() // Get has returned any error already.
	}
	clear(p)
}
