package actor

import "github.com/wasmactor/wasmactor/guest-sdk/go/internal/codec"

type manifest struct {
	Type                      string
	Commands, Events, Queries map[string]manifestEntry
	State                     JSON
	Upcasters                 []manifestUpcaster `json:",omitzero"`
	SnapshotVersion           string             `json:",omitzero"`
	SnapshotMigrations        []string           `json:",omitzero"`
	Defaults                  defaults           `json:",omitzero"`
}

type manifestEntry struct {
	Schema  JSON
	Reply   JSON `json:",omitzero"`
	Private bool `json:",omitzero"`
}

type manifestUpcaster struct {
	Event, As string
	Schema    JSON
}

type defaults struct {
	OnFailure   string   `json:",omitzero"`
	RetryAfter  []string `json:",omitzero"`
	Indexes     []string `json:",omitzero"`
	KeepEvents  int      `json:",omitzero"`
	ExpireAfter string   `json:",omitzero"`
}

func (b *Behaviour) manifest() manifest {
	m := manifest{
		Type: b.name, State: b.statePlan.OutputSchema(), Defaults: b.defaults,
		Commands: b.commands.describe(), Events: b.events.describe(), Queries: b.queries.describe(),
	}
	if b.snapshotVersion != "" {
		m.SnapshotVersion = snapshotVersion(b.snapshotVersion, b.snapshots)
	}
	for _, u := range b.upcasters {
		m.Upcasters = append(m.Upcasters, manifestUpcaster{u.stored, u.name, u.plan.EventSchema()})
	}
	for _, old := range b.migrations {
		m.SnapshotMigrations = append(m.SnapshotMigrations, old.version)
	}
	return m
}

func (t *table) describe() map[string]manifestEntry {
	described := map[string]manifestEntry{}
	for _, e := range t.entries {
		d := manifestEntry{Schema: e.plan.Schema(e.mode), Private: e.private}
		if e.apply != nil {
			d.Schema = e.plan.EventSchema()
		}
		if e.reply != nil {
			p, _ := codec.PlanOf(e.reply) // Define has checked it.
			d.Reply = p.OutputSchema()
		}
		described[e.name] = d
	}
	return described
}
