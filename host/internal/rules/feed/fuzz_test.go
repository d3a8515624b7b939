package feed_test

import (
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
	"github.com/wasmactor/wasmactor/internal/fuzz"
	"github.com/wasmactor/wasmactor/store/entry"
)

// FuzzFilter also requires that a filter means the same once it has been stored.
func FuzzFilter(f *testing.F) {
	f.Add([]byte(`{"names":["paid"],"key_prefix":"a","data":{"to.city":["Oslo",null],"n":1e2}}`), "ab", "paid", []byte(`{"to":[{"city":"Oslo"}],"n":100}`))
	f.Fuzz(func(t *testing.T, text []byte, key, name string, data []byte) {
		admits := func(filter *feed.Filter) bool { return filter.Admits(key, name, func() []byte { return data }) }
		fuzz.InProportion(t, len(text)*(1+len(data)), func() {
			var given, stored feed.Filter
			if json.Unmarshal(text, &given) != nil || given.Compile() != nil {
				return
			}
			again, err := json.Marshal(&given)
			if err != nil || json.Unmarshal(again, &stored) != nil || stored.Compile() != nil || admits(&stored) != admits(&given) {
				t.Errorf("it is stored as %s, %v, which is another filter", again, err)
			}
		})
	})
}

func FuzzReceipt(f *testing.F) {
	f.Add(feed.Receipt{Slot: 7, Epoch: 1 << 63, Offset: 9, Lease: 3}.Append(nil))
	f.Fuzz(func(t *testing.T, text []byte) {
		var r, again feed.Receipt
		if r.UnmarshalText(text) == nil && (r.Slot >= entry.Slots || again.UnmarshalText(r.Append(nil)) != nil || again != r) {
			t.Errorf("%+v comes back as %+v", r, again)
		}
	})
}
