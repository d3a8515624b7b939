package disk_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
)

func TestGetFindsExactlyWhatIsStoredInAnyOrder(t *testing.T) {
	db, _, _ := open(t, vfs.NewMem())
	random, stored := rand.New(rand.NewPCG(1, 2)), map[string]string{}
	var keys [][]byte
	for _, table := range []byte{1, 2, 0xff} {
		keys = append(keys, []byte{table})
		for i := range 1000 {
			keys = append(keys, fmt.Appendf([]byte{table}, "%08d-%03d", i/200, i))
		}
	}
	// Each layer changes fewer of the keys, and the last stays in memory.
	for _, oneIn := range []int{1, 3, 10} {
		check(t, db.Flushed(t.Context()))
		out := db.Bulk()
		for _, key := range keys {
			switch {
			case random.IntN(oneIn) > 0:
			case random.IntN(50) == 0:
				delete(stored, string(key))
				check(t, out.Remove(key))
			default:
				stored[string(key)] = fmt.Sprint(random.Int())
				check(t, out.Put(key, []byte(stored[string(key)])))
			}
		}
		check(t, out.Close())
	}
	db.Refresh()
	for range 2000 {
		from, stride := random.IntN(len(keys)), []int{1, 1, 1, 2, 0, -1}[random.IntN(6)]
		for n := range random.IntN(60) {
			key, got := keys[(len(keys)+from+n*stride)%len(keys)], ""
			check(t, db.Get(key, func(value []byte) { got = string(value) }))
			if got != stored[string(key)] {
				t.Fatalf("%q gives %q, not %q", key, got, stored[string(key)])
			}
		}
	}
}
