package entry_test

import (
	"errors"
	"reflect"
	"testing"

	"github.com/wasmactor/wasmactor/store/entry"
)

func delivery(signals ...*entry.Signal) (*entry.Delivery, []byte) {
	d := &entry.Delivery{Received: entry.Received{From: entry.Range{Lo: 1, Hi: 2}, Through: 300}, To: entry.Range{Lo: 3, Hi: entry.Slots}}
	for i, s := range signals {
		d.Signals = append(d.Signals, entry.Numbered{Number: 200 + uint64(i), Signal: s})
	}
	b, _ := d.MarshalBinary() // It cannot fail.
	return d, b
}

func TestADeliveryArrivesWholeOrNotAtAll(t *testing.T) {
	sent, b := delivery(mail, news)
	var got entry.Delivery
	if err := got.UnmarshalBinary(b); err != nil || !reflect.DeepEqual(&got, sent) {
		t.Errorf("it arrives as %+v, %v", got, err)
	}
	for n := range b {
		if new(entry.Delivery).UnmarshalBinary(b[:n]) == nil {
			t.Fatalf("its first %d bytes pass for a delivery", n)
		}
	}
}

func TestADeliveryFromANewerHostIsRefused(t *testing.T) {
	_, b := delivery(mail, &entry.Signal{Kind: 99})
	if err := new(entry.Delivery).UnmarshalBinary(b); !errors.Is(err, entry.ErrUnknownKind) {
		t.Errorf("got %v", err)
	}
}
