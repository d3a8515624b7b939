package power

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
	"github.com/wasmactor/wasmactor/e2e/internal/powerfs"
)

var (
	cuts = flag.Int("cuts", 0, "how many moments of the story to cut the power at, if not the usual few")
	last = flag.String("until", "", "the `step` after which the story ends")
	only = flag.String("at", "", "a `pattern` for those moments, such as 'split, rename'")
)

// moments keeps an outage for each sort of operation, so that the rare ones are tried as often as appends.
type moments struct {
	sync.Mutex
	random  *rand.Rand
	step    string
	seen    map[string]int
	outages map[string]outage
}

func newMoments(random *rand.Rand) *moments {
	return &moments{random: random, seen: map[string]int{}, outages: map[string]outage{}}
}

var (
	numbers     = regexp.MustCompile(`R3F-\w+|\d+`)
	pebbleFiles = regexp.MustCompile(`(state/[^/]+/).*`)
	shorter     = strings.NewReplacer("data/", "", "journal/jetstream/", "", "/", " ")
)

func (m *moments) consider(s *site, op powerfs.Op) {
	m.Lock()
	defer m.Unlock()
	sort := m.step + ", " + numbers.ReplaceAllString(shorter.Replace(pebbleFiles.ReplaceAllString(op.String(), "${1}file")), "N")
	if m.seen[sort]++; m.random.IntN(m.seen[sort]) == 0 {
		m.outages[sort] = s.outage(powerfs.RandomLoss(m.random))
	}
}

func (m *moments) begin(step string) {
	m.Lock()
	defer m.Unlock()
	m.step = step
}

// pick returns up to so many, by name.
func (m *moments) pick(count int, pattern string) map[string]outage {
	m.Lock()
	defer m.Unlock()
	sorts, picked := slices.Sorted(maps.Keys(m.outages)), map[string]outage{}
	for _, i := range m.random.Perm(len(sorts)) {
		if len(picked) < count && regexp.MustCompile(pattern).MatchString(sorts[i]) {
			picked[sorts[i]] = m.outages[sorts[i]]
		}
	}
	return picked
}

// tell runs the story, and returns outages in the middle of it, and total losses after each step.
func tell(t *testing.T, hosts int, random *rand.Rand) (during *moments, after map[string]outage) {
	s, during, after := emptySite(t, hosts), newMoments(random), map[string]outage{}
	s.before(func(_ int, op powerfs.Op) error { during.consider(s, op); return nil })
	for _, step := range story {
		if step.dear && hosts > 1 && *cuts == 0 {
			continue
		}
		during.begin(step.name)
		step.do(s)
		if after[step.name] = s.outage(powerfs.Loss{}); step.name == *last {
			break
		}
	}
	s.hook.Store(nil)
	s.ledger.stop()
	s.kill()
	return during, after
}

func TestPowerCanFailAtAnyMoment(t *testing.T) {
	Parallel(t)
	for name, hosts := range sizes {
		t.Run(name, func(t *testing.T) {
			Parallel(t)
			random := Random(t)
			during, after := tell(t, hosts, Fork(random))
			count, steps := 2, []string{"churn", "compaction"}
			if hosts > 1 { // Each recovery costs several seconds.
				count, steps = 1, steps[1:]
			}
			if *last != "" {
				steps = []string{*last}
			}
			for _, step := range steps {
				t.Run("after "+step, func(t *testing.T) {
					Parallel(t)
					after[step].recover(t, nil)
				})
			}
			picked := during.pick(cmp.Or(*cuts, count), *only)
			for i, moment := range slices.Sorted(maps.Keys(picked)) {
				again := newMoments(Fork(random))
				t.Run(moment, func(t *testing.T) {
					Parallel(t)
					s := picked[moment].recover(t, again.consider)
					s.hook.Store(nil)
					switch i % 4 {
					case 1:
						for moment, o := range again.pick(1, "") {
							t.Run(fmt.Sprint("and in its recovery", moment), func(t *testing.T) { o.recover(t, nil) })
						}
					case 2:
						Check(t, Run(Binary, "backup", t.TempDir()+"/backup", "--server", *s.hosts[0].URL.Load(), "--token", s.hosts[0].Token))
					case 3:
						s.insist("POST", "/v1/compact", "").Is(200)
					}
				})
			}
		})
	}
}
