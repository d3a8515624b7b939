package sim

import (
	"math/rand/v2"
	"time"
)

// choices holds each value as often as its weight.
type choices[T any] []T

func (c *choices[T]) add(weight int, value T) {
	for range weight {
		*c = append(*c, value)
	}
}

func (c choices[T]) pick(r *rand.Rand) T { return pick(r, c) }

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

// some is a weight that is often zero: a run that leaves things out goes deeper into the rest.
func some(r *rand.Rand, most int) int {
	if r.IntN(4) == 0 {
		return 0
	}
	return 1 + r.IntN(most)
}

// span is a positive number of milliseconds, as likely to race with a turn as to outlast many.
func span(r *rand.Rand) int64 { return 1 + r.Int64N(pick(r, []int64{3, 40, 600, 5000})) }

func ms(n int64) time.Duration { return time.Duration(n) * time.Millisecond }

// take removes and returns any one element.
func take[T any](r *rand.Rand, from *[]T) T {
	list, i := *from, r.IntN(len(*from))
	taken := list[i]
	list[i] = list[len(list)-1]
	*from = list[:len(list)-1]
	return taken
}
