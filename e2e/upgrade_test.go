package e2e

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/wasmactor/wasmactor/e2e/internal/harness"
)

type versioned struct {
	ActorType
	t *testing.T
}

func versionsOf(t *testing.T, h *Host) versioned { return versioned{h.OwnType(t, counter, `{}`), t} }

func (k versioned) do(method, rest, body string, options ...Option) Response {
	return k.Host.Insist(k.t, method, "/v1/types/"+k.Name+rest, body, options...)
}

func (k versioned) put(m *Module, options ...Option) Response {
	return k.do("PUT", "/module", string(m.Wasm), options...)
}

func (k versioned) rollback(options ...Option) Response {
	return k.do("POST", "/rollback", "", options...)
}

// fill gives each of so many actors, named by number, one event.
func (k versioned) fill(actors int) {
	var batch []Object
	for i := range actors {
		batch = append(batch, With(k.Actor(fmt.Sprint(i)).Mail("add", `{"by":1}`), "idempotency_key", "fill"))
	}
	k.Host.InsistOnBatch(k.t, batch)
}

var force = Param("force", "true")

func TestARollbackGoesBackOneVersionAtATimeAndNumbersAreNotUsedAgain(t *testing.T) {
	Parallel(t)
	k := versionsOf(t, shared)
	a := k.Fresh()
	a.Ask("add", `{"by":2}`)
	k.rollback().FailsAs(409, "no_previous_version")
	k.put(doubler).Is(201)
	k.put(resetter).Has(`{"version":3}`)
	for _, back := range []struct{ version, value int }{{2, 4}, {1, 2}} {
		k.rollback().Is(200).Has(ToJSON(Object{"version": back.version}))
		a.Get("").Has(ToJSON(Object{"state": Object{"value": back.value}}))
	}
	k.put(doubler).Is(201).Has(`{"version":4}`)
	k.do("GET", "/versions", "").Has(`{"items":[{"version":1,"share":0,"turns":1},{"previous":1},{"previous":2},{"version":4,"previous":1,"share":100}]}`)
	k.rollback(Param("to", "3")).Has(`{"version":3}`)
	k.rollback(Param("to", "9")).Fails(404, "9")
	k.do("POST", "/rollback", `{"to":1}`).Fails(400, "?to=")
	k.do("GET", "/versions/1", "").Has(`{"manifest":{"events":{"added":{"schema":{"required":["by"]}}}}}`)
	k.do("GET", "/versions/3/diff", "").Has(`{"from":2,"to":3,"differences":[{"path":"commands.reset"},
		{"path":"events.added.schema.properties.note","after":{"type":"string"}},{"path":"events.added.schema.required.1"},{"path":"events.zeroed"}]}`)
}

func TestAModuleIsRefusedOnlyForWhatIsReallyStored(t *testing.T) {
	Parallel(t)
	k := versionsOf(t, shared)
	k.put(renamer).Is(201)
	k.rollback().Is(200)

	waiting := k.Fresh().Tell("add", `{"by":1}`, Param("delay", "1h"))
	k.put(renamer).Fails(409, `command "add"`, waiting.ID, "'amount'")
	waiting.Cancel().Is(204)

	a := k.Fresh()
	a.Ask("add", `{"by":5}`)
	k.put(renamer).Fails(409, `event "added"`, a.ID, "'amount'", "'by'")
	k.put(renamer, Param("share", "1")).FailsAs(409, "incompatible_module")
	k.put(renamer, Param("force", "false")).Is(409)
	k.do("GET", "", "").Has(`{"version":1}`)

	k.put(resetter).Is(201) // It only adds a field.
	a.Ask("add", `{"by":1}`).Replies(Value(6))
	k.rollback().Is(200) // And this only drops one.
	k.put(resetter).Is(201)
	a.Ask("reset", "").Is(200)
	k.rollback().Fails(409, `event "zeroed"`, "no event of that name")
	k.rollback(force).Is(200)
	a.Get("").Fails(500, "zeroed")
	k.put(counter).Is(200)
	k.put(doubler).Fails(409, "zeroed")
	k.put(resetter).Is(201)
	a.Get("").Has(`{"seq":3,"state":{"value":0}}`)
}

const rolloutActors = 200

// doubled returns the actors that read their event twice.
func (k versioned) doubled() (ids []int) {
	for i := range rolloutActors {
		if k.Host.Insist(k.t, "GET", k.Actor(fmt.Sprint(i)).Path(""), "").Lacks(`{"state":{"value":2}}`) == nil {
			ids = append(ids, i)
		}
	}
	return ids
}

func TestOnAClusterARolloutGrowsAndARehearsalSeesEveryActor(t *testing.T) {
	Parallel(t)
	hosts := NewCluster(t).Start(t)
	k := versionsOf(t, hosts[0])
	k.fill(rolloutActors)
	k.put(doubler, Param("share", "25")).Has(`{"version":2,"share":25}`)
	quarter := k.doubled()
	Check(t, Unless(len(quarter) > rolloutActors/10 && len(quarter) < rolloutActors/2, "%d of %d actors have the new version", len(quarter), rolloutActors))

	hosts[1].Crash(t)
	k.Host.Split(t, len(hosts))
	Equal(t, "after a failover and a split", k.doubled(), quarter)
	k.do("POST", "/rehearse", string(counter.Wasm)).Has(ToJSON(Object{"actors": rolloutActors, "different": len(quarter), "failed": 0}))
	k.put(renamer).Is(409)
	k.do("POST", "/rollout", `{"share":60}`).Has(`{"version":2,"share":60}`)
	k.do("GET", "", "").Has(`{"version":1,"rollout":{"version":2,"share":60}}`)
	more := k.doubled()
	Check(t, Unless(len(more) > len(quarter) && !slices.ContainsFunc(quarter, func(i int) bool { return !slices.Contains(more, i) }), "%v is not within %v", quarter, more))

	k.rollback().Has(`{"version":1}`)
	Equal(t, "doubled after the rollback", len(k.doubled()), 0)
	k.do("POST", "/rollout", `{"share":50}`).FailsAs(409, "no_rollout")
	k.put(doubler, Param("share", "1")).Has(`{"version":3}`)
	k.do("POST", "/rollout", `{"share":100}`).Has(`{"version":3}`)
	Equal(t, "doubled in the end", len(k.doubled()), rolloutActors)
}

func TestARolloutShowsEachVersionsFailures(t *testing.T) {
	Parallel(t)
	const actors = 40
	k := versionsOf(t, shared)
	k.put(resetter, Param("share", "50")).Is(201)
	failed, reset := 0, 0
	for i := range actors {
		if a := k.Actor(fmt.Sprint(i)); a.Ask("add", `{"by":13}`).Status == 500 {
			if failed++; failed == 1 {
				a.Ask("reset", "").Is(200)
				reset++
			}
		} else {
			a.Ask("reset", "").FailsAs(404, "unknown_command")
		}
	}
	r := k.do("GET", "/versions", "").Has(ToJSON(Object{"items": []Object{
		{"share": 50, "turns": actors - failed, "failures": 0}, {"share": 50, "turns": failed + reset, "failures": failed},
	}}))
	Mentions(t, r.Body, "unlucky")
	k.do("POST", "/rollout", `{"share":10}`).Fails(409, "zeroed")
	k.put(resetter, Param("share", "10")).Fails(409, "zeroed")
	k.rollback().Fails(409, "zeroed")
	for i := range actors {
		shared.Do(t, "DELETE", k.Actor(fmt.Sprint(i)).Path(""), "").Is(204)
	}
	Check(t, Unless(!strings.Contains(k.do("GET", "/versions", "").Is(200).Body, "unlucky"), "an erased actor's failure is still shown"))
	k.rollback().Is(200)
	for _, bad := range []string{"0", "101", "-1", "NaN", "half", ""} {
		k.put(doubler, Param("share", bad)).Fails(400, "percentage")
	}
}

func TestARehearsalCountsEveryActorAndChangesNothing(t *testing.T) {
	Parallel(t)
	const actors = 1500
	k := versionsOf(t, shared)
	k.fill(actors)
	long, unlucky := k.Actor("long"), k.Actor("unlucky")
	unlucky.Ask("add", `{"by":13}`)
	shared.Batch(t, Lines(slices.Repeat([]Object{long.Mail("add", `{"by":0}`)}, 3000)...))
	rehearse := func(m *Module, options ...Option) Response {
		return k.do("POST", "/rehearse", string(m.Wasm), options...)
	}

	rehearse(counter).Replies(ToJSON(Object{"actors": actors + 2, "identical": actors + 2, "different": 0, "failed": 0, "events": actors + 3001, "samples": []any{}}))
	r := rehearse(doubler).Has(ToJSON(Object{"identical": 1, "different": actors + 1, "failed": 0}))
	Mentions(t, r.Body, `"differences":[{"path":"value","before":1,"after":2}]`)
	rehearse(resetter).Has(`{"different":0,"failed":1,"samples":[{"id":"unlucky","seq":1,"error":{"code":"panic"}}]}`)
	Mentions(t, rehearse(renamer).Has(ToJSON(Object{"different": actors + 1})).Body, "refusal", "'amount'")

	lines := strings.Split(strings.TrimSpace(rehearse(doubler, Header("Accept", "application/x-ndjson")).Body), "\n")
	Mentions(t, lines[0], `{"progress":{"actors":`)
	Mentions(t, lines[len(lines)-1], fmt.Sprintf(`{"actors":%d,`, actors+2))
	k.do("GET", "/versions", "").Has(`{"items":[{"version":1}]}`)
	unlucky.Get("").Has(`{"state":{"value":13}}`)
	k.do("POST", "/rehearse", "junk").FailsAs(400, "invalid_module")
	shared.Do(t, "POST", "/v1/types/"+Unique("absent")+"/rehearse", string(counter.Wasm)).FailsAs(404, "unknown_type")
}

func TestAStateCanBeReadAsItWas(t *testing.T) {
	Parallel(t)
	const events = 2000 // Enough for a snapshot.
	k := versionsOf(t, shared)
	a := k.Fresh()
	shared.Batch(t, Lines(slices.Repeat([]Object{a.Mail("add", `{"by":1}`)}, events-1)...))
	time.Sleep(3 * time.Millisecond)
	a.Ask("add", `{"by":1}`)
	was := func(seq int) string { return ToJSON(Object{"seq": seq, "state": Object{"value": seq}}) }
	for _, seq := range []int{1, events, 700, events - 1} {
		a.Get(fmt.Sprint("?seq=", seq)).Has(was(seq))
	}
	history := a.Events()
	at := func(t time.Time) string { return "?at=" + t.UTC().Format(time.RFC3339Nano) }
	a.Get(at(history[events-1].Time)).Has(was(events))
	a.Get(at(history[events-1].Time.Add(-time.Millisecond))).Has(was(events - 1))
	a.Ask("add", `{"by":1}`).Replies(Value(events + 1))
	a.Get(at(history[0].Time.Add(-time.Millisecond))).Fails(404, "by then")
	a.Get("?seq=0").Is(404)
	a.Get("?seq=9999").Fails(404, "2001")
	a.Get("?seq=-1").Is(400)
	a.Get("?seq=1&at=2030-01-01T00:00:00Z").Fails(400, "not both")

	export := []byte(a.Get("/export").Is(200).Body)
	Equal(t, "lines", bytes.Count(export, []byte("\n")), events+2)
	k.Fresh().Get("/export").FailsAs(404, "unknown_actor")
}

// Each step is taken with enough new events for a snapshot, by code that folds them differently from the last.
func TestNoOrderOfUpgradesSnapshotsKillsAndRollbacksLeavesAnActorWrong(t *testing.T) {
	Parallel(t)
	random := Random(t)
	k := versionsOf(t, StartHost(t))
	a, factors, events := k.Fresh(), []int{1}, 0
	for range 16 {
		switch top := factors[len(factors)-1]; random.IntN(4) {
		case 0:
			k.put(map[int]*Module{1: doubler, 2: counter}[top]).Is(201)
			factors = append(factors, 3-top)
		case 1:
			if len(factors) > 1 {
				k.rollback().Is(200)
				factors = factors[:len(factors)-1]
			}
		case 2:
			k.Host.Crash(t)
		default:
			k.Host.Batch(t, Lines(slices.Repeat([]Object{a.Mail("add", `{"by":1}`)}, 600)...))
			events += 600
		}
		events++
		a.Ask("add", `{"by":1}`).Replies(Value(events * factors[len(factors)-1]))
	}
}
