package sim

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/wasmactor/wasmactor/host/internal/rules/inmem"
)

var (
	onlySeed = flag.Uint64("seed", 0, "run only this seed; with -v, print its trace")
	runFor   = flag.Duration("for", 0, "run new seeds for this long")
)

// A kind of run. Its quick test takes so many seeds, from 1 on.
type kind struct {
	simulate   func(seed uint64, seen tally, trace func(string, ...any)) (inmem.Log, error)
	quickSeeds uint64
	mustHappen []string
}

var (
	aboutMail  = kind{simulate, 80, mustHappen}
	aboutFeeds = kind{simulateFeeds, 120, mustHappenToFeeds}
)

func untraced(string, ...any) {}

func TestThePromisesOfMailHold(t *testing.T)  { aboutMail.test(t) }
func TestThePromisesOfFeedsHold(t *testing.T) { aboutFeeds.test(t) }

func (k kind) test(t *testing.T) {
	t.Parallel()
	seen, runs := tally{}, 0
	run := func(seed uint64, trace func(string, ...any)) {
		runs++
		if _, err := k.simulate(seed, seen, trace); err != nil {
			t.Fatalf("seed %d, %v\nrepeat it with: go test ./host/internal/sim -run %s -seed %d -v", seed, err, t.Name(), seed)
		}
	}
	switch {
	case *onlySeed != 0 && testing.Verbose():
		run(*onlySeed, func(format string, args ...any) { fmt.Printf(format+"\n", args...) })
	case *onlySeed != 0:
		run(*onlySeed, untraced)
	case *runFor > 0:
		for began := time.Now(); time.Since(began) < *runFor; {
			run(1+rand.Uint64N(1e12), untraced)
		}
	default:
		for seed := range k.quickSeeds {
			run(1+seed, untraced)
		}
		for _, what := range k.mustHappen {
			if seen[what] == 0 {
				t.Errorf("no run reached this, so nothing checks it: %s", what)
			}
		}
	}
	t.Logf("%d seeds", runs)
	for _, what := range slices.Sorted(maps.Keys(seen)) {
		t.Logf("%9d %s", seen[what], what)
	}
}

// mustHappen keeps the quick run from passing because it has stopped reaching the hard cases.
var mustHappen = []string{
	"crash", "rival owner", "owner fenced off", "disk deleted", "disk lost its last writes", "guest died", "clock jumped back",
	"append lost", "append landed, and reported failed", "late record landed before the next fence", "late record refused",
	"commit that spans records", "crowd", "snapshot", "history refolded", "read", "chained line",
	"repeat given the first answer", "key used again after it was freed", "expiry",
	"refusal key_reused", "refusal mailbox_full", "refusal stopped", "refusal earlier_line_unsettled",
	"answer", "ask timed out", "answer too late", "deferred reply", "reply given up", "unstash", "stash expired",
	"repeated tick", "timer cancelled after it was queued", "end of a watched actor",
	"failed tell", "escalation", "child stopped with its parent", "cancel", "skip", "redrive", "drop",
	"check-back with an actor", "check-back with an endpoint", "prepared message committed", "prepared message left undecided",
	"split", "split with signals in the outbox", "shedding cut short", "standby took over", "start from a checkpoint", "stale catalog",
	"delivery lost", "delivery repeated", "receipt lost", "delivery for a range since split", "delivery from a partition since split",
	"time-out before an answer on its way", "ring of parents undone", "resent ask with no key answered", "clock ahead of the others",
	"freeze", "answers lost", "refusal overtaken",
	"mail between partitions", "answer between partitions", "watch between partitions", "end between partitions",
	"adoption between partitions", "directive between partitions", "parent's stop between partitions",
}

var mustHappenToFeeds = []string{
	"crash", "rival owner", "owner fenced off", "disk deleted", "append landed, and reported failed", "late record landed before the next fence",
	"split", "delivery repeated", "delivery from a partition since split", "stale catalog", "clock jumped back",
	"traced entry given", "older events filled in", "event while its feed fills", "publish from a turn", "publish repeated", "prepared publish", "record sent again",
	"entry delivered again", "key passed a slower one", "ack after the lease", "ack to a later owner", "receipt from before a rewind",
	"entry set aside as delivery_failed", "entry set aside as lease_expired", "entry set aside as no_key", "entry redriven", "entry told to an actor",
	"start at a time", "lag", "message dropped by retention", "search that finds",
	"fetch tried again", "fetch came back as a reply", "fetch came back as http_404", "fetch came back as timeout", "endpoint at its limit",
}

func TestASeedAlwaysGivesTheSameJournal(t *testing.T) {
	for seed := uint64(1); seed <= 8; seed++ {
		simulate := []kind{aboutMail, aboutFeeds}[seed%2].simulate
		first, err := simulate(seed, tally{}, untraced)
		if err != nil {
			t.Fatalf("seed %d, %v", seed, err)
		}
		if second, _ := simulate(seed, tally{}, untraced); !slices.EqualFunc(first, second, bytes.Equal) {
			t.Errorf("seed %d gave two journals, so its failures could not be repeated", seed)
		}
	}
}
