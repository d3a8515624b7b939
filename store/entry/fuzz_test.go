package entry_test

import (
	"bytes"
	"encoding"
	"math"
	"reflect"
	"testing"

	"github.com/wasmactor/wasmactor/internal/fuzz"
	"github.com/wasmactor/wasmactor/store/entry"
)

func FuzzCommit(f *testing.F) {
	for _, entries := range formats {
		for _, e := range entries {
			var w entry.Writer
			w.Add(first, e)
			f.Add(w.Swap(nil), uint16(math.MaxUint16), uint8(30))
		}
	}
	rewrite := func(commit []byte) ([]byte, error) {
		var w entry.Writer
		err := entry.Read(commit, func(position uint64, e entry.Entry) error {
			w.Add(position, e)
			return nil
		})
		return w.Swap(nil), err
	}
	f.Fuzz(func(t *testing.T, commit []byte, at uint16, bits uint8) {
		commit = fuzz.WithNumber(commit, at, 1<<(bits%65)-1)
		var once []byte
		var err error
		if fuzz.InProportion(t, len(commit), func() { once, err = rewrite(commit) }); err != nil || len(once) == 0 {
			return
		}
		if twice, err := rewrite(once); err != nil || !bytes.Equal(once, twice) {
			t.Errorf("%x is read and written again as %x, %v", once, twice, err)
		}
	})
}

func marshal(t testing.TB, v encoding.BinaryMarshaler) []byte {
	t.Helper()
	b, err := v.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// A delivery comes from another host.
func FuzzDelivery(f *testing.F) {
	for _, entries := range formats {
		for _, e := range entries {
			if signal, ok := e.(*entry.Signal); ok {
				f.Add(marshal(f, &entry.Delivery{To: entry.Whole, Signals: []entry.Numbered{{Number: 1, Signal: signal}}}))
			}
		}
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		var d, again entry.Delivery
		var err error
		if fuzz.InProportion(t, len(b), func() { err = d.UnmarshalBinary(b) }); err != nil {
			return
		}
		if err := again.UnmarshalBinary(marshal(t, &d)); err != nil || !bytes.Equal(marshal(t, &again), marshal(t, &d)) {
			t.Errorf("%+v comes back as %+v, %v", d, again, err)
		}
	})
}

// Watermarks are the position that a user gives to resume a live view.
func FuzzWatermarks(f *testing.F) {
	f.Add(marshal(f, entry.Watermarks{}.Raised(entry.Range{Lo: 5, Hi: 900}, 7)), uint16(3), uint16(600), uint64(4))
	f.Add(fuzz.WithNumber([]byte{0}, 0, 1<<24), uint16(0), uint16(0), uint64(0))
	f.Fuzz(func(t *testing.T, b []byte, lo, width uint16, n uint64) {
		var w, again entry.Watermarks
		var err error
		if fuzz.InProportion(t, len(b), func() { err = w.UnmarshalBinary(b) }); err != nil {
			return
		}
		r := entry.Range{Lo: entry.Slot(lo % entry.Slots)}
		r.Hi = min(r.Lo+1+entry.Slot(width%entry.Slots), entry.Slots)
		raised := w.Raised(r, n)
		for _, s := range []entry.Slot{0, r.Lo - 1, r.Lo, r.Hi - 1, r.Hi} {
			s %= entry.Slots
			want := w.At(s)
			if r.Has(s) {
				want = max(want, n)
			}
			if raised.At(s) != want {
				t.Errorf("%v with %v raised to %d has %d at %d", w, r, n, raised.At(s), s)
			}
		}
		if err := again.UnmarshalBinary(marshal(t, raised)); err != nil || !reflect.DeepEqual(again, raised) {
			t.Errorf("%v comes back as %v, %v", raised, again, err)
		}
	})
}

func FuzzID(f *testing.F) {
	f.Add(id.String())
	f.Add(id.String()[:24] + "\n\n\n\n\r\r\r\r")
	f.Fuzz(func(t *testing.T, text string) {
		if id, ok := entry.ParseID(text); ok && (id.String() != text || id.Slot() >= entry.Slots) {
			t.Errorf("%q is taken for %s, in slot %d", text, id, id.Slot())
		}
	})
}
