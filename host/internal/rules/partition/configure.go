package partition

import (
	"github.com/wasmactor/wasmactor/host/internal/rules/catalog"
	"github.com/wasmactor/wasmactor/store/entry"
)

// Configure writes a Deploy or Setting entry, unless it is not valid. A new
// version is used from the next turn on, and retries what the last one failed.
func (p *Partition) Configure(e entry.Entry) error {
	next, err := p.catalog.After(e)
	if err != nil {
		return err
	}
	p.emit(e)
	before := p.catalog.Types
	next.Revision, p.catalog = p.state.Revision(), next
	for name, t := range next.Types { // An entry changes one at most.
		if before[name] == nil || before[name].Lineup != t.Lineup {
			p.load(name).missed = true
			p.catchUp(name)
		}
	}
	if name, ok := catalog.SubscriptionOf(e); ok && p.hasFeeds() {
		p.followSubscription(name)
	} else {
		p.followFeeds()
	}
	return nil
}

// ConfigureAll writes all of the entries, or none.
func (p *Partition) ConfigureAll(entries []entry.Entry) (err error) {
	for after, rest := p.catalog, entries; len(rest) > 0 && err == nil; rest = rest[1:] {
		after, err = after.After(rest[0])
	}
	for ; len(entries) > 0 && err == nil; entries = entries[1:] {
		err = p.Configure(entries[0])
	}
	return err
}

// Follow takes on a committed catalog of the control journal, unless an owner has taken on a later one.
func (p *Partition) Follow(control *catalog.Catalog) error {
	if control.Revision <= p.state.Configured() {
		return nil
	}
	for _, e := range p.catalog.Changes(control) {
		if err := p.Configure(e); err != nil {
			return err
		}
	}
	p.emit(&entry.Configured{Revision: control.Revision})
	return nil
}

// Note writes a Segment, a Checkpoint or a Seal, and returns its position.
// After a Seal, the only call left to make is [Partition.TakeCommit].
func (p *Partition) Note(e entry.Entry) (position uint64) {
	p.emit(e)
	return p.state.Position()
}
