package actortest

import (
	"slices"
	"strings"
	"time"

	"github.com/wasmactor/wasmactor/abi"
)

// Outcome is what one command caused. Its methods are expectations; through
// its Scenario, the story can go on.
type Outcome struct {
	*Scenario
	command         string
	result          abi.Result
	events, effects []string
	matched         []int // The effects that have been expected.
	lines           []string
}

// Then expects the command to be accepted, with exactly these events.
func (o *Outcome) Then(events ...any) *Outcome {
	o.t.Helper()
	o.accepted()
	var want []string
	for _, event := range events {
		want = append(want, describe(o.carrying(abi.Effect{Kind: abi.EffectEmit}, event)))
	}
	if !slices.Equal(o.events, want) {
		o.t.Errorf("%s stored the wrong events\n got: %s\nwant: %s", o.command, list(o.events), list(want))
	}
	return o
}

// Replied expects this reply.
func (o *Outcome) Replied(want any) *Outcome {
	o.t.Helper()
	o.accepted()
	o.same("the reply to "+o.command, o.result.Data, o.json(want))
	return o
}

// Rejected expects a rejection with this code.
func (o *Outcome) Rejected(code string) *Outcome {
	o.t.Helper()
	return o.refused(abi.StatusRejected, o.result.Code == code, "rejected with code "+code)
}

// Stashed expects the command to be put aside, with this expiry.
func (o *Outcome) Stashed(expiry time.Duration) *Outcome {
	o.t.Helper()
	return o.refused(abi.StatusStashed, o.result.Expiry == millis(expiry), "stashed for "+expiry.String())
}

// Invalid expects the command not to reach its handler, for a reason that contains text.
func (o *Outcome) Invalid(text string) *Outcome {
	o.t.Helper()
	return o.refused(abi.StatusInvalid, strings.Contains(o.result.Detail, text), "invalid, mentioning "+text)
}

// Panicked expects the turn to fail, with a message that contains text.
func (o *Outcome) Panicked(text string) *Outcome {
	o.t.Helper()
	return o.refused(abi.StatusPanicked, strings.Contains(o.result.Detail, text), "to panic, mentioning "+text)
}

// Logged expects a log line that contains text.
func (o *Outcome) Logged(text string) *Outcome {
	o.t.Helper()
	if !slices.ContainsFunc(o.lines, func(line string) bool { return strings.Contains(line, text) }) {
		o.t.Errorf("%s did not log %q\n got: %s", o.command, text, list(o.lines))
	}
	return o
}

func (o *Outcome) accepted() {
	o.t.Helper()
	if o.result.Status != abi.StatusOK {
		o.unclaimed = nil
		o.t.Fatalf("%s %s\nwant it accepted", o.command, verdict(o.result))
	}
}

func (o *Outcome) refused(status abi.Status, detailsMatch bool, want string) *Outcome {
	o.t.Helper()
	o.unclaimed = nil
	if o.result.Status != status || !detailsMatch {
		o.t.Fatalf("%s %s\nwant it %s", o.command, verdict(o.result), want)
	}
	return o
}
