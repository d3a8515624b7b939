package disk_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
)

func TestEveryKeyIsFoundInAnyOrderAndNoOther(t *testing.T) {
	db, _, _ := open(t, vfs.NewMem())
	var keys [][]byte
	for _, table := range []byte{1, 2, 0xff} {
		keys = append(keys, []byte{table})
		for i := range 300 {
			keys = append(keys, fmt.Appendf([]byte{table}, "%08d-%03d", i%100, i))
		}
	}
	out := db.Bulk()
	for i := 0; i < len(keys); i += 2 {
		check(t, out.Put(keys[i], keys[i]))
	}
	check(t, out.Close())
	check(t, db.Flushed(t.Context()))
	db.Refresh()
	for _, stride := range []int{1, 100, len(keys) - 1} {
		for n := range keys {
			i := n * stride % len(keys)
			var got []byte
			check(t, db.Get(keys[i], func(value []byte) { got = bytes.Clone(value) }))
			if stored := i%2 == 0; stored != (got != nil) || stored && !bytes.Equal(got, keys[i]) {
				t.Fatalf("%q, stored %v, gives %q", keys[i], stored, got)
			}
		}
	}
}
