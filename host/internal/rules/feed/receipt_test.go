package feed_test

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
	"github.com/wasmactor/wasmactor/store/entry"
)

func TestAReceiptIsReadAsItWasWritten(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for range 1000 {
		want := feed.Receipt{Slot: entry.Slot(r.IntN(entry.Slots)), Epoch: r.Uint64(), Offset: r.Uint64() >> (16 + r.IntN(48)), Lease: r.Uint32()}
		var got feed.Receipt
		if err := got.UnmarshalText(want.Append(nil)); err != nil || got != want {
			t.Fatalf("%+v is read as %+v, %v", want, got, err)
		}
	}
}

func TestOtherTextIsNoReceipt(t *testing.T) {
	good := string(feed.Receipt{Slot: 1, Epoch: 2, Offset: 3, Lease: 4}.Append(nil))
	for _, text := range []string{
		"", good[1:], good + "A", good + "\n", good[1:] + "=", good[1:] + "\n", good[4:] + "\r\n\r\n", "+" + good[1:], strings.Repeat("_", len(good)),
		string(feed.Receipt{Slot: entry.Slots}.Append(nil)), // It would go to the control journal.
	} {
		if err := new(feed.Receipt).UnmarshalText([]byte(text)); !errors.Is(err, feed.ErrReceipt) {
			t.Errorf("%q gives %v", text, err)
		}
	}
}
