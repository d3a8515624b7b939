package history

import (
	"errors"
	"testing"
)

func TestASequenceIsHeldToItsPromise(t *testing.T) {
	const kept, broken, unfinished = "kept", "broken", "unfinished"
	once, repeats, shuffles := Delivery{}, Delivery{Repeats: true}, Delivery{Shuffles: true}
	for _, tc := range []struct {
		arrived []int
		promise Delivery
		want    string
	}{
		{[]int{0, 1, 2}, once, kept},
		{[]int{0, 1}, once, unfinished},
		{[]int{0, 2}, once, broken},
		{[]int{0, 1, 1, 2}, once, broken},
		{[]int{0, 1, 2, 3}, once, broken},
		{[]int{0, 1, 0, 1, 2, 0}, repeats, kept},
		{[]int{0, 2, 1, 2}, repeats, broken},
		{[]int{2, 0, 1}, shuffles, kept},
		{[]int{2, 0}, shuffles, unfinished},
		{[]int{2, 0, 2}, shuffles, broken},
	} {
		got, err := kept, CheckSequence(3, tc.arrived, tc.promise)
		if errors.Is(err, ErrViolation) {
			got = broken
		} else if err != nil {
			got = unfinished
		}
		if got != tc.want {
			t.Errorf("%v under %+v is %s (%v), want %s", tc.arrived, tc.promise, got, err, tc.want)
		}
	}
}
