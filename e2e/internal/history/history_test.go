package history

import (
	"errors"
	"strings"
	"testing"
	"time"
)

// judged expects a violation that mentions the cause or, with no cause, none.
func judged(t *testing.T, err error, cause string) {
	t.Helper()
	if cause == "" && err != nil || cause != "" && (!errors.Is(err, ErrViolation) || !strings.Contains(err.Error(), cause)) {
		t.Errorf("got %v, want %q", err, cause)
	}
}

func TestOnlyNoAnswerAnd504LeaveAFateOpen(t *testing.T) {
	for status, want := range map[int]Fate{200: Done, 202: Done, 422: Refused, 429: Refused, 503: Refused, 504: Unknown, 0: Unknown} {
		if got := FateOf(status); got != want {
			t.Errorf("%d is %s, want %s", status, got, want)
		}
	}
}

func op(by int64, fate Fate, value, from, to int64) Op {
	return Op{Via: "a", By: by, Fate: fate, Value: value, Call: time.Unix(from, 0), Return: time.Unix(to, 0)}
}
func add(by, value, from, to int64) Op { return op(by, Done, value, from, to) }
func read(value, from, to int64) Op    { return op(0, Done, value, from, to) }

var unknown, refused = op(1, Unknown, 0, 3, 4), op(1, Refused, 0, 3, 4)

func TestAnswersAloneCanShowAViolation(t *testing.T) {
	for name, tc := range map[string]struct {
		ops   []Op
		cause string
	}{
		"unknown, never seen":    {[]Op{unknown, read(0, 5, 6)}, ""},
		"unknown, seen later":    {[]Op{unknown, read(0, 5, 6), read(1, 7, 8)}, ""},
		"unknown, seen and gone": {[]Op{unknown, read(1, 5, 6), read(0, 7, 8)}, "not linearizable"},
		"refused, seen":          {[]Op{refused, read(1, 5, 6)}, "not linearizable"},
		"a stale read":           {[]Op{add(1, 1, 1, 2), read(0, 3, 4)}, "not linearizable"},
		"two owners":             {[]Op{add(1, 1, 1, 3), add(2, 2, 2, 4)}, "not linearizable"},
	} {
		t.Run(name, func(t *testing.T) { judged(t, CheckAnswers(tc.ops), tc.cause) })
	}
}

func TestACounterMustBeLinearizable(t *testing.T) {
	for name, tc := range map[string]struct {
		ops    []Op
		stored []int64
		cause  string
	}{
		"one after another":         {[]Op{add(1, 1, 1, 2), read(1, 3, 4), add(2, 3, 5, 6)}, []int64{1, 2}, ""},
		"overlapping, either order": {[]Op{add(1, 3, 1, 4), add(2, 2, 2, 3), read(0, 2, 5)}, []int64{2, 1}, ""},
		"unknown, never lands":      {[]Op{unknown, read(0, 5, 6)}, nil, ""},
		"unknown, lands much later": {[]Op{unknown, add(2, 2, 5, 6), read(3, 7, 8)}, []int64{2, 1}, ""},
		"refused, never lands":      {[]Op{refused, read(0, 5, 6)}, nil, ""},
		"a failed read":             {[]Op{add(1, 1, 1, 2), op(0, Unknown, 0, 3, 4)}, []int64{1}, ""},

		"a stale read":                {[]Op{add(1, 1, 1, 2), read(0, 3, 4)}, []int64{1}, "no room for read via a -> 0"},
		"reads that go back":          {[]Op{add(1, 1, 1, 9), read(1, 2, 3), read(0, 4, 5)}, []int64{1}, "not linearizable"},
		"an uncommitted read":         {[]Op{unknown, read(1, 5, 6)}, nil, "not linearizable"},
		"unknown, lands before asked": {[]Op{read(1, 1, 2), unknown}, []int64{1}, "not linearizable"},
		"a later add goes first":      {[]Op{add(1, 3, 1, 2), add(2, 2, 3, 4)}, []int64{2, 1}, "not linearizable"},
		"two owners":                  {[]Op{add(1, 1, 1, 3), add(2, 2, 2, 4)}, []int64{1, 2}, "add up to 3"},
		"an acknowledged add is lost": {[]Op{add(1, 1, 1, 2)}, nil, "stored 0 times"},
		"a retry counts again":        {[]Op{add(1, 1, 1, 2)}, []int64{1, 1}, "stored 2 times"},
		"unknown, lands twice":        {[]Op{unknown}, []int64{1, 1}, "stored 2 times"},
		"refused, lands":              {[]Op{refused}, []int64{1}, "refused"},
		"an add from nowhere":         {[]Op{add(1, 1, 1, 2)}, []int64{1, 5}, "nobody asked"},
	} {
		t.Run(name, func(t *testing.T) { judged(t, CheckCounter(tc.ops, tc.stored), tc.cause) })
	}
}

func TestEachSendersMessagesArriveOnceAndInOrder(t *testing.T) {
	sent := map[string][]Fate{"a": {Done, Done}, "b": {Done, Unknown, Refused, Done}}
	for name, tc := range map[string]struct{ log, cause string }{
		"interleaved":          {"a0 b0 b3 a1", ""},
		"unknown, in place":    {"a0 a1 b0 b1 b3", ""},
		"unknown, late":        {"a0 a1 b0 b3 b1", ""},
		"unknown, early":       {"a0 a1 b1 b0 b3", "overtaken"},
		"unknown, twice":       {"a0 a1 b0 b1 b1 b3", "stored 2 times"},
		"swapped":              {"a1 a0 b0 b3", "overtaken"},
		"the last is lost":     {"a0 b0 b3", "message 1 from a was acknowledged, and is stored 0 times"},
		"repeated":             {"a0 a0 a1 b0 b3", "stored 2 times"},
		"refused, yet handled": {"a0 a1 b0 b2 b3", "was refused"},
		"from a stranger":      {"a0 a1 b0 b3 c0", "never sent"},
	} {
		t.Run(name, func(t *testing.T) {
			var log []Entry
			for _, e := range strings.Fields(tc.log) {
				log = append(log, Entry{e[:1], int(e[1] - '0')})
			}
			judged(t, CheckOrder(sent, log), tc.cause)
		})
	}
}

func TestBalancesFollowFromTheTransfers(t *testing.T) {
	for name, tc := range map[string]struct {
		amount   int64
		balances []int64
		cause    string
	}{
		"right":              {3, []int64{7, 13}, ""},
		"a lost deposit":     {3, []int64{7, 10}, "off by -3"},
		"a repeated deposit": {3, []int64{7, 16}, "off by +3"},
		"a lost transfer":    {3, []int64{10, 10}, "want [7 13]"},
		"spent twice":        {12, []int64{-2, 22}, "overdrawn"},
	} {
		t.Run(name, func(t *testing.T) { judged(t, CheckBank(10, []Transfer{{0, 1, tc.amount}}, tc.balances), tc.cause) })
	}
}
