package evolve

import (
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

func TestABehaviourChangesUnderItsHistory(t *testing.T) {
	Parallel(t)
	for _, language := range languages {
		t.Run(language, func(t *testing.T) {
			Parallel(t)
			Needs(t, language)
			v1, v2 := purse(language, "v1"), purse(language, "v2")
			Check(t, shared.Install(v1))
			Check(t, shared.Install(v2))
			for name, story := range map[string]func(t *testing.T, v1, v2 *Module){
				"an alias reads a renamed event":     anAliasReadsARenamedEvent,
				"an upcaster reads a changed event":  anUpcasterReadsAChangedEvent,
				"a migration reads an old snapshot":  aMigrationReadsAnOldSnapshot,
				"the retention defaults are applied": theRetentionDefaultsAreApplied,
			} {
				t.Run(name, func(t *testing.T) {
					Parallel(t)
					story(t, v1, v2)
				})
			}
		})
	}
}

func anAliasReadsARenamedEvent(t *testing.T, v1, v2 *Module) {
	a := shared.OwnType(t, v1, `{}`).Fresh()
	a.Ask("note", `{"text":"old"}`).Is(200)
	refuses(t, a, bare, "noted")

	a.Deploy(v2.Wasm)
	a.Ask("note", `{"text":"by alias"}`).Is(200)
	a.Ask("label", `{"text":"new"}`).Is(200)
	a.Get("").Has(`{"state":{"cents":0,"labels":["old","by alias","new"],"migrated":false}}`)
	Equal(t, "events", a.EventNames(), []string{"noted", "labelled", "labelled"})
	refuses(t, a, v1, "labelled")
}

func anUpcasterReadsAChangedEvent(t *testing.T, v1, v2 *Module) {
	a := shared.OwnType(t, v1, `{}`).Fresh()
	a.Ask("pay", `{"euros":5}`).Is(200)
	refuses(t, a, bare, "paid", "euros")

	a.Deploy(v2.Wasm)
	a.Ask("pay", `{"cents":25}`).Is(200)
	const want = `{"state":{"cents":525,"labels":[],"migrated":false}}`
	a.Get("").Has(want)
	a.Ask("pay", `{"cents":1}`).Is(200)
	a.Get("?seq=2").Has(want) // This replay has both forms of the event.
	refuses(t, a, v1, "paid", "cents")
}

// Once the history is trimmed, only the snapshot knows of the payment and the note.
func aMigrationReadsAnOldSnapshot(t *testing.T, v1, v2 *Module) {
	a := shared.OwnType(t, v1, `{"keep_events":1}`).Fresh()
	a.Ask("pay", `{"euros":5}`).Is(200)
	a.Ask("note", `{"text":"old"}`).Is(200)
	trim(t, a)
	refuses(t, a, bare, "snapshot", "1+")

	a.Deploy(v2.Wasm)
	a.Ask("pay", `{"cents":25}`).Is(200)
	a.Get("").Has(`{"state":{"cents":525,"labels":["old"],"migrated":true}}`)
}

func theRetentionDefaultsAreApplied(t *testing.T, _, v2 *Module) {
	settings := Decode[struct {
		ExpireAfter string `json:"expire_after"`
	}](shared.Get(t, "/v1/types/"+v2.Name).Has(`{"keep_events":100000}`))
	wait, err := time.ParseDuration(settings.ExpireAfter) // Each SDK spells it in its own way.
	Check(t, err)
	Equal(t, "expire_after", wait, 720*time.Hour)
}

func refuses(t *testing.T, a Actor, m *Module, words ...string) {
	t.Helper()
	shared.Do(t, "PUT", "/v1/types/"+a.Name+"/module", string(m.Wasm)).Fails(409, words...)
}
