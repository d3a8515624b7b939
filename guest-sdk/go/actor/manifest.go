package actor

import "github.com/wasmactor/wasmactor/guest-sdk/go/internal/codec"

type manifest struct {
	Type                      string
	Commands, Events, Queries map[string]manifestEntry
	State                     JSON
	SnapshotVersion           string   `json:",omitzero"`
	Defaults                  defaults `json:",omitzero"`
}

type manifestEntry struct {
	Schema  JSON
	Reply   JSON `json:",omitzero"`
	Private bool `json:",omitzero"`
}

type defaults struct {
	OnFailure  string   `json:",omitzero"`
	RetryAfter []string `json:",omitzero"`
	Indexes    []string `json:",omitzero"`
}

func (b *Behaviour) manifest() manifest {
	m := manifest{
		Type: b.name, State: b.statePlan.OutputSchema(), Defaults: b.defaults,
		Commands: b.commands.describe(), Events: b.events.describe(), Queries: b.queries.describe(),
	}
	if b.snapshotVersion != "" {
		// With the shape in it, forgetting to change the version costs only a replay.
		m.SnapshotVersion = b.snapshotVersion + "+" + b.snapshots.Shape
	}
	return m
}

func (t *table) describe() map[string]manifestEntry {
	described := map[string]manifestEntry{}
	for _, e := range t.entries {
		d := manifestEntry{Schema: e.plan.Schema(e.mode), Private: e.private}
		if e.apply != nil {
			d.Schema = e.plan.OutputSchema()
		}
		if e.reply != nil {
			p, _ := codec.PlanOf(e.reply) // Define has checked it.
			d.Reply = p.OutputSchema()
		}
		described[e.name] = d
	}
	return described
}
