package sim

import (
	"maps"
	"slices"

	"github.com/wasmactor/wasmactor/store/entry"
	"github.com/wasmactor/wasmactor/store/record"
)

// ledger is what the oracle knows of one partition's journal, apart from its actors.
type ledger struct {
	span     entry.Range
	reader   record.Reader
	position uint64
	now      int64
	sealed   bool

	config
	followed uint64

	sent   uint64
	outbox []*flight // From its own actors.

	shelf
}

type config struct {
	versions map[string]uint32
	settings map[string]string
}

func (c config) clone() config { return config{maps.Clone(c.versions), maps.Clone(c.settings)} }

func newLedger(span entry.Range) *ledger {
	return &ledger{span: span, config: config{map[string]uint32{}, map[string]string{}}, shelf: shelf{map[string]*feedModel{}, map[string]*cursorModel{}}}
}

// half goes on from a sealed journal.
func (at *ledger) half(span entry.Range) *ledger {
	return &ledger{
		span: span, position: at.position, now: at.now, config: at.clone(), followed: at.followed, sent: at.sent,
		outbox: slices.DeleteFunc(slices.Clone(at.outbox), func(f *flight) bool { return !span.Holds(f.From) }),
		shelf:  at.copy(),
	}
}

// upkeep reads an entry about the partition itself.
func (o *oracle) upkeep(e entry.Entry) {
	at := o.at
	switch e := e.(type) {
	case *entry.Assign:
		require(e.Range == at.span, "the journal of %v is assigned %v", at.span, e.Range)
	case *entry.Seal:
		at.sealed = true
	case *entry.Deploy:
		require(e.Version > at.versions[e.Type], "the configuration of %v goes back to version %d of %s", at.span, e.Version, e.Type)
		at.versions[e.Type] = e.Version
		o.configured()
	case *entry.Setting:
		if at.settings[e.Name] = string(e.Value); len(e.Value) == 0 {
			delete(at.settings, e.Name)
		}
		o.configured()
	case *entry.Configured:
		require(e.Revision > at.followed, "the configuration of %v goes back from revision %d to %d", at.span, at.followed, e.Revision)
		want, committed := o.configs[e.Revision]
		same := maps.Equal(at.versions, want.versions) && maps.Equal(at.settings, want.settings)
		require(committed && same, "%v has %v as revision %d, which is %v", at.span, at.config, e.Revision, want)
		at.followed = e.Revision
	}
}

func (o *oracle) configured() {
	if o.at.span == control {
		o.configs[o.at.position], o.at.followed = o.at.clone(), o.at.position
	}
}
