package entry_test

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/internal/wire"
)

func TestWatermarksAgreeWithAPlainArray(t *testing.T) {
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 0))
		// Few edges, so that ranges often meet and nest.
		edges := []entry.Slot{0, 1, entry.Slots - 1, entry.Slots}
		for range 6 {
			edges = append(edges, entry.Slot(r.IntN(entry.Slots)))
		}
		anyRange := func() entry.Range {
			a, b := edges[r.IntN(len(edges))], edges[r.IntN(len(edges))]
			return entry.Range{Lo: min(a, b), Hi: max(a, b)}
		}
		var w entry.Watermarks
		var plain [entry.Slots]uint64
		for step := range uint64(40) {
			span, n, old, before := anyRange(), r.Uint64N(3+step), w, slices.Clone(w)
			w = w.Raised(span, n)
			for slot := span.Lo; slot < span.Hi; slot++ {
				plain[slot] = max(plain[slot], n)
			}
			if !slices.Equal(old, before) {
				t.Fatalf("seed %d: raising changed the earlier value", seed)
			}
			if runs := len(slices.Compact(slices.Clone(plain[:]))); len(w) != runs {
				t.Fatalf("seed %d: %v holds %d runs", seed, w, runs)
			}
			for range 10 {
				if q := anyRange(); q.Width() > 0 && (w.Lowest(q) != slices.Min(plain[q.Lo:q.Hi]) || w.At(q.Lo) != plain[q.Lo] || w.At(q.Hi-1) != plain[q.Hi-1]) {
					t.Fatalf("seed %d: %v is wrong about %v", seed, w, q)
				}
			}
		}
		var c wire.Coder
		var back entry.Watermarks
		w.Code(&c)
		if back.Code(&wire.Coder{Buf: c.Buf, Reading: true}); !reflect.DeepEqual(back, w) {
			t.Fatalf("seed %d: %v comes back as %v", seed, w, back)
		}
	}
}

func TestAnIDSortsWithinItsActorsSlot(t *testing.T) {
	slot := entry.SlotOf(order)
	if id.Slot() != slot || bytes.Compare(id[:], slot.FirstID()) < 0 || bytes.Compare(id[:], (slot+1).FirstID()) >= 0 {
		t.Errorf("%x is in slot %d, and its actor in %d", id[:], id.Slot(), slot)
	}
}
