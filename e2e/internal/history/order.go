package history

import "fmt"

// Entry is a message to one receiver: its sender's Nth to it, from 0.
type Entry struct {
	From string `json:"from"`
	N    int    `json:"n"`
}

func (e Entry) String() string { return fmt.Sprintf("message %d from %s", e.N, e.From) }

// CheckOrder checks one receiver's log against the fates of what each sender
// sent it, in order. A message whose fate is unknown may be overtaken.
func CheckOrder(sent map[string][]Fate, log []Entry) error {
	times := map[Entry]int{}
	for i, e := range log {
		if e.N < 0 || e.N >= len(sent[e.From]) {
			return violation("entry %d is %s, which was never sent", i+1, e)
		}
		times[e]++
	}
	for from, fates := range sent {
		for n, fate := range fates {
			if e := (Entry{from, n}); !fate.allows(times[e]) {
				return violation("%s was %s, and is stored %d times", e, fate, times[e])
			}
		}
	}
	latest := map[string]int{}
	for i, e := range log {
		if e.N < latest[e.From] && sent[e.From][e.N] == Done {
			return violation("entry %d is %s, which message %d has overtaken", i+1, e, latest[e.From])
		}
		latest[e.From] = max(latest[e.From], e.N)
	}
	return nil
}
