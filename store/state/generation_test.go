package state_test

import (
	"strconv"
	"testing"

	"github.com/wasmactor/wasmactor/abi"
	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/state"
)

func TestGenerationsGrowWithTheMailThatSpansThemUpToABound(t *testing.T) {
	// With that many messages waiting at all times, how many does the second generation take?
	takes := func(waiting int) (taken int) {
		disk, ids := state.Memory{}, entry.NewMinter(1, 1)
		s, _ := open(t, disk)
		var queue []entry.ID
		for n, sealed := 0, false; !sealed || !s.Full(); n, taken = n+1, taken+1 {
			to := abi.Address{Type: "order", ID: strconv.Itoa(n)}
			queue = append(queue, ids.Mint(to))
			s.Apply(entry.Accept{Message: &entry.Message{ID: queue[n], To: to, Progress: entry.Progress{Place: entry.Queued}}})
			if n >= waiting {
				s.Apply(&entry.Move{ID: queue[n-waiting], Progress: entry.Progress{Place: entry.Done}})
			}
			if n == waiting {
				save(s, disk, false)
				sealed, taken = true, 0
			}
		}
		return taken
	}
	few, many, most := takes(100), takes(2000), takes(10_000)
	if few > 10_000 || many < 2*few || most > 20_000 {
		t.Errorf("with 100, 2,000 and 10,000 waiting, a generation takes %d, %d and %d messages", few, many, most)
	}
}
