package feed

import (
	"cmp"
	"container/heap"
	"math"
	"slices"
)

// MaxHeld bounds a group's entries that are leased, or wait behind their key. At that it reads no further.
const MaxHeld = 1 << 20

// Group shares one partition's part of a subscription among its consumers. While
// any entry of a key is leased or waits for a retry, nobody else gets that key's
// later ones. It is only memory: the next owner starts again from the cursor.
//
// A key is a hash. Zero is no key, and orders nothing.
type Group struct {
	Next uint64 // The first offset that has not been offered.

	leases   map[uint32]*Lease
	number   uint32
	untraced *Lease // Its keys are looked up only if somebody else asks before it ends.
	lines    map[uint64]*line
	ready    queue // By the offset of a line's first entry. Those that are out of date are passed over.
	resting  queue // By the time of a line's retry.
	attempts map[uint64]int
	held     int
	soonest  int64 // No lease ends before it.
}

// A line is a key that is leased or has entries waiting.
type line struct {
	key     uint64
	lease   *Lease
	out     int
	waiting []uint64
	retry   int64 // When its rest ends, or zero.
}

// Lease is what one consumer was given at once, in order of offset.
type Lease struct {
	Number  uint32
	Until   int64
	entries []leased
	left    int
}

type leased struct {
	offset, key uint64
	line        *line
	settled     bool
	// passed marks one that an earlier holder has acknowledged late. Its key stays with this one, which may be at work on it.
	passed bool
}

// NewGroup starts at an offset. Give it a random first number, so that no receipt of an earlier owner names one of its leases.
func NewGroup(offset uint64, number uint32) *Group {
	return &Group{Next: offset, number: number, leases: map[uint32]*Lease{}, lines: map[uint64]*line{}, attempts: map[uint64]int{}, soonest: math.MaxInt64}
}

// Full reports whether the group holds [MaxHeld] entries.
func (g *Group) Full() bool { return g.held >= MaxHeld }

// Begin starts a lease, which [Group.Waiting] and then [Group.Offer] fill, and [Group.Grant] completes.
func (g *Group) Begin(now, until int64) *Lease {
	g.trace()
	for len(g.resting) > 0 && int64(g.resting[0].order) <= now {
		if p := heap.Pop(&g.resting).(place); p.line.retry == int64(p.order) {
			p.line.retry = 0
			g.settle(p.line)
		}
	}
	g.number++
	return &Lease{Number: g.number, Until: until}
}

// Waiting adds the first entry that is free to go again, and returns its offset.
func (g *Group) Waiting(l *Lease) (offset uint64, ok bool) {
	for len(g.ready) > 0 {
		p := heap.Pop(&g.ready).(place)
		if k := p.line; len(k.waiting) > 0 && k.waiting[0] == p.order && k.retry == 0 && (k.lease == nil || k.lease == l) {
			if k.waiting = k.waiting[1:]; len(k.waiting) > 0 {
				heap.Push(&g.ready, place{k.waiting[0], k})
			}
			l.add(p.order, k.key, k)
			return p.order, true
		}
	}
	return 0, false
}

// Offer adds the next entry of the feed, unless it must wait for its key.
func (g *Group) Offer(l *Lease, offset, key uint64) (taken bool) {
	g.held++
	k := g.lines[key]
	if k != nil && (k.lease != l || len(k.waiting) > 0) {
		k.waiting = append(k.waiting, offset)
		return false
	}
	l.add(offset, key, k)
	return true
}

func (l *Lease) add(offset, key uint64, k *line) {
	l.entries, l.left = append(l.entries, leased{offset: offset, key: key, line: k}), l.left+1
	if k != nil {
		k.lease, k.out = l, k.out+1
	}
}

// Grant completes a lease.
func (g *Group) Grant(l *Lease) {
	if l.left > 0 {
		g.leases[l.Number], g.untraced, g.soonest = l, l, min(g.soonest, l.Until)
	}
}

func (g *Group) trace() {
	l := g.untraced
	if g.untraced = nil; l == nil || l.left == 0 {
		return
	}
	for i := range l.entries {
		if e := &l.entries[i]; e.key != 0 && !e.settled {
			g.lineOf(l, e)
		}
	}
}

// loose is the key of an entry that has none, once it needs a line.
func loose(offset uint64) uint64 { return ^offset }

func (g *Group) lineOf(l *Lease, e *leased) *line {
	if e.line == nil {
		key := cmp.Or(e.key, loose(e.offset))
		if e.line = g.lines[key]; e.line == nil {
			e.line = &line{key: key, lease: l}
			g.lines[key] = e.line
		}
		e.line.out++
	}
	return e.line
}

// settle lets a line go on, or forgets it, if nothing holds it.
func (g *Group) settle(k *line) {
	if k.out > 0 {
		return
	}
	switch k.lease = nil; {
	case k.retry != 0:
	case len(k.waiting) == 0:
		delete(g.lines, k.key)
	default:
		heap.Push(&g.ready, place{k.waiting[0], k})
	}
}

func (l *Lease) find(offset uint64) *leased {
	if l == nil {
		return nil
	}
	i := int(offset - l.entries[0].offset) // Mostly they have no gaps.
	if i < 0 || i >= len(l.entries) || l.entries[i].offset != offset {
		i, _ = slices.BinarySearchFunc(l.entries, offset, func(e leased, offset uint64) int { return cmp.Compare(e.offset, offset) })
	}
	if i == len(l.entries) || l.entries[i].offset != offset || l.entries[i].settled {
		return nil
	}
	return &l.entries[i]
}

func (g *Group) release(l *Lease, e *leased) {
	if e.settled, l.left = true, l.left-1; l.left == 0 {
		delete(g.leases, l.Number)
	}
	if k := e.line; k != nil {
		k.out--
		g.settle(k)
	}
}

// Ack ends an entry, and reports whether that lease held it.
func (g *Group) Ack(lease uint32, offset uint64) bool {
	l := g.leases[lease]
	e := l.find(offset)
	if e != nil {
		g.held--
		delete(g.attempts, offset)
		g.release(l, e)
	}
	return e != nil
}

// Forget ends an entry that its lease no longer holds.
func (g *Group) Forget(offset, key uint64) {
	delete(g.attempts, offset)
	if k := g.lines[cmp.Or(key, loose(offset))]; k != nil {
		if i, found := slices.BinarySearch(k.waiting, offset); found {
			if g.held--; i == 0 {
				k.waiting, k.retry = k.waiting[1:], 0
			} else {
				k.waiting = slices.Delete(k.waiting, i, i+1)
			}
			g.settle(k)
			return
		}
	}
	for _, l := range g.leases {
		if e := l.find(offset); e != nil {
			e.passed = true
		}
	}
}

// Hasten ends a key's rest.
func (g *Group) Hasten(key uint64) {
	if k := g.lines[key]; k != nil && k.retry != 0 {
		k.retry = 0
		g.settle(k)
	}
}

// Failure is an entry that has run out of retries. It waits until [Group.Forget].
type Failure struct {
	Offset   uint64
	Attempts int
}

// Nack counts a failure of some entries of one lease, and takes them back with their keys' later ones.
// Each key rests for the ladder's next step. Those that have no step left are returned.
func (g *Group) Nack(lease uint32, offsets []uint64, ladder []int64, now int64) []Failure {
	l, failed := g.leases[lease], map[*leased]bool{}
	for _, offset := range offsets {
		if e := l.find(offset); e != nil {
			failed[e] = true
		}
	}
	if len(failed) == 0 {
		return nil
	}
	return g.takeBack(l, func(e *leased) bool { return failed[e] }, func(k *line, offset uint64) *Failure {
		failure := g.count(offset, ladder)
		if failure == nil && k.retry == 0 {
			k.retry = max(now+ladder[g.attempts[offset]-1], 1)
			heap.Push(&g.resting, place{uint64(k.retry), k})
		}
		return failure
	})
}

func (g *Group) count(offset uint64, ladder []int64) *Failure {
	if g.attempts[offset]++; g.attempts[offset] > len(ladder) {
		return &Failure{offset, g.attempts[offset]}
	}
	return nil
}

// takeBack returns the chosen entries to their lines, with their keys' later ones, and blames the first of each key.
func (g *Group) takeBack(l *Lease, chosen func(*leased) bool, blame func(*line, uint64) *Failure) (failures []Failure) {
	g.trace()
	back := map[*line][]uint64{}
	var returned []*leased
	for i := range l.entries {
		e := &l.entries[i]
		if e.settled || !chosen(e) && back[e.line] == nil {
			continue
		}
		if returned = append(returned, e); e.passed {
			g.held--
			continue
		}
		k := g.lineOf(l, e)
		if back[k] = append(back[k], e.offset); len(back[k]) == 1 {
			if failure := blame(k, e.offset); failure != nil {
				failures = append(failures, *failure)
			}
		}
	}
	for k, offsets := range back {
		k.waiting = append(offsets, k.waiting...)
	}
	for _, e := range returned {
		g.release(l, e)
	}
	return failures
}

func everyEntry(*leased) bool { return true }

// Return takes back what is left of a lease, and blames nothing.
func (g *Group) Return(lease uint32) {
	if l := g.leases[lease]; l != nil {
		g.takeBack(l, everyEntry, func(*line, uint64) *Failure { return nil })
	}
}

// Extend moves the end of a lease, and reports whether it still held that entry.
func (g *Group) Extend(lease uint32, offset uint64, until int64) bool {
	l := g.leases[lease]
	if l.find(offset) == nil {
		return false
	}
	l.Until, g.soonest = until, min(g.soonest, until)
	return true
}

// maxFailedLeases bounds the dead letters of one call, each of which is stored whole.
const maxFailedLeases = 8

// Expire takes back the leases that have ended. That counts as a failure, but others may go on at once.
func (g *Group) Expire(ladder []int64, now int64) (failures []Failure) {
	if now < g.soonest {
		return nil
	}
	g.soonest = math.MaxInt64
	var ended []*Lease
	for _, l := range g.leases {
		if l.Until > now {
			g.soonest = min(g.soonest, l.Until)
		} else {
			ended = append(ended, l)
		}
	}
	slices.SortFunc(ended, func(a, b *Lease) int { return cmp.Compare(a.entries[0].offset, b.entries[0].offset) })
	for left := maxFailedLeases; len(ended) > 0; ended = ended[1:] {
		if left == 0 {
			g.soonest = now
			break
		}
		if failed := g.takeBack(ended[0], everyEntry, func(_ *line, offset uint64) *Failure { return g.count(offset, ladder) }); failed != nil {
			failures, left = append(failures, failed...), left-1
		}
	}
	slices.SortFunc(failures, func(a, b Failure) int { return cmp.Compare(a.Offset, b.Offset) })
	return failures
}

// Due returns when an entry that has been offered may next be free, which is zero if one may be now.
func (g *Group) Due() int64 {
	switch {
	case len(g.ready) > 0:
		return 0
	case len(g.resting) > 0:
		return min(g.soonest, int64(g.resting[0].order))
	}
	return g.soonest
}

// Retrying counts the entries that have failed and will be tried again.
func (g *Group) Retrying() int { return len(g.attempts) }
