package history

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/anishathalye/porcupine"
)

// searchLimit bounds Porcupine's search, which takes milliseconds when no two adds are alike.
const searchLimit = time.Minute

// Op is one add to a counter or one read of it, with all of its retries.
type Op struct {
	Via          string // The host that answered.
	By           int64  // Zero for a read. No two adds to a counter have the same.
	Value        int64  // The answer, if it is Done.
	Fate         Fate
	Call, Return time.Time
}

func (o Op) String() string {
	const clock = "15:04:05.000000"
	what, answer := "read", string(o.Fate)
	if o.By != 0 {
		what = fmt.Sprint("add ", o.By)
	}
	if o.Fate == Done {
		answer = fmt.Sprint(o.Value)
	}
	return fmt.Sprintf("%s via %s -> %s (%s to %s)", what, o.Via, answer, o.Call.Format(clock), o.Return.Format(clock))
}

var counterModel = porcupine.Model{
	Init: func() any { return int64(0) },
	Step: func(state, op, value any) (bool, any) {
		next := state.(int64) + op.(Op).By
		return value == nil || value == next, next
	},
}

// CheckAnswers checks that what one counter's clients saw is linearizable. Each
// add of unknown fate may double the search.
func CheckAnswers(ops []Op) error { return linearize(operations(ops)) }

// CheckCounter is CheckAnswers with the amounts of the counter's events, read
// after every op has returned. They say which of the unknown adds took effect.
func CheckCounter(ops []Op, stored []int64) error {
	var sum int64
	times, sums, asked := map[int64]int{}, map[int64]int64{}, map[int64]bool{}
	for _, by := range stored {
		sum += by
		times[by]++
		sums[by] = sum
	}
	for _, op := range ops {
		if op.By == 0 {
			continue
		}
		if asked[op.By] = true; !op.Fate.allows(times[op.By]) {
			return violation("%s is stored %d times", op, times[op.By])
		}
		if op.Fate == Done && op.Value != sums[op.By] {
			return violation("%s, but the events up to it add up to %d", op, sums[op.By])
		}
	}
	if i := slices.IndexFunc(stored, func(by int64) bool { return !asked[by] }); i >= 0 {
		return violation("event %d adds %d, which nobody asked for", i+1, stored[i])
	}
	var effective []porcupine.Operation
	for _, o := range operations(ops) {
		if by := o.Input.(Op).By; by == 0 {
			effective = append(effective, o)
		} else if times[by] == 1 {
			o.Output = sums[by]
			effective = append(effective, o)
		}
	}
	return linearize(effective)
}

// operations leaves out what had no effect and showed nothing. An unknown add
// never returns, so it may come anywhere after its call, or after all else.
func operations(ops []Op) (each []porcupine.Operation) {
	for _, op := range ops {
		o := porcupine.Operation{Input: op, Call: int64(op.Call.Sub(ops[0].Call)), Return: math.MaxInt64}
		if op.Fate == Done {
			o.Output, o.Return = op.Value, int64(op.Return.Sub(ops[0].Call))
		}
		if op.Fate == Done || op.Fate == Unknown && op.By != 0 {
			each = append(each, o)
		}
	}
	return each
}

func linearize(ops []porcupine.Operation) error {
	switch porcupine.CheckOperationsTimeout(counterModel, ops, searchLimit) {
	case porcupine.Ok:
		return nil
	case porcupine.Illegal:
		return violation("the history is not linearizable%s", deadEnd(ops))
	}
	return errors.New("no verdict from Porcupine in " + searchLimit.String())
}

// deadEnd shows the end of the longest order that Porcupine found, and the op that would not fit.
func deadEnd(ops []porcupine.Operation) (text string) {
	_, info := porcupine.CheckOperationsVerbose(counterModel, ops, searchLimit)
	var longest []int
	for _, order := range slices.Concat(info.PartialLinearizations()...) {
		if len(order) > len(longest) {
			longest = order
		}
	}
	for _, i := range longest[max(0, len(longest)-4):] {
		text += fmt.Sprintf("\n  after   %s", ops[i].Input)
	}
	misfit := -1
	for i, op := range ops {
		if (misfit < 0 || op.Return < ops[misfit].Return) && !slices.Contains(longest, i) {
			misfit = i
		}
	}
	if misfit >= 0 {
		text += fmt.Sprintf("\n  no room for %s", ops[misfit].Input)
	}
	return text
}
