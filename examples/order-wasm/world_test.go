package main

import (
	"testing"
	"time"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actortest/world"
)

func TestAnUnpaidOrderCancelsItself(t *testing.T) {
	w := world.New(t, order)
	w.Ask("order/1", Create{"ada", tea}).Replied(Reply{"created"})
	w.Advance(29*time.Minute).Restart().Query("order/1", "status", Reply{"created"})
	w.Advance(time.Minute).Events("order/1", Created{"ada", tea}, Cancelled{})
	w.Ask("order/1", Pay{"p-1", 500}).Rejected("order_cancelled")
}

func TestPayingEndsTheWait(t *testing.T) {
	w := world.New(t, order)
	w.Ask("order/1", Create{"ada", tea})
	w.Advance(30*time.Minute - time.Millisecond)
	w.Ask("order/1", Pay{"p-1", 500}).Replied(Reply{"paid"})
	if letters := w.Advance(time.Hour).DeadLetters(); len(letters) > 0 {
		t.Errorf("the timer fired after all: %+v", letters)
	}
}
