package main

import (
	"math"
	"testing"

	"github.com/wasmactor/wasmactor/guest-sdk/go/actortest"
)

func TestAddingRepliesWithTheNewValue(t *testing.T) {
	actortest.Given(t, counter, Added{By: 2}).
		When(Add{By: 3}).
		Then(Added{By: 3}).Replied(Counter{Value: 5}).
		State(Counter{Value: 5})
}

func TestTheValueNeverWrapsRound(t *testing.T) {
	actortest.Given(t, counter, Added{By: math.MaxInt64}).
		When(Add{By: 1}).Rejected("overflow").
		When(Add{By: 0}).Replied(Counter{Value: math.MaxInt64}).
		When(Add{By: math.MinInt64}).Replied(Counter{Value: -1}).
		When(Add{By: math.MinInt64}).Rejected("overflow")
}
